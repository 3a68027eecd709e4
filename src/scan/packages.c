/* A Python package is checked by its import, as `check` does. Wheels also carry plugins for software that is not
 * installed, so a fault in a file that the import does not load is no error. Such files give one warning for their
 * package. */
#include "analyse/python_targets.h"
#include "analyse/queries.h"
#include "base/path.h"
#include "collect/python/changes.h"
#include "collect/python/entry.h"
#include "collect/python/find.h"
#include "rules/rules.h"
#include "scan/steps.h"

struct environment_scan {
    struct scan *scan;
    struct collector *collector;
    struct inventory *inventory;
    const char *python;
    struct facts facts; /* with the imports as targets */
    struct map places;  /* by a target's label: its package's folder or file */
    struct map files;   /* by a package's metadata folder: a file_list of those with faults */
};

typedef LIST(struct scan_file *) file_list;

static void sort_files(struct environment_scan *environment)
{
    struct scan *scan = environment->scan;
    for (struct scan_file *file = scan->index.files; file < scan->index.files + scan->index.count; file++) {
        const struct installed *owner = file->faults.count ? inventory_owner(environment->inventory, file->path) : NULL;
        if (owner && !map_get(&environment->files, owner->info))
            map_put(scan->arena, &environment->files, owner->info, arena_alloc(scan->arena, sizeof(file_list)));
        if (owner)
            list_add(scan->arena, (file_list *)map_get(&environment->files, owner->info), file);
    }
}

/* Returns whether the import succeeds without reaching the package's own native code. */
static bool add_import(struct environment_scan *environment, struct installed *installed, const char *module,
                       const char *place)
{
    struct scan *scan = environment->scan;
    struct resolved_target *resolved = target_from_module(environment->collector, module, environment->python);
    if (!resolved || map_get(&environment->places, resolved->facts.label))
        return false;
    resolved->facts.is_named = false;
    resolved->facts.is_surveyed = true;
    resolved->distribution = installed;
    resolved->awaits_driver = !scan->index.expects_gpu;
    collect_with_packages(environment->collector, resolved);
    resolved->facts.queries = live_queries_new(environment->collector, resolved, &scan->request->request->search);
    list_add(scan->arena, &environment->facts.targets, &resolved->facts);
    map_put(scan->arena, &environment->places, resolved->facts.label, (void *)place);
    EACH (object, &resolved->facts.load->objects) {
        struct scan_file *file = map_get(&scan->index.by_path, object->real_path);
        if (file && file->python && (!object->unloaded || object->request->need < NEED_NONE))
            file->is_imported = true;
    }
    return load_is_whole(resolved->facts.load) && !resolved->facts.imports.faults.count &&
           !loads_own_code(&resolved->facts);
}

static bool needs_lost_file(const struct os_descriptor *os, struct inventory *inventory, struct installed *installed,
                            const struct scan_file *file)
{
    EACH (changed, installed_changes(inventory, installed))
        EACH (fault, &file->faults)
            if (fault->stops && os_same_name(os, fault->library, path_name(changed->path)))
                return true;
    return false;
}

/* A module that needs a lost file of its own package is not an unused plugin. One such module is enough to show the
 * damage. */
static void import_casualty(struct environment_scan *environment, struct installed *installed, const file_list *files,
                            const char *place)
{
    EACH (file, files) {
        const char *module = module_of_path(environment->scan->arena, installed_relative_path(installed, file->path));
        if (module && file->is_extension && !file->is_imported &&
            needs_lost_file(environment->collector->host->os, environment->inventory, installed, file)) {
            add_import(environment, installed, module, place);
            return;
        }
    }
}

/* Its folder or its one file; else, if that is gone or lies elsewhere, its metadata. */
static const char *place_of(const struct environment_scan *environment, const struct installed *installed,
                            const char *module)
{
    struct host *host = environment->collector->host;
    struct spot spot = python_locate_top(host, environment->inventory->python, str_until(host->arena, module, "."));
    const char *code = spot.folders.count ? spot.folders.items[0] : spot.file;
    const char *place = code && installed_relative_path(installed, code) ? code : installed->info;
    return host_real_path(host, place);
}

static bool was_judged(const struct scan *scan, const char *folder)
{
    EACH (cause, &scan->seen->causes)
        if (str_eq(cause->example, folder))
            return true;
    return false;
}

static void add_package(struct environment_scan *environment, struct installed *installed)
{
    struct scan *scan = environment->scan;
    struct inventory *inventory = environment->inventory;
    const file_list *files = map_get(&environment->files, installed->info);
    /* A system's packages have no plugins for what is absent, since their packager has split those off. */
    if (installed->is_shadowed || installed_source(inventory, installed) == SOURCE_SYSTEM ||
        !(files || scan_covers(scan, installed->info)))
        return;
    struct entry entry = installed_entry(inventory, installed);
    string_list frameworks = framework_modules(scan->arena);
    const char *key = path_join(scan->arena, installed->real_site, path_name(installed->info));
    /* An environment's interpreter has several names. */
    if (!entry.is_native || map_get(&scan->judged_packages, key))
        return;
    /* A framework's import has been judged already, if its folder is scanned. It may own other folders too. */
    bool is_framework = strings_have(&frameworks, entry.module);
    if (is_framework && !was_judged(scan, place_of(environment, installed, entry.module)))
        return;
    map_put(scan->arena, &scan->judged_packages, key, scan);
    if (files) {
        struct idle_files *idle = NEW(scan->arena, struct idle_files, .package = &installed->package);
        list_add(scan->arena, &scan->seen->idle, idle);
        EACH (file, files)
            if (!is_framework || !file->is_beside_framework)
                file->idle = idle;
    }
    /* A wheel of libraries, such as Qt's, has no module, and is loaded by another's. */
    const char *place = entry.module && !is_framework ? place_of(environment, installed, entry.module) : NULL;
    if (!place)
        return;
    scan->seen->packages++;
    if (add_import(environment, installed, entry.module, place) && entry.inner)
        add_import(environment, installed, entry.inner, place);
    if (files)
        import_casualty(environment, installed, files, place);
}

/* Together, so that packages with one cause get one finding. */
static void check_imports(struct environment_scan *environment)
{
    struct scan *scan = environment->scan;
    struct arena *arena = scan->arena;
    struct diagnosis diagnosis = rules_judge(arena, &environment->facts);
    EACH (finding, &diagnosis.findings) {
        struct judged_cause *cause = NEW(arena, struct judged_cause, .is_import = true);
        EACH (label, &finding->targets) {
            const char *place = map_get(&environment->places, label);
            if (place && !scan_accepts(scan, place, finding))
                list_add(arena, &cause->files, place);
        }
        if (!cause->files.count)
            continue;
        cause->example = cause->files.items[0];
        list_add(arena, &cause->diagnosis.findings, finding);
        list_add(arena, &scan->seen->causes, cause);
    }
    /* Each file of such a package is still checked, and that is what a scan promises. */
    EACH (unknown, &diagnosis.unknowns)
        list_add(arena, &scan->seen->open_imports,
                 NEW(arena, struct unknown, .what = unknown->what, .command = unknown->command));
}

void scan_judge_packages(struct scan *scan, const char *python)
{
    struct collector *collector = arena_copy(scan->arena, &scan->collector, sizeof *collector);
    collector->runtime_needs = false; /* GPU checks come later */
    const struct resolved_target *any = target_from_module(collector, "sys", python);
    if (!any || !any->facts.python->version)
        return;
    struct environment_scan environment = {.scan = scan,
                                           .collector = collector,
                                           .inventory = inventory_of(collector, any->facts.python),
                                           .python = python,
                                           .facts = scan->machine};
    environment.facts.survey = arena_alloc(scan->arena, sizeof(struct survey));
    sort_files(&environment);
    EACH (installed, &environment.inventory->all)
        add_package(&environment, installed);
    if (environment.facts.targets.count)
        check_imports(&environment);
}
