#include "analyse/capture.h"

#include "base/hash.h"
#include "facts/framework_descriptor.h"
#include "facts/soname.h"
#include "facts/variables.h"
#include "formats/notes.h"
#include "host/file.h"
#include "rules/rules.h"
#include "snapshot/query_recording.h"

/* For a file with no build id, hash only this many bytes at each end. NVIDIA's files have hundreds of megabytes. */
enum { HASHED = 1 << 20 };

static const char *id_of(struct host *host, const char *path)
{
    int error = 0;
    struct host_file *file = host_open_file(host, path, &error);
    if (!file)
        return NULL;
    struct byte_source *source = &file->source;
    const char *id = notes_build_id(host->arena, elf_notes(host->arena, elf_read(host->arena, source)));
    if (id)
        return id;
    struct bytes head = source->map(source, 0, HASHED);
    struct bytes tail = source->size > HASHED ? source->map(source, source->size - HASHED, HASHED) : (struct bytes){0};
    uint64_t hash = hash_bytes(hash_bytes(source->size, head.data, head.size), tail.data, tail.size);
    return str_format(host->arena, "%016llx", (unsigned long long)hash);
}

static bool is_nvidia_package(const char *name)
{
    static const char *const starts[] = {"nvidia-", "cuda", "cudnn", "cusparse", "libcu", "libnv", "nccl"};
    for (size_t i = 0; i < COUNT(starts); i++)
        if (str_starts(name, starts[i]))
            return true;
    return false;
}

/* The names of the user's other packages are private, and no rule reads them. */
static const struct framework *with_gpu_packages_only(struct arena *arena, const struct framework *framework)
{
    struct framework *copy = arena_copy(arena, framework, sizeof *framework);
    copy->installed = (package_list){0};
    EACH (package, &framework->installed)
        if (is_nvidia_package(package->name) || is_framework_package(package->name))
            list_add(arena, &copy->installed, package);
    return copy;
}

static struct saved_target *save_target(struct host *host, const struct target *target)
{
    struct arena *arena = host->arena;
    struct saved_target *saved = NEW(arena, struct saved_target, .facts = *target);
    EACH (object, &target->load->objects) {
        bool is_cuda =
            object->soname && (soname_cuda_package(arena, object->soname) || soname_is_driver(object->soname));
        list_add(
            arena, &saved->builds,
            NEW(arena, struct build, .id = id_of(host, object->real_path),
                .version = is_cuda ? target->queries->cuda_file(target->queries, object->real_path)->version : NULL));
    }
    if (target->framework)
        saved->facts.framework = with_gpu_packages_only(arena, target->framework);
    saved->facts.queries = queries_recording(arena, saved);
    return saved;
}

static struct facts facts_of(struct arena *arena, const struct snapshot *snapshot)
{
    struct facts facts = snapshot->facts;
    facts.targets.count = 0;
    EACH (target, &snapshot->targets)
        list_add(arena, &facts.targets, &target->facts);
    return facts;
}

static const struct saved_finding *save_finding(struct arena *arena, const struct finding *finding)
{
    const struct fix *fix = finding->repair;
    return NEW(arena, struct saved_finding, .id = finding_id(finding), .severity = finding->severity,
               .title = finding_title(arena, finding), .libraries = finding->libraries,
               .repair = fix ? NEW(arena, struct saved_repair, .summary = fix->summary,
                                   .command = fix->actions.items[0]->values, .needs_root = fix->needs_root)
                             : NULL);
}

struct snapshot capture(struct host *host, const struct analysis *analysis)
{
    struct arena *arena = host->arena;
    struct snapshot snapshot = {.facts = analysis->facts,
                                .variables = variables_of_interest(arena, host->os, &host->environment)};
    EACH (target, &analysis->facts.targets)
        list_add(arena, &snapshot.targets, save_target(host, target));
    struct facts facts = facts_of(arena, &snapshot);
    rules_judge(arena, &facts);
    snapshot.verdict = analysis->diagnosis.verdict;
    EACH (finding, &analysis->diagnosis.findings)
        list_add(arena, &snapshot.findings, save_finding(arena, finding));
    return snapshot;
}

static void restore_repair(struct arena *arena, const struct snapshot *snapshot, struct finding *finding)
{
    EACH (saved, &snapshot->findings) {
        if (!saved->repair || !str_eq(saved->title, finding_title(arena, finding)))
            continue;
        struct fix *fix =
            NEW(arena, struct fix, .summary = saved->repair->summary, .needs_root = saved->repair->needs_root);
        action_add_command(arena, &fix->actions, ACTION_REPAIR, saved->repair->command);
        finding->repair = fix;
    }
}

/* Newer rules may make queries that an older snapshot did not record. */
static void admit_gaps(struct arena *arena, const struct facts *facts, struct diagnosis *diagnosis)
{
    list_add(arena, &diagnosis->unknowns,
             NEW(arena, struct unknown,
                 .what = "everything about that machine: the snapshot lacks some answers, so a cause or a fix may be "
                         "missed; check on the machine itself",
                 .command = facts->arguments, .decides = true));
    if (diagnosis->verdict == VERDICT_OK)
        diagnosis->verdict = VERDICT_UNKNOWN;
}

struct analysis replay(struct arena *arena, const struct snapshot *snapshot)
{
    size_t *unanswered = arena_alloc(arena, sizeof *unanswered);
    EACH (target, &snapshot->targets)
        target->facts.queries = queries_replaying(arena, target, unanswered);
    struct analysis analysis = {.facts = facts_of(arena, snapshot)};
    analysis.diagnosis = rules_judge(arena, &analysis.facts);
    EACH (finding, &analysis.diagnosis.findings)
        restore_repair(arena, snapshot, finding);
    if (*unanswered)
        admit_gaps(arena, &analysis.facts, &analysis.diagnosis);
    return analysis;
}
