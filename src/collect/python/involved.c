/* Comparing a package with its RECORD costs a call for each file, so only these are compared: the target's own, those
 * whose native code is loaded, and those that a fault leads to. */
#include "collect/python/involved.h"

#include "base/path.h"
#include "collect/python/changes.h"
#include "collect/python/interpreter.h"
#include "formats/python/pep440.h"
#include "formats/python/pep508.h"

enum { MOST_OTHER_CHANGES = 8 };

struct involved *involve(struct involvement *involvement, struct installed *installed)
{
    EACH (involved, &involvement->all)
        if (involved->installed == installed)
            return involved;
    list_add(involvement->arena, &involvement->all, NEW(involvement->arena, struct involved, .installed = installed));
    return list_last(&involvement->all);
}

/* The patch level of the interpreter is not known, and seldom decides. */
static struct map marker_variables(const struct involvement *involvement)
{
    const char *version = involvement->target->python->version;
    const char *machine = involvement->target->load->machine;
    bool is_windows = host_is_windows(involvement->host);
    const char *const pairs[][2] = {
        {"os_name", is_windows ? "nt" : "posix"},
        {"sys_platform", is_windows ? "win32" : "linux"},
        {"platform_system", is_windows ? "Windows" : "Linux"},
        {"platform_machine", python_machine_name(machine, is_windows)},
        {"implementation_name", "cpython"},
        {"platform_python_implementation", "CPython"},
        {"python_version", version},
        {"extra", ""},
    };
    struct map variables = {0};
    for (size_t i = 0; i < COUNT(pairs); i++)
        if (pairs[i][1])
            map_put(involvement->arena, &variables, pairs[i][0], (void *)pairs[i][1]);
    return variables;
}

static void note_wheel(const struct involvement *involvement, struct involved *involved,
                       const struct requirement *requirement)
{
    struct arena *arena = involvement->arena;
    const struct installed *wheel = inventory_find(involvement->inventory, requirement->name);
    if (str_starts(requirement->name, "nvidia-") &&
        (!wheel || pep440_fit(arena, wheel->package.version, requirement->specifiers) != PEP440_FITS))
        strings_add_once(arena, &involved->facts->lacked_wheels,
                         str_format(arena, "%s%s", requirement->name, requirement->specifiers));
}

/* From 2.11 on, torch pins most of NVIDIA's wheels through the extras of cuda-toolkit. */
static void note_toolkit(const struct involvement *involvement, struct involved *involved, struct installed *toolkit)
{
    EACH (text, &installed_metadata(involvement->inventory, toolkit)->requirements) {
        const struct requirement *requirement = pep508_parse(involvement->arena, text);
        if (requirement)
            note_wheel(involvement, involved, requirement);
    }
}

static void read_pins(const struct involvement *involvement, struct involved *involved)
{
    struct arena *arena = involvement->arena;
    struct map variables = marker_variables(involvement);
    EACH (text, &installed_metadata(involvement->inventory, involved->installed)->requirements) {
        const struct requirement *requirement = pep508_parse(arena, text);
        if (!requirement ||
            (requirement->marker && pep508_evaluate(arena, requirement->marker, &variables) != MARKER_TRUE))
            continue;
        note_wheel(involvement, involved, requirement);
        struct installed *other = inventory_find(involvement->inventory, requirement->name);
        if (!other)
            continue;
        if (str_eq(requirement->name, "cuda-toolkit"))
            note_toolkit(involvement, involved, other);
        enum pep440_fit fit = pep440_fit(arena, other->package.version, requirement->specifiers);
        if (fit != PEP440_INVALID && (fit != PEP440_FITS || str_eq(requirement->name, "torch")))
            list_add(arena, &involved->facts->pins,
                     NEW(arena, struct pin, .name = requirement->name, .specifiers = requirement->specifiers,
                         .installed = other->package.version));
    }
}

struct distribution *involved_facts(struct involvement *involvement, struct involved *involved)
{
    struct inventory *inventory = involvement->inventory;
    struct installed *installed = involved->installed;
    if (involved->facts)
        return involved->facts;
    involved->facts = NEW(involvement->arena, struct distribution, .package = installed->package,
                          .source = installed_source(inventory, installed));
    list_add(involvement->arena, &involvement->packages->distributions, involved->facts);
    if (installed->has_record && installed_record(inventory, installed)->is_malformed)
        involved->facts->unreadable = path_join(involvement->arena, installed->info, "RECORD");
    else if (installed->has_record && !installed_metadata(inventory, installed)->version)
        involved->facts->unreadable = path_join(involvement->arena, installed->info, "METADATA");
    read_pins(involvement, involved);
    return involved->facts;
}

static struct involved *compare(struct involvement *involvement, struct installed *installed)
{
    struct involved *involved = involve(involvement, installed);
    involved_facts(involvement, involved);
    if (!involved->is_compared)
        EACH (file, installed_changes(involvement->inventory, installed))
            list_add(involvement->arena, &involved->changes, arena_copy(involvement->arena, file, sizeof *file));
    involved->is_compared = true;
    return involved;
}

/* All that list the file: the one whose copy is there, and any whose copy it replaced. */
static installed_list listers_of(const struct involvement *involvement, const char *path)
{
    struct inventory *inventory = involvement->inventory;
    path = path_fold(involvement->arena, path_join(involvement->arena, involvement->host->cwd, path));
    struct installed *owner = inventory_owner(inventory, path);
    const char *relative = owner ? installed_relative_path(owner, path) : NULL;
    installed_list claimants = relative ? inventory_claimants(inventory, relative) : (installed_list){0};
    installed_list listers = {0};
    EACH (installed, &claimants)
        if (installed == owner || (installed->site == owner->site && installed_row(inventory, installed, relative)))
            list_add(involvement->arena, &listers, installed);
    return listers;
}

static void implicate(struct involvement *involvement, const struct object *object)
{
    installed_list listers = object ? listers_of(involvement, object->path) : (installed_list){0};
    EACH (installed, &listers)
        strings_add_once(involvement->arena, &compare(involvement, installed)->facts->objects, object->real_path);
}

static void mark_by_name(struct involvement *involvement, struct installed *installed, const char *file_name,
                         const char *wanted_as)
{
    EACH (file, &compare(involvement, installed)->changes)
        if (file->change != FILE_OVERWRITTEN && os_same_name(involvement->host->os, path_name(file->path), file_name))
            strings_add_once(involvement->arena, &file->wanted_as, wanted_as);
}

/* A package that misses its own libsndfile_x86_64.so goes on to ask the system for libsndfile.so. */
static void mark_by_stem(struct involvement *involvement, const struct involved *involved, const char *name)
{
    const char *sought = path_name(name);
    const char *stem = str_until(involvement->arena, sought, str_starts(sought, "lib") ? "._" : ".");
    EACH (file, &involved->changes) {
        const char *rest = str_after(path_name(file->path), stem);
        if (file->change == FILE_LOST && path_is_native(file->path) && rest && strspn(rest, "._-"))
            strings_add_once(involvement->arena, &file->wanted_as, name);
    }
}

/* A wheel's library is found by a path or an RPATH. NVIDIA's are also preloaded, from wherever they lie. */
static void trace_request(struct involvement *involvement, const struct request *request)
{
    const char *name = path_name(request->name);
    implicate(involvement, request->requester);
    if (request->cause)
        implicate(involvement, request->cause->object);
    EACH (attempt, &request->attempts) {
        installed_list listers = attempt->path ? listers_of(involvement, attempt->path) : (installed_list){0};
        EACH (installed, &listers)
            mark_by_name(involvement, installed, name, request->name);
    }
    installed_list wheels = inventory_claimants(involvement->inventory, "nvidia");
    EACH (installed, &wheels)
        EACH (file, installed_changes(involvement->inventory, installed))
            if (os_same_name(involvement->host->os, path_name(file->path), name))
                mark_by_name(involvement, installed, name, request->name);
    EACH (involved, &involvement->all)
        if (involved->is_compared)
            mark_by_name(involvement, involved->installed, name, request->name);
    if (request->asked == ASKED_DLOPEN && !involvement_explains(involvement, request->name))
        EACH (involved, &involvement->all)
            mark_by_stem(involvement, involved, request->name);
    if (!involvement_explains(involvement, request->name))
        find_lost_conda_file(involvement, request);
}

/* They were copied from a 32-bit Python, as a rule all together, and the first that fails hides the rest. */
static void find_wheels_for_other_machines(struct involvement *involvement)
{
    const char *own = involvement->target->python->windows_tag;
    EACH (installed, &involvement->inventory->all) {
        const char *wheel = installed->is_shadowed ? NULL : installed_info(involvement->inventory, installed, "WHEEL");
        const char *tag = wheel ? strstr(wheel, "\nTag:") : NULL;
        if (str_has(tag, "-win") && !str_has(tag, own))
            involved_facts(involvement, involve(involvement, installed))->is_for_other_machine = true;
    }
}

static void trace_load(struct involvement *involvement)
{
    const struct load *load = involvement->target->load;
    bool meets_other_machine = false;
    EACH (request, &load->requests) {
        if (!request_failed(request) || request->need == NEED_NONE)
            continue;
        trace_request(involvement, request);
        meets_other_machine |= request_attempt(request, OUTCOME_OTHER_MACHINE) != NULL;
    }
    if (meets_other_machine && involvement->target->python->windows_tag)
        find_wheels_for_other_machines(involvement);
    const struct object *last = NULL;
    EACH (unbound, &load->unbound) {
        if (!unbound_is_fault(unbound) || unbound->need == NEED_NONE || unbound->needer == last)
            continue;
        last = unbound->needer;
        implicate(involvement, unbound->needer);
        EACH (request, &unbound->needer->requests)
            implicate(involvement, request->object);
    }
}

static bool is_within_module(const char *name, const char *module)
{
    const char *rest = str_after(name, module);
    return rest && (!*rest || *rest == '.');
}

static const char *module_of(const struct involvement *involvement, const struct involved *involved,
                             const struct changed_file *file)
{
    return file->change == FILE_OVERWRITTEN
               ? NULL
               : module_of_path(involvement->arena, installed_relative_path(involved->installed, file->path));
}

static void mark_module(struct involvement *involvement, const struct involved *involved, const char *name)
{
    const char *dot = strrchr(name, '.');
    const char *parent = dot ? str_copy(involvement->arena, name, (size_t)(dot - name)) : NULL;
    EACH (file, &involved->changes) {
        const char *module = module_of(involvement, involved, file);
        if (is_within_module(module, name) || (path_is_native(file->path) && is_within_module(name, module)) ||
            (file->fails_silently && str_eq(module, parent)))
            strings_add_once(involvement->arena, &file->wanted_as, name);
    }
}

bool involvement_explains(const struct involvement *involvement, const char *name)
{
    EACH (involved, &involvement->all)
        EACH (file, &involved->changes)
            if (strings_have(&file->wanted_as, name))
                return true;
    return false;
}

/* Python has fallen back on the source of an extension module, which may be fit only for compiling. */
static void mark_compiled_form(struct involvement *involvement, const struct involved *importer,
                               const struct import_fault *fault)
{
    const char *relative = installed_relative_path(importer->installed, fault->importer);
    const char *module = relative ? module_of_path(involvement->arena, relative) : NULL;
    EACH (file, &importer->changes)
        if (file->change == FILE_LOST && str_eq(module_of(involvement, importer, file), module))
            strings_add_once(involvement->arena, &file->wanted_as, fault->name);
}

static void trace_import(struct involvement *involvement, const struct import_fault *fault)
{
    struct arena *arena = involvement->arena;
    struct installed *home = inventory_owner_of_module(involvement->inventory, fault->name);
    struct installed *importer = fault->importer ? inventory_owner(involvement->inventory, fault->importer) : NULL;
    if (home)
        mark_module(involvement, compare(involvement, home), fault->name);
    if (importer)
        mark_compiled_form(involvement, compare(involvement, importer), fault);
    if (home && fault->other_build && inventory_owner(involvement->inventory, fault->other_build) == home)
        strings_add_once(arena, &compare(involvement, home)->facts->objects, fault->other_build);
    if (involvement_explains(involvement, fault->name) || fault->other_build)
        return;
    if (importer)
        strings_add_once(arena, &involved_facts(involvement, involve(involvement, importer))->failed_imports,
                         fault->name);
    if (home && strchr(fault->name, '.'))
        strings_add_once(arena, &compare(involvement, home)->facts->lacked_modules, fault->name);
}

static void trace_raise(struct involvement *involvement, const struct import_raise *raised)
{
    struct installed *owner = raised && raised->file ? inventory_owner(involvement->inventory, raised->file) : NULL;
    if (owner)
        compare(involvement, owner)->facts->raises = true;
}

static void add_own(struct involvement *involvement, struct installed *own)
{
    struct involved *involved = compare(involvement, own);
    involved->facts->is_target = true;
    EACH (file, &involved->changes) {
        const char *module = module_of(involvement, involved, file);
        const char *label = involvement->target->label;
        /* A wrapper such as cv2's swaps itself for the extension module of its own name, by a way that is not followed.
         */
        bool is_twin = path_is_native(file->path) && str_eq(str_after(str_after(module, label), "."), label);
        file->is_target = file->is_module && module && (is_twin || is_within_module(label, module));
    }
    /* Its rivals: onnxruntime-gpu for onnxruntime. */
    installed_list claimants = inventory_claimants(involvement->inventory, involvement->target->label);
    EACH (other, &claimants)
        EACH (file, installed_changes(involvement->inventory, other))
            if (file->winner == &own->package)
                compare(involvement, other);
}

static void add_used(struct involvement *involvement)
{
    EACH (object, &involvement->target->load->objects) {
        struct installed *owner = inventory_owner(involvement->inventory, object->path);
        struct involved *involved = owner ? involve(involvement, owner) : NULL;
        if (involved && !object->unloaded)
            list_add(involvement->arena, &involved->own, object);
    }
    EACH (path, &involvement->target->imports.reached) {
        struct installed *owner = inventory_owner(involvement->inventory, path);
        if (owner)
            involve(involvement, owner);
    }
    EACH (involved, &involvement->all) {
        list_add(involvement->arena, &involvement->packages->used, &involved->installed->package);
        if (involved->own.count)
            compare(involvement, involved->installed);
    }
}

static bool is_done_without(const struct involvement *involvement, const char *module)
{
    EACH (name, &involvement->target->imports.done_without)
        if (is_within_module(module, name))
            return true;
    return false;
}

/* Thousands of files can be lost. The facts keep one for each fault, and a few more. */
static void keep_changes(const struct involvement *involvement, const struct involved *involved)
{
    struct distribution *facts = involved->facts;
    facts->is_loaded = involved->own.count > 0;
    string_list explained = {0};
    size_t others[3] = {0};
    EACH (file, &involved->changes) {
        if (file->change == FILE_LOST && !file->fails_silently &&
            is_done_without(involvement, module_of(involvement, involved, file)))
            file->is_module = false; /* the import has a way round it */
        facts->lost_count += file->change == FILE_LOST;
        facts->cut_count += file->change == FILE_CUT_SHORT;
        size_t before = explained.count;
        EACH (name, &file->wanted_as)
            strings_add_once(involvement->arena, &explained, name);
        if (explained.count > before || file->is_target || file->winner ||
            others[file->is_module + file->fails_silently]++ < MOST_OTHER_CHANGES)
            list_add(involvement->arena, &facts->changes, file);
    }
    if (facts->changes.count || facts->misfits.count || facts->objects.count || facts->failed_imports.count)
        facts->conda = installed_by_conda(involvement->inventory, involved->installed, &(struct bytes){0});
    find_cut_copy(involvement, facts);
}

static const char *title_of(struct arena *arena, const char *module, const struct package *package)
{
    return str_eq(pep508_name(arena, module), package->name)
               ? str_format(arena, "%s %s", module, package->version)
               : str_format(arena, "%s %s (%s)", package->name, package->version, module);
}

void packages_collect(struct collector *collector, struct resolved_target *resolved, struct installed *own)
{
    struct arena *arena = collector->arena;
    struct target *target = &resolved->facts;
    if (!target->python || !target->python->version || !target->load->libc)
        return;
    struct involvement involvement = {.arena = arena,
                                      .host = collector->host,
                                      .collector = collector,
                                      .inventory = inventory_of(collector, target->python),
                                      .target = target,
                                      .packages = arena_alloc(arena, sizeof(struct packages))};
    if (!own && target->is_module)
        own = inventory_owner_of_module(involvement.inventory, target->label);
    if (own)
        add_own(&involvement, own);
    if (own && !target->framework)
        target->title = title_of(arena, target->label, &own->package);
    add_used(&involvement);
    EACH (involved, &involvement.all) {
        find_misfits(&involvement, involved);
        find_torch_misfits(&involvement, involved);
    }
    find_toolchain(&involvement);
    trace_load(&involvement);
    EACH (fault, &target->imports.faults)
        trace_import(&involvement, fault);
    trace_raise(&involvement, target->imports.raised);
    find_unbuilt(&involvement);
    EACH (involved, &involvement.all)
        if (involved->facts)
            keep_changes(&involvement, involved);
    target->packages = involvement.packages;
}
