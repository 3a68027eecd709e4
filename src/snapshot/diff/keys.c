#include "snapshot/diff/keys.h"

#include "base/hash.h"
#include "base/letter_case.h"
#include "base/path.h"
#include "facts/soname.h"

enum { SHOWN_OF_ID = 12, MOST_ALIKE = 8 };

struct tracer {
    struct arena *arena;
    struct profile *profile;
    const struct os_descriptor *os;
    const char *target;
};

const char *topic_name(enum topic topic)
{
    static const char *const names[] = {
        [TOPIC_TARGET] = "target",     [TOPIC_FINDING] = "finding", [TOPIC_DRIVER] = "driver",
        [TOPIC_GPU] = "gpu",           [TOPIC_PYTHON] = "python",   [TOPIC_FRAMEWORK] = "framework",
        [TOPIC_VARIABLE] = "variable", [TOPIC_SYSTEM] = "system",   [TOPIC_TOOL] = "tool",
        [TOPIC_LIBRARY] = "library",   [TOPIC_BUILD] = "build",     [TOPIC_PACKAGE] = "package",
    };
    return names[topic];
}

/* This runs for each library of each node, where printf would take most of the time. */
static const char *words(struct arena *arena, const char *first, const char *second, const char *third)
{
    char *text = arena_alloc(arena, strlen(first) + strlen(second) + strlen(third) + 1);
    stpcpy(stpcpy(stpcpy(text, first), second), third);
    return text;
}

const char *diff_key_name(struct arena *arena, enum topic topic, const char *target, const char *name)
{
    return words(arena, words(arena, topic_name(topic), "\n", target ? target : ""), "\n", name);
}

/* With a null value, the key is added to no profile. */
static struct diff_key *add(const struct tracer *tracer, enum topic topic, const char *name, const char *value)
{
    struct arena *arena = tracer->arena;
    const char *key = diff_key_name(arena, topic, tracer->target, name);
    struct diff_key *diff_key = NEW(arena, struct diff_key, .key = key, .topic = topic, .target = tracer->target,
                                    .name = name, .value = value, .shown = value);
    if (map_get(&tracer->profile->by_key, key)) /* two packages can each have a file of one name */
        diff_key->key = words(arena, key, "\n", value ? value : "");
    if (value && !map_get(&tracer->profile->by_key, diff_key->key)) {
        map_put(arena, &tracer->profile->by_key, diff_key->key, diff_key);
        list_add(arena, &tracer->profile->diff_keys, diff_key);
    }
    return diff_key;
}

/* Each importer spells a DLL's name in its own way. */
static const char *file_name(const struct tracer *tracer, const char *path)
{
    if (!tracer->os->ignores_case)
        return path_name(path);
    const char *backslash = strrchr(path, '\\');
    return case_fold(tracer->arena, path_name(backslash ? backslash + 1 : path));
}

static const char *with_version(struct arena *arena, const char *thing, const char *version)
{
    return thing && version ? str_format(arena, "%s (%s)", thing, version) : thing;
}

/* Findings with one ID share one key. Their titles hold paths and versions, which other keys compare. */
static void add_finding(const struct tracer *tracer, const struct saved_finding *finding)
{
    struct arena *arena = tracer->arena;
    const char *severity = severity_name(finding->severity);
    const char *shown = words(arena, severity, ": ", finding->title);
    struct diff_key *diff_key =
        map_get(&tracer->profile->by_key, diff_key_name(arena, TOPIC_FINDING, NULL, finding->id));
    if (diff_key && diff_key->findings == MOST_ALIKE)
        return;
    shown = diff_key ? words(arena, diff_key->shown, "; ", shown) : shown;
    if (!diff_key) {
        diff_key = add(tracer, TOPIC_FINDING, finding->id, "");
        diff_key->kind = kind_from_id(finding->id);
        diff_key->is_warning = finding->severity == SEVERITY_WARNING;
    }
    string_list names = {0};
    EACH (library, &finding->libraries) {
        list_add(arena, &names, file_name(tracer, library));
        list_add(arena, &diff_key->libraries, file_name(tracer, library));
    }
    diff_key->value = words(arena, diff_key->value, severity, strings_join(arena, &names, " "));
    diff_key->shown = shown;
    diff_key->findings++;
}

/* A scheduler gives each task GPUs of other numbers or UUIDs. Only how many it names is compared. */
static const char *count_of_gpus(struct arena *arena, const char *value)
{
    string_list entries = str_split(arena, value, ",");
    EACH (entry, &entries)
        if (!(*entry >= '0' && *entry <= '9') && !str_starts(entry, "GPU-") && !str_starts(entry, "MIG-"))
            return value;
    return str_format(arena, "%zu GPUs", entries.count);
}

static void add_variable(const struct tracer *tracer, const char *assignment)
{
    const char *name = str_until(tracer->arena, assignment, "=");
    const char *value = assignment + strlen(name) + (assignment[strlen(name)] != '\0');
    if (str_eq(name, "PATH"))
        tracer->profile->path = value;
    else
        add(tracer, TOPIC_VARIABLE, name,
            str_ends(name, "_VISIBLE_DEVICES") ? count_of_gpus(tracer->arena, value) : value)
            ->shown = *value ? value : "empty";
}

static const char *devices_in_words(struct arena *arena, const struct gpu *gpu)
{
    string_list names = {0};
    EACH (device, &gpu->devices) {
        struct device model = {.name = device->name, .capability = device->capability};
        if (device_is_usable(gpu, device))
            list_add(arena, &names, device_in_words(arena, &model));
    }
    EACH (device, &gpu->amd.devices)
        if (!device->render || !node_is_withheld(device->render))
            list_add(arena, &names, amd_device_in_words(arena, device));
    strings_sort(&names);
    string_list kinds = {0};
    for (size_t first = 0, end = 0; first < names.count; first = end) {
        while (end < names.count && str_eq(names.items[end], names.items[first]))
            end++;
        list_add(arena, &kinds, str_format(arena, "%zu of %s", end - first, names.items[first]));
    }
    return kinds.count ? strings_join(arena, &kinds, ", ") : NULL;
}

static void add_gpu(const struct tracer *tracer, const struct gpu *gpu)
{
    add(tracer, TOPIC_DRIVER, "driver",
        gpu->assumed_driver   ? gpu->assumed_driver
        : gpu->module.version ? gpu->module.version
                              : gpu->reported_driver);
    const struct device_node *kfd = gpu->amd.kfd;
    if (kfd)
        add(tracer, TOPIC_DRIVER, kfd->path, !kfd->exists ? "absent" : kfd->denied ? "denied" : "opens");
    add(tracer, TOPIC_GPU, "GPUs", devices_in_words(tracer->arena, gpu));
}

static void add_object(const struct tracer *tracer, const struct object *object, const struct build *build)
{
    struct arena *arena = tracer->arena;
    const char *name = file_name(tracer, object->via == VIA_PRELOAD && object->soname ? object->soname : object->name);
    struct diff_key *place = add(tracer, TOPIC_LIBRARY, name, path_folder(arena, object->real_path));
    bool by_list = object->via == VIA_ENV || (object->via == VIA_PATH && object->request->attempts.count);
    if (by_list || object->via == VIA_PRELOAD) {
        place->variable = by_list ? tracer->os->library_variable : "LD_PRELOAD";
        place->entry = by_list ? list_last(&object->request->attempts)->folder : object->name;
    }
    const char *version = build->version         ? build->version
                          : object->file_version ? object->file_version
                                                 : soname_version(path_name(object->real_path));
    const char *id = build->id ? str_copy(arena, build->id, strnlen(build->id, SHOWN_OF_ID)) : "unknown";
    const char *start = version ? words(arena, "version ", version, ", ") : "";
    add(tracer, TOPIC_BUILD, name, words(arena, start, "build ", id))->version = version;
}

static void add_load(const struct tracer *tracer, const struct saved_target *saved)
{
    const struct load *load = saved->facts.load;
    for (size_t i = 0; i < load->objects.count; i++)
        add_object(tracer, load->objects.items[i], saved->builds.items[i]);
    EACH (request, &load->requests) {
        const struct attempt *refusal = request_refusal(request);
        if (!request_failed(request) || request->need == NEED_NONE)
            continue;
        add(tracer, TOPIC_LIBRARY, file_name(tracer, request->name),
            refusal && refusal->detail ? words(tracer->arena, refusal->path, " ", refusal->detail) : "not found");
    }
    add(tracer, TOPIC_SYSTEM, "machine", load->machine);
    add(tracer, TOPIC_SYSTEM, "C library", with_version(tracer->arena, load->libc, load->libc_version));
    add(tracer, TOPIC_SYSTEM, "secure mode", load->secure);
}

static void add_packages(const struct tracer *tracer, const package_list *packages)
{
    struct tracer for_all = {.arena = tracer->arena, .profile = tracer->profile};
    tracer->profile->knows_packages = true;
    EACH (package, packages)
        if (!map_get(&tracer->profile->by_key, diff_key_name(tracer->arena, TOPIC_PACKAGE, NULL, package->name)))
            add(&for_all, TOPIC_PACKAGE, package->name, package->version);
}

/* A framework's own package is already in the framework's key. For a surveyed target that is fine, a snapshot has only
 * the name and version. */
static package_list packages_to_compare(struct arena *arena, const struct target *target)
{
    package_list packages = {0};
    const struct package *framework = target->framework ? target->framework->package : NULL;
    EACH (distribution, &target->packages->distributions)
        if (target->is_surveyed && distribution->is_target)
            list_add(arena, &packages, &distribution->package);
    EACH (package, &target->packages->used)
        if (!target->is_surveyed && !(framework && str_eq(package->name, framework->name)))
            list_add(arena, &packages, package);
    return packages;
}

static const char *built_for(struct arena *arena, const struct framework *framework)
{
    if (framework->vendor == VENDOR_AMD)
        return framework->rocm ? str_format(arena, " for ROCm %s", framework->rocm) : " for ROCm";
    if (framework->vendor == VENDOR_INTEL)
        return " for XPU";
    return framework->cuda ? str_format(arena, " for CUDA %s", framework->cuda) : "";
}

static void add_target(struct tracer tracer, const struct saved_target *saved)
{
    struct arena *arena = tracer.arena;
    const struct target *target = &saved->facts;
    if (target->packages) {
        package_list packages = packages_to_compare(arena, target);
        add_packages(&tracer, &packages);
    }
    if (target->is_surveyed) /* where that package is fine, there is no load to compare with */
        return;
    const char *name = target->is_module ? path_name(target->label) : file_name(&tracer, target->label);
    add(&tracer, TOPIC_TARGET, name, "checked");
    tracer.target = name;
    if (target->python)
        add(&tracer, TOPIC_PYTHON, "Python", with_version(arena, target->python->prefix, target->python->version));
    if (target->framework)
        add(&tracer, TOPIC_FRAMEWORK, target->framework->module,
            str_format(arena, "%s%s, in %s", target->title, built_for(arena, target->framework),
                       target->framework->folder));
    else if (target->is_module)
        add(&tracer, TOPIC_FRAMEWORK, target->label, target->module_missing ? "not found" : target->imports.found);
    if (target->xla) {
        const struct xla_tool *ptxas = &target->xla->ptxas;
        add(&tracer, TOPIC_TOOL, "ptxas", ptxas->path ? with_version(arena, ptxas->path, ptxas->version) : "not found");
        add(&tracer, TOPIC_TOOL, "libdevice", target->xla->libdevice.path ? target->xla->libdevice.path : "not found");
    }
    if (target->kernel)
        add(&tracer, TOPIC_SYSTEM, "kernel", target->kernel->release);
    add_load(&tracer, saved);
}

struct profile *profile_of(struct arena *arena, const struct snapshot *snapshot)
{
    struct tracer tracer = {
        .arena = arena,
        .os = facts_os(&snapshot->facts),
        .profile = NEW(arena, struct profile, .verdict = snapshot->verdict, .knows_gpu = snapshot->facts.gpu.matters)};
    EACH (finding, &snapshot->findings)
        if (finding->severity != SEVERITY_NOTE)
            add_finding(&tracer, finding);
    if (snapshot->verdict == VERDICT_UNKNOWN)
        add(&tracer, TOPIC_FINDING, "could not tell", "a deciding fact could not be had")->is_undecided = true;
    EACH (assignment, &snapshot->variables)
        add_variable(&tracer, assignment);
    add_gpu(&tracer, &snapshot->facts.gpu);
    tracer.profile->has_survey = snapshot->facts.survey != NULL;
    if (snapshot->facts.survey)
        add_packages(&tracer, &snapshot->facts.survey->fine);
    EACH (target, &snapshot->targets)
        add_target(tracer, target);
    return tracer.profile;
}

static const char *copy_text(struct arena *arena, const char *text)
{
    return text ? str_copy(arena, text, strlen(text)) : NULL;
}

struct profile *profile_copy(struct arena *arena, const struct profile *profile)
{
    struct profile *copy = NEW(arena, struct profile, .verdict = profile->verdict, .knows_gpu = profile->knows_gpu,
                               .knows_packages = profile->knows_packages, .has_survey = profile->has_survey,
                               .path = copy_text(arena, profile->path));
    EACH (old, &profile->diff_keys) {
        struct diff_key *diff_key = arena_copy(arena, old, sizeof *old);
        const char **texts[] = {&diff_key->key,   &diff_key->target,  &diff_key->name, &diff_key->value,
                                &diff_key->shown, &diff_key->version, &diff_key->entry};
        for (size_t i = 0; i < COUNT(texts); i++)
            *texts[i] = copy_text(arena, *texts[i]);
        diff_key->libraries = (string_list){0};
        EACH (library, &old->libraries)
            list_add(arena, &diff_key->libraries, copy_text(arena, library));
        list_add(arena, &copy->diff_keys, diff_key);
        map_put(arena, &copy->by_key, diff_key->key, diff_key);
    }
    return copy;
}

const char *profile_signature(struct arena *arena, const struct profile *profile)
{
    uint64_t sum = 0;
    EACH (diff_key, &profile->diff_keys)
        sum += hash_bytes(hash_bytes(0, diff_key->key, strlen(diff_key->key) + 1), diff_key->value,
                          strlen(diff_key->value));
    return str_format(arena, "%llx", (unsigned long long)sum);
}
