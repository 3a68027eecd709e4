/* Applies the rules to a scan's frameworks and faults. */
#include "analyse/python_targets.h"
#include "analyse/queries.h"
#include "base/letter_case.h"
#include "base/path.h"
#include "collect/gpu/vendors.h"
#include "collect/python/venv.h"
#include "collect/system.h"
#include "rules/rules.h"
#include "scan/steps.h"

/* The pattern may start at any folder of the path, and stands for all below what it matches. */
static bool matches(const char *pattern, const char *path)
{
    if (fnmatch(pattern, path, FNM_LEADING_DIR) == 0)
        return true;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (fnmatch(pattern, slash + 1, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static const char *for_matching(struct scan *scan, const char *text)
{
    if (!scan->seen->is_windows)
        return text;
    string_list parts = str_split(scan->arena, case_fold(scan->arena, text), "\\");
    return strings_join(scan->arena, &parts, "/");
}

bool scan_ignores(struct scan *scan, const char *path, const char *library)
{
    bool ignores = false;
    EACH (pattern, &scan->request->ignored_patterns) {
        const char *spelt = for_matching(scan, pattern);
        if (matches(spelt, for_matching(scan, path)) || (library && matches(spelt, for_matching(scan, library)))) {
            map_put(scan->arena, &scan->used_patterns, pattern, scan);
            map_put(scan->arena, &scan->ignored_files, path, scan);
            ignores = true;
        }
    }
    return ignores;
}

bool scan_accepts(struct scan *scan, const char *folder, const struct finding *finding)
{
    bool is_accepted = scan_ignores(scan, folder, NULL) || finding->libraries.count;
    EACH (library, &finding->libraries)
        is_accepted = is_accepted && scan_ignores(scan, folder, library);
    return is_accepted;
}

/* The GPU is looked at once, and only if something uses it: that may mean asking nvidia-smi. */
static struct diagnosis context(struct scan *scan, struct resolved_target *resolved, const string_list *search,
                                bool uses_gpu)
{
    struct collector *collector = &scan->collector;
    if (uses_gpu && !scan->knows_gpu) {
        gpus_collect(collector->host, &scan->machine.gpu);
        if (scan->index.expects_gpu)
            scan->machine.toolkits = system_toolkits(collector->catalog, collector->host);
        scan->knows_gpu = true;
    }
    struct facts facts = scan->machine;
    facts.gpu.matters = uses_gpu;
    resolved->facts.queries = live_queries_new(collector, resolved, search);
    list_add(scan->arena, &facts.targets, &resolved->facts);
    return rules_judge(scan->arena, &facts);
}

static bool is_among(const load_fault_list *faults, const struct load_fault *fault)
{
    EACH (other, faults)
        if (other == fault)
            return true;
    return false;
}

struct diagnosis scan_judge_file(struct scan *scan, const struct scan_file *file, const load_fault_list *faults)
{
    struct arena *arena = scan->arena;
    struct resolved_target *resolved = scan_target(arena, &scan->index, file);
    string_list search = {0};
    bool uses_gpu = false;
    list_add_all(arena, &search, &scan->request->request->search);
    EACH (fault, &file->faults)
        if (!is_among(faults, fault))
            list_add(arena, &resolved->dismissed, fault->identity);
    EACH (fault, faults) {
        const char *copy = fault->kind == FAULT_ABSENT
                               ? scan_nearest_copy(&scan->collector, &scan->index, file->path, fault->library)
                               : NULL;
        if (copy)
            strings_add_once(arena, &search, path_folder(arena, copy));
        uses_gpu |= fault->kind == FAULT_GPU;
    }
    resolved->facts.load = target_reload(&scan->collector, resolved);
    return context(scan, resolved, &search, uses_gpu);
}

bool scan_covers(const struct scan *scan, const char *path)
{
    const char *real_path = host_real_path(scan->collector.host, path);
    EACH (folder, &scan->seen->folders)
        if (real_path && path_within(real_path, folder))
            return true;
    return false;
}

static void mark_files(struct scan *scan, const struct load *load, const char *folder)
{
    const char *wheels = path_join(scan->arena, path_folder(scan->arena, folder), "nvidia");
    for (struct scan_file *file = scan->index.files; file < scan->index.files + scan->index.count; file++)
        file->is_beside_framework |= path_within(file->path, folder) || path_within(file->path, wheels);
    EACH (object, &load->objects) {
        struct scan_file *file = map_get(&scan->index.by_path, object->real_path);
        if (file && file->role == SCAN_LIBRARY && !object->unloaded && object->request->need <= NEED_GPU)
            file->is_in_framework = true;
    }
}

/* The files that its import loads are checked there, in their true order and with what they open later. */
static void check_framework(struct scan *scan, const char *python, const char *module)
{
    struct resolved_target *resolved = target_from_module(&scan->collector, module, python);
    if (!resolved || !resolved->installation || !scan_covers(scan, resolved->facts.framework->folder))
        return;
    const char *folder = host_real_path(scan->collector.host, resolved->facts.framework->folder);
    EACH (judged, &scan->seen->causes)
        if (str_eq(judged->example, folder)) /* an environment's interpreter has several names */
            return;
    resolved->facts.is_named = false;
    collect_with_packages(&scan->collector, resolved);
    mark_files(scan, resolved->facts.load, folder);
    list_add(scan->arena, &scan->seen->frameworks, resolved->facts.title);
    struct judged_cause *cause = NEW(scan->arena, struct judged_cause, .example = folder);
    cause->diagnosis = context(scan, resolved, &scan->request->request->search, true);
    list_add(scan->arena, &cause->files, folder);
    finding_list found = cause->diagnosis.findings;
    cause->diagnosis.findings = (finding_list){0};
    EACH (finding, &found)
        if (!scan_accepts(scan, folder, finding))
            list_add(scan->arena, &cause->diagnosis.findings, finding);
    list_add(scan->arena, &scan->seen->causes, cause);
}

void scan_judge_imports(struct scan *scan)
{
    string_list pythons = {0};
    for (size_t i = 0; i < scan->index.count; i++)
        if (scan->index.files[i].python)
            strings_add_once(scan->arena, &pythons, scan->index.files[i].python);
    const char *in_venv = scan->seen->is_windows ? "Scripts/python.exe" : "bin/python";
    EACH (folder, &scan->seen->folders) /* packages that only load libraries have no file to show their Python */
        if (host_exists(scan->collector.host, path_join(scan->arena, folder, "pyvenv.cfg")))
            strings_add_once(scan->arena, &pythons, path_join(scan->arena, folder, in_venv));
    const char *of_image = scan->collector.host->root ? venv_of_image(scan->collector.host) : NULL;
    if (of_image)
        strings_add_once(scan->arena, &pythons, of_image);
    if (scan->index.python)
        strings_add_once(scan->arena, &pythons, scan->index.python);
    string_list modules = pythons.count ? framework_modules(scan->arena) : (string_list){0};
    EACH (python, &pythons)
        EACH (module, &modules)
            check_framework(scan, python, module);
    EACH (python, &pythons)
        scan_judge_packages(scan, python);
}
