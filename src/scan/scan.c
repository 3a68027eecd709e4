#include "base/letter_case.h"
#include "base/path.h"
#include "collect/gpu/vendors.h"
#include "collect/system.h"
#include "facts/gpu_vendor.h"
#include "facts/install_record.h"
#include "facts/soname.h"
#include "scan/findings.h"
#include "scan/steps.h"

static const char *problem_with(struct host *host, const char *name, struct found found)
{
    struct arena *arena = host->arena;
    if (!found.node)
        return str_format(arena, "%s: %s%s", name, strerror(found.error),
                          host->root ? "; give the path as seen inside the root" : "");
    if (!node_is_folder(found.node))
        return str_format(arena, "%s is not a folder; for one file, use `whyload check`", name);
    if (host_is_kernel_folder(host, found.real_path))
        return str_format(arena, "%s is a view of the kernel, and holds no programs or libraries", name);
    return NULL;
}

/* Whether the walk from another of the folders comes to it anyway. */
static bool is_reached(struct host *host, const string_list *tops, const char *folder)
{
    uint64_t device = host_find(host, folder).node->device;
    for (; !path_is_root(folder) && !scan_is_sysroot(folder) && !scan_is_windows_folder(folder);
         folder = path_folder(host->arena, folder)) {
        const char *above = path_folder(host->arena, folder);
        const struct node *node = host_find(host, above).node;
        if (!node || node->device != device)
            return false;
        if (strings_have(tops, above))
            return true;
    }
    return false;
}

/* Returns null, or the mistake. */
static const char *choose_folders(struct host *host, const struct analysis_request *request, string_list *folders)
{
    string_list named = {0};
    EACH (target, &request->targets) {
        struct found found = host_find(host, target->name);
        const char *problem = problem_with(host, target->name, found);
        if (problem)
            return problem;
        strings_add_once(host->arena, &named, found.real_path);
    }
    if (!named.count)
        list_add(host->arena, &named, path_root(host->arena, host->cwd));
    EACH (folder, &named)
        if (!is_reached(host, &named, folder))
            list_add(host->arena, folders, folder);
    return NULL;
}

static void report_walk(void *context, size_t files)
{
    const struct scan_request *request = ((struct scan *)context)->request;
    request->progress(request->context, (struct scan_progress){.checked = 0, .found = files});
}

static void index_names(struct scan *scan, const string_list *paths)
{
    EACH (path, paths) {
        if (!path_is_windows(path) && !soname_is_plausible(path_name(path)))
            continue;
        const char *name = path_is_windows(path) ? case_fold(scan->arena, path_name(path)) : path_name(path);
        string_list *others = map_get(&scan->index.by_name, name);
        if (!others) {
            others = arena_alloc(scan->arena, sizeof *others);
            map_put(scan->arena, &scan->index.by_name, name, others);
        }
        list_add(scan->arena, others, path);
    }
}

static void note_unreadable(struct scan *scan, const char *path, const char *reason)
{
    if (!scan_ignores(scan, path, NULL))
        list_add(scan->arena, &scan->seen->unreadable,
                 NEW(scan->arena, struct unreadable, .path = path, .reason = reason,
                     .is_top = strings_have(&scan->seen->folders, path)));
}

/* The old files that `fix --install` keeps are loaded by nothing. */
static bool is_kept_folder(const char *folder)
{
    return str_starts(path_name(folder), KEPT_FOLDER_START);
}

static bool is_left_out(const char *folder)
{
    return is_kept_folder(folder) || scan_is_sysroot(folder) || scan_is_windows_folder(folder);
}

static void find_files(struct scan *scan)
{
    struct scan_facts *seen = scan->seen;
    struct walk_plan plan = {.tops = seen->folders,
                             .jobs = scan->request->jobs,
                             .test_for = seen->is_windows ? scan_test_on_windows : scan_test_for,
                             .leaves_out = is_left_out,
                             .progress = report_walk,
                             .context = scan};
    struct walk_result found = host_walk(scan->collector.host, &plan);
    scan->index.files = arena_alloc(scan->arena, found.files.count * sizeof *scan->index.files);
    EACH (path, &found.files) {
        struct scan_file *file = &scan->index.files[scan->index.count++];
        file->path = path;
        map_put(scan->arena, &scan->index.by_path, path, file);
    }
    index_names(scan, &found.files);
    index_names(scan, &found.links);
    EACH (mount, &found.mounts)
        if (!strings_have(&seen->folders, mount))
            list_add(scan->arena, &seen->mounts, mount);
    EACH (sysroot, &found.left_out)
        if (!strings_have(&seen->folders, sysroot) && !is_kept_folder(sysroot))
            strings_add_once(scan->arena, scan_is_windows_folder(sysroot) ? &seen->windows_folders : &seen->sysroots,
                             sysroot);
    EACH (path, &found.in_cloud)
        if (!scan_ignores(scan, path, NULL))
            list_add(scan->arena, &seen->in_cloud, path);
    EACH (failure, &found.failures)
        note_unreadable(scan, failure->path, str_format(scan->arena, "%s", strerror(failure->error)));
}

static void tally(struct scan *scan, const struct scan_file *file)
{
    struct scan_facts *seen = scan->seen;
    seen->programs += file->role == SCAN_PROGRAM;
    seen->libraries += file->role == SCAN_LIBRARY;
    seen->hosted += file->role == SCAN_LIBRARY &&
                    (file->hosting.program || file->hosting.companions.count || file->is_in_framework);
    if (file->role == SCAN_UNREADABLE)
        note_unreadable(scan, file->path, file->detail);
    if (file->role == SCAN_OTHER_PYTHON && !scan_ignores(scan, file->path, NULL))
        list_add(scan->arena, &seen->for_other_python,
                 NEW(scan->arena, struct foreign_file, .path = file->path, .built_for = file->detail));
    /* A cross compiler keeps the programs of its target below a folder such as /usr/aarch64-linux-gnu. */
    bool is_wanted = scan_is_command(file->path) && !str_has(file->path, "-linux-");
    if (file->role == SCAN_FOREIGN && !scan_ignores(scan, file->path, NULL))
        list_add(scan->arena, &seen->foreign,
                 NEW(scan->arena, struct foreign_file, .path = file->path, .built_for = file->detail,
                     .is_wanted = is_wanted));
}

static void prepare(struct scan *scan, struct host *host)
{
    const struct analysis_request *request = scan->request->request;
    struct arena *arena = host->arena;
    scan->collector =
        (struct collector){.arena = arena, .catalog = catalog_new(arena), .host = host, .runtime_needs = true};
    scan->collector.options.skip_symbols = request->skip_symbols;
    scan->collector.options.assumed = str_words(arena, request->driver ? driver_libraries : NULL, " ");
    scan->machine = (struct facts){
        .system = system_collect(host), .gpu = analyse_assumed_gpu(request), .arguments = request->arguments};
    gpus_detect(host, &scan->machine.gpu);
    scan->index.expects_gpu = gpu_is_expected(&scan->machine.gpu, VENDOR_NVIDIA);
    scan->index.python = request->python;
    scan->seen->is_windows = host_is_windows(host);
    const struct load *usual =
        target_reload(&scan->collector, &(struct resolved_target){.library = host->os->base_library});
    scan->index.machine = usual->machine;
    scan->seen->system = usual->libc ? str_format(arena, "%s on %s", usual->libc, usual->machine) : "another machine";
}

struct analysis analyse_scan(struct host *host, const struct scan_request *request, struct scan_facts *seen)
{
    struct scan scan = {.arena = host->arena, .request = request, .seen = seen};
    const char *problem = choose_folders(host, request->request, &seen->folders);
    if (problem)
        return (struct analysis){.problem = problem};
    prepare(&scan, host);
    if (scan.index.python && !target_from_module(&scan.collector, "sys", scan.index.python))
        return (struct analysis){.problem = scan.collector.problem};
    find_files(&scan);
    scan_examine_all(&scan);
    scan_judge_imports(&scan);
    scan_seek_hosts(&scan);
    scan_judge_causes(&scan);
    for (size_t i = 0; i < scan.index.count; i++)
        tally(&scan, &scan.index.files[i]);
    EACH (pattern, &request->ignored_patterns)
        if (!map_get(&scan.used_patterns, pattern))
            list_add(scan.arena, &seen->idle_patterns, pattern);
    seen->ignored_kinds = request->ignored_kinds;
    seen->ignored = scan.ignored_files;
    seen->is_image = scan.machine.system.is_image;
    return (struct analysis){.facts = scan.machine, .diagnosis = rules_judge_scan(scan.arena, seen)};
}
