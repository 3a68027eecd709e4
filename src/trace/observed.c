/* The rules predict what will happen. This file checks their findings against what the trace saw. */
#include "base/path.h"
#include "trace/steps.h"

enum { MOST_PATHS = 6 };

static bool was_sought(const struct traced *traced, const struct finding *finding)
{
    EACH (name, &finding->libraries)
        if (traced_search(traced, name))
            return true;
    return false;
}

static const char *words_for_loss(struct arena *arena, const struct seen_loads *loads, const char *title,
                                  enum severity severity)
{
    bool failed = traced_failed(loads->traced);
    if (severity == SEVERITY_ERROR)
        return str_format(arena, "%s failed", title);
    if (failed && loads->calls.count)
        return str_format(arena, "%s went without a library, and failed later, perhaps for another reason", title);
    return str_format(arena, "%s went on without a library", title);
}

static void mark_finding(struct run *run, const struct seen_loads *loads, const struct target *target,
                         struct finding *finding)
{
    bool is_seen = finding->loss && (was_sought(loads->traced, finding) || (!finding->gpu_only && !target->framework));
    if (is_seen || (finding->severity == SEVERITY_ERROR && was_sought(loads->traced, finding)))
        finding->basis = BASIS_OBSERVED;
    if (!is_seen || finding->gpu_only || finding->loss_kind == LOSS_PRELOAD)
        return;
    finding_set_loss(finding, words_for_loss(run->arena, loads, target->title, finding->severity));
    if (finding->severity == SEVERITY_WARNING && traced_failed(loads->traced) && was_sought(loads->traced, finding))
        run_suspect(run, finding);
}

static bool model_misses_too(const struct analysis *part, const struct seen_search *search)
{
    EACH (target, &part->facts.targets)
        EACH (request, &target->load->requests)
            if (!request->object && request_is_for(request, search->name))
                return true;
    return false;
}

/* glibc tries a dozen subfolders for kinds of CPU before each folder itself. */
static string_list without_subfolders(struct arena *arena, const string_list *paths)
{
    string_list kept = {0};
    EACH (path, paths) {
        const char *folder = path_name(path_folder(arena, path));
        const char *word = str_format(arena, " %s ", folder);
        if (!str_has(path, "/glibc-hwcaps/") && !str_has(" tls x86_64 haswell avx512_1 xeon_phi i686 sse2 ", word))
            list_add(arena, &kept, path);
    }
    return kept;
}

/* Adds a finding that the model cannot explain: the files have changed since, or the program saw other files, as in a
 * container. */
static void add_unexplained(struct arena *arena, const struct seen_loads *loads, const struct seen_search *search,
                            enum severity severity, struct analysis *part)
{
    const char *program = loads->traced->launch.name;
    if (!search || search->has_opened || model_misses_too(part, search))
        return;
    struct finding *finding =
        NEW(arena, struct finding, .kind = FINDING_LIBRARY_MISSING, .severity = severity,
            .loss = words_for_loss(arena, loads, path_name(program), severity),
            .cause = str_format(arena, "%s was not found", search->name), .basis = BASIS_OBSERVED);
    list_add(arena, &finding->targets, program);
    list_add(arena, &finding->libraries, search->name);
    if (search->caller)
        evidence_add(arena, &finding->evidence, EVIDENCE_NEEDS, "%s, opened by %s", search->name, search->caller->name);
    string_list tried = without_subfolders(arena, &search->tried);
    evidence_add(arena, &finding->evidence, EVIDENCE_TRIED, "%s", strings_phrase(arena, &tried, MOST_PATHS));
    evidence_add(arena, &finding->evidence, EVIDENCE_NOTE,
                 "the files have changed since, or the program had a root of its own; `whyload check --root` looks "
                 "into one");
    list_add(arena, &part->diagnosis.findings, finding);
}

void run_mark_as_seen(struct run *run, const struct seen_loads *loads, struct analysis *part)
{
    bool has_framework = false;
    EACH (target, &part->facts.targets) {
        has_framework |= target->framework != NULL;
        EACH (finding, &part->diagnosis.findings)
            mark_finding(run, loads, target, finding);
    }
    if (traced_failed(loads->traced) && !loads->calls.count)
        add_unexplained(run->arena, loads, loads->lost_at_start, SEVERITY_ERROR, part);
    EACH (call, &loads->calls)
        if (call->need == NEED_START && !has_framework)
            add_unexplained(run->arena, loads, call->lost, SEVERITY_ERROR, part);
}
