/* sys.modules, and what happens when a module is imported for the first time. */
#include "base/version.h"
#include "collect/frameworks/framework.h"
#include "collect/python/evaluator/evaluator.h"

struct value module_value(struct py_module *module)
{
    return module->replacement.type ? module->replacement : (struct value){.type = VALUE_MODULE, .module = module};
}

struct py_module *module_behind_alias(struct py_module *module)
{
    struct py_module *real = module->replacement.type == VALUE_MODULE ? module->replacement.module : NULL;
    return !module->spot.kind && real && real->spot.folders.count ? real : module;
}

struct py_module *module_new(struct evaluator *ev, const char *name, struct spot spot)
{
    struct arena *arena = ev->arena;
    const char *dot = strrchr(name, '.');
    struct py_module *module =
        NEW(arena, struct py_module, .name = name, .top = dot ? str_until(arena, name, ".") : name, .spot = spot);
    const struct py_module *top = map_get(&ev->modules, module->top);
    module->is_framework = top && top->is_framework;
    module->has_own_model = top && top->has_own_model;
    module->gets_patience = str_eq(module->top, ev->dl->patient_with);
    module->is_standard = spot.file && python_has_as_standard(arena, ev->python, spot.file);
    module->scope.is_open = spot.kind != SPOT_SOURCE && spot.kind != SPOT_NAMESPACE;
    module->makes_modules = module->scope.is_open && spot.kind != SPOT_ZIP;
    const char *package = spot.folders.count ? name : dot ? str_copy(arena, name, (size_t)(dot - name)) : "";
    models_set(ev, &module->scope, "__name__", value_text(name));
    models_set(ev, &module->scope, "__package__", value_text(package));
    models_set(ev, &module->scope, "__file__", spot.kind == SPOT_NAMESPACE ? NONE : value_text(spot.file));
    models_set(ev, &module->scope, "__spec__", spec_new(ev, name, spot));
    models_set(ev, &module->scope, "__doc__", UNKNOWN);
    models_set(ev, &module->scope, "__loader__", OPAQUE);
    if (spot.folders.count)
        models_set(ev, &module->scope, "__path__", container_of_texts(ev, VALUE_LIST, &spot.folders));
    return module;
}

/* Returns whether the file can be followed. */
static bool check_source(struct evaluator *ev, const struct py_module *module, const struct py_file *file)
{
    const char *path = module->spot.file;
    const char *version = ev->python->version;
    const char *why = NULL;
    if (!file)
        why = "it cannot be read as Python code";
    else if (file->error_line)
        why = str_format(ev->arena, "whyload cannot parse line %u", file->error_line);
    else if (file->python_2_line && version_at_least(version, "3"))
        why = str_format(ev->arena, "line %u looks like Python 2", file->python_2_line);
    else if (file->newest_minor && !version_at_least(version, str_format(ev->arena, "3.%u", file->newest_minor)))
        why = str_format(ev->arena, "line %u looks like Python 3.%u or later", file->newest_line, file->newest_minor);
    if (why)
        raise_unseen(ev, "SyntaxError", str_format(ev->arena, "what %s does: %s", path, why));
    return !why;
}

/* An error that nothing catches is recorded, and the rest is run if it can be, so that one pass finds every fault. */
static void run_statements(struct evaluator *ev, struct py_module *module)
{
    for (const struct py_node *statement = module->file->body; statement; statement = statement->next) {
        ev->fresh_at = ev->steps;
        execute(ev, statement);
        if (!ev->raised)
            continue;
        if (!exception_is_fatal(ev, ev->raised))
            return;
        struct exception *error = ev->raised;
        ev->raised = NULL;
        outcome_error(ev, error);
        module->scope.is_open = module->makes_modules = true;
        if (error->is_explicit)
            return;
    }
}

static void run_source(struct evaluator *ev, struct py_module *module, const char *path)
{
    struct py_file *file = sources_file(ev->sources, ev->host, path);
    if (!check_source(ev, module, file)) {
        module->scope.is_open = module->makes_modules = true;
        return;
    }
    struct frame *importer = ev->frame;
    struct frame frame = {.module = module, .scope = &module->scope, .closure = &module->scope};
    module->file = file;
    module->frame = ev->frame = &frame;
    run_statements(ev, module);
    module->frame = NULL;
    ev->frame = importer;
}

/* A framework has a model of its own, which knows what its Python code preloads. Returns whether it loads. */
static bool load_framework(struct evaluator *ev, struct py_module *module)
{
    struct dlopen_context dl = *ev->dl;
    read_installation *read = module->spot.folders.count ? framework_reader(module->name) : NULL;
    const struct installation *installation = read ? read(ev->host, ev->python, module->spot.folders.items[0]) : NULL;
    if (!installation) {
        const struct py_module *front =
            module->spot.folders.count ? map_get(&ev->frameworks, module->spot.folders.items[0]) : NULL;
        module->is_framework = front != NULL;
        module->has_own_model = front && front->has_own_model;
        return true;
    }
    map_put(ev->arena, &ev->frameworks, installation->facts.folder, module);
    module->is_framework = true;
    module->has_own_model = installation->load != NULL;
    if (!module->has_own_model)
        return true;
    struct load *load = process_facts(dl.process);
    const struct request *target = load->target;
    size_t first = load->requests.count;
    size_t first_unbound = load->unbound.count;
    ev->knows_mismatch |= installation->facts.mismatch != NULL;
    if (!str_eq(ev->dl->framework, module->name)) {
        dl.follows_known = false;
        installation->load(&dl, installation);
        load->target = target;
    }
    if (ev->has_failed || load_is_whole(load))
        return true;
    if (exception_is_fatal(ev, exception_new(ev, "ImportError", NULL, NULL))) {
        ev->has_failed = true;
        outcome_chain_from(ev, first);
        return false;
    }
    /* The importer may work without it. If it does not, these costs are restored when the failure is blamed. */
    struct failure *failure = failure_new(ev, FAILURE_LOAD, module->name);
    failure->is_present = true;
    failure->taken_back = native_take_back(ev, first, first_unbound);
    ev->raised = exception_new(ev, "ImportError", NULL, failure);
    return false;
}

static void run_body(struct evaluator *ev, struct py_module *module)
{
    const struct spot *spot = &module->spot;
    bool is_modelled = module->is_standard && models_cover(module->name);
    if (is_modelled || (module->top == module->name && !load_framework(ev, module))) {
        module->scope.is_open = module->makes_modules = true;
    } else if (spot->kind == SPOT_EXTENSION) {
        const char *source = extension_import(ev, module);
        if (source && !ev->raised)
            run_source(ev, module, source);
    } else if (spot->kind == SPOT_SOURCE) {
        extension_behind_wrapper(ev, module);
        if (!ev->raised)
            run_source(ev, module, spot->file);
    } else if (spot->kind == SPOT_BYTECODE && !module->is_standard) {
        raise_unseen(ev, "ImportError", str_format(ev->arena, "what %s does: it has no source", spot->file));
    }
    models_install(ev, module);
}

/* A module stays imported whichever branch its importer takes, so its own code is no part of any branch. */
void module_run(struct evaluator *ev, struct py_module *module)
{
    struct evaluator *outer = arena_copy(ev->arena, ev, sizeof *ev);
    struct guard guard = {.outer = ev->guard, .module = module, .is_unsure = ev->unsure_since != 0};
    module->imported_at = site_here(ev);
    module->state = MODULE_RUNNING;
    module->first_failure = ev->failures.count;
    module->may_raise = NULL;
    ev->guard = &guard;
    ev->importing = module;
    ev->generator = NULL;
    ev->handling = NULL;
    ev->trail_since = ev->unsure_since = ev->try_since = ev->calls = ev->guesses = 0;
    run_body(ev, module);
    if (!ev->path_opener && !finder_knows_path(ev))
        ev->path_opener = module;
    ev->guard = outer->guard;
    ev->importing = outer->importing;
    ev->handling = outer->handling;
    ev->generator = outer->generator;
    list_truncate(&ev->trail, outer->trail.count);
    ev->trail_since = outer->trail_since;
    ev->unsure_since = outer->unsure_since;
    ev->try_since = outer->try_since;
    ev->blind_steps = outer->blind_steps;
    ev->calls = outer->calls;
    ev->taint = outer->taint;
    ev->guesses = outer->guesses;
    ev->fresh_at = outer->fresh_at + (ev->steps - outer->steps);
    if (!guard.is_unsure)
        evaluator_note_effect(ev);
    module->state = ev->raised ? MODULE_FAILED : MODULE_DONE;
    module->raised = ev->raised;
    module->raised_in = ev->changes;
    if (!ev->raised && !(ev->importing && str_eq(ev->importing->top, module->top)))
        for (size_t i = module->first_failure; i < ev->failures.count; i++)
            ev->failures.items[i]->is_past = true;
}

static struct py_module *module_without_file(struct evaluator *ev, const char *name)
{
    struct py_module *module = module_new(ev, name, (struct spot){.kind = SPOT_ABSENT});
    module->state = MODULE_DONE;
    module->is_standard = finder_is_builtin(ev, name);
    models_install(ev, module);
    map_put(ev->arena, &ev->modules, name, module);
    return module;
}

/* A package's importer for vendored code, as in setuptools, imports the real module and enters it under this name. */
static void run_hook_loader(struct evaluator *ev, const char *name)
{
    struct value loader = ev->hook_loader;
    struct value method =
        loader.type == VALUE_INSTANCE ? attribute_find(ev, loader, name_for(ev, "load_module")) : UNSET;
    struct value wanted = value_text(name);
    if (method.type)
        call_with(ev, method, 1, &wanted);
}

static struct py_module *import_absent(struct evaluator *ev, const struct py_module *parent, const char *name,
                                       struct spot spot)
{
    const char *why = NULL;
    ev->hook_loader = UNSET;
    enum truth supplied = spot.kind ? TRUTH_NO : finder_supplies(ev, parent, name, &why);
    if (supplied == TRUTH_YES && !ev->raised && parent && parent->spot.folders.count)
        run_hook_loader(ev, name);
    if (ev->raised)
        return NULL;
    if (supplied == TRUTH_YES)
        return map_get(&ev->modules, name) ? map_get(&ev->modules, name) : module_without_file(ev, name);
    struct failure *failure = failure_new(ev, FAILURE_MODULE, name);
    if (supplied == TRUTH_MAYBE) /* it is taken as absent, which matters only if nothing catches that */
        failure->doubt = finder_doubt(ev, name, why);
    else if (!spot.kind)
        failure->doubt = finder_hook_doubt(ev, parent, name);
    failure->spot = spot;
    ev->raised = exception_new(ev, "ModuleNotFoundError", str_format(ev->arena, "No module named '%s'", name), failure);
    models_set(ev, &ev->raised->value.instance->scope, "name", value_text(name));
    return NULL;
}

bool module_is_optional(const struct py_module *module)
{
    while (module->parent)
        module = module->parent;
    return module->is_optional;
}

/* A package that was first imported in a `try` may be needed by now. */
static void note_use(struct evaluator *ev, struct py_module *module)
{
    while (module->parent)
        module = module->parent;
    if (module->is_optional && !module->is_standard && !(ev->importing && module_is_optional(ev->importing)))
        module->is_optional = !exception_is_fatal(ev, exception_new(ev, "ImportError", NULL, NULL));
}

static struct py_module *import_again(struct evaluator *ev, struct py_module *module)
{
    if (module->state == MODULE_FAILED) {
        ev->raised = module->raised;
        return NULL;
    }
    note_use(ev, module);
    if (module->may_raise && module->state == MODULE_DONE)
        raise_maybe(ev, module->may_raise);
    return module;
}

static struct py_module *import_child(struct evaluator *ev, struct py_module *parent, const char *name, bool must_exist)
{
    struct py_module *module = map_get(&ev->modules, name);
    if (module && (module->state != MODULE_FAILED || module->raised_in == ev->changes))
        return import_again(ev, module);
    if (finder_is_builtin(ev, name))
        return module_without_file(ev, name);
    if (evaluator_is_astray(ev) || (parent && parent->state == MODULE_NEW))
        return must_exist ? module_new(ev, name, (struct spot){.kind = SPOT_ABSENT}) : NULL;
    parent = parent ? module_behind_alias(parent) : NULL;
    const char *last = parent ? strrchr(name, '.') + 1 : name;
    struct spot spot = finder_locate(ev, parent, last);
    if (spot.kind < SPOT_NAMESPACE)
        return must_exist ? import_absent(ev, parent, name, spot) : NULL;
    module = module_new(ev, name, spot);
    module->parent = parent;
    map_put(ev->arena, &ev->modules, name, module);
    if (!parent && !module->is_standard) {
        strings_add_once(ev->dl->arena, &ev->result->reached, spot.folders.count ? spot.folders.items[0] : spot.file);
        list_add(ev->arena, &ev->packages, module);
    }
    module->is_optional = !parent && !exception_is_fatal(ev, exception_new(ev, "ImportError", NULL, NULL));
    module_run(ev, module);
    if (parent && !ev->raised)
        scope_force(ev, &parent->scope, name_for(ev, last), module_value(module));
    return ev->raised ? NULL : module;
}

/* Then importing it again does nothing. */
static bool is_settled(const struct py_module *module)
{
    for (; module && module->state != MODULE_FAILED && !module->may_raise; module = module->parent)
        if (module->top == module->name)
            return true;
    return false;
}

static struct py_module *import_with_parents(struct evaluator *ev, const char *name, bool must_exist)
{
    struct py_module *module = map_get(&ev->modules, name);
    const char *dot = strrchr(name, '.');
    /* setuptools supplies its copy of distutils as a submodule, and so is imported first. */
    if (!module && str_eq(name, "distutils") && map_get(&ev->python->mapped, name) &&
        !map_get(&ev->modules, "setuptools"))
        module_import_if_present(ev, "setuptools");
    if (module && module->state == MODULE_DONE && !module->spot.kind) /* put there by code, perhaps with no parent */
        return module;
    if (module && !ev->raised && is_settled(module))
        return import_again(ev, module);
    if (!evaluator_enter(ev))
        return NULL;
    struct py_module *parent =
        dot ? import_with_parents(ev, str_copy(ev->arena, name, (size_t)(dot - name)), true) : NULL;
    module = ev->raised ? NULL : import_child(ev, parent, name, must_exist);
    ev->depth--;
    return module;
}

struct py_module *module_import(struct evaluator *ev, const char *name)
{
    return import_with_parents(ev, name, true);
}

struct py_module *module_import_if_present(struct evaluator *ev, const char *name)
{
    return import_with_parents(ev, name, false);
}

void module_register(struct evaluator *ev, const char *name, struct value value)
{
    struct py_module *module = map_get(&ev->modules, name);
    if (!module || module->state == MODULE_FAILED) {
        module = module_new(ev, name, (struct spot){.kind = SPOT_ABSENT});
        module->state = MODULE_DONE;
        map_put(ev->arena, &ev->modules, name, module);
    }
    module->replacement = value.type == VALUE_MODULE && value.module == module ? UNSET : value;
}
