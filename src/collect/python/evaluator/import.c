#include "collect/python/evaluator/import.h"

#include "collect/python/evaluator/evaluator.h"
#include "collect/python/interpreter.h"

static const char *found_in_words(const struct dlopen_context *dl, const struct py_module *module)
{
    if (module->spot.kind == SPOT_NAMESPACE)
        return str_format(dl->arena, "only the folder %s, with no __init__.py, which imports as an empty namespace",
                          module->spot.file);
    if (module->spot.file)
        return module->spot.file;
    return module->is_standard ? "it built into the interpreter" : "a module that code makes, with no file of its own";
}

static void import_target(struct evaluator *ev)
{
    if (ev->script)
        module_run(ev, module_new(ev, "__main__", (struct spot){.kind = SPOT_SOURCE, .file = ev->script}));
    string_list names = str_words(ev->arena, ev->target, ",");
    EACH (name, &names)
        if (!ev->raised)
            module_import(ev, name);
    const struct exception *raised = ev->gave_up ? NULL : ev->raised;
    ev->raised = NULL;
    if (raised)
        outcome_error(ev, raised);
    const struct py_module *module = names.count ? map_get(&ev->modules, list_last(&names)) : NULL;
    if (module)
        ev->result->found = found_in_words(ev->dl, module);
}

struct imports python_import(struct dlopen_context *dl, const char *module, const char *script)
{
    struct imports result = {.found = NULL};
    struct python_sources *sources = sources_of(dl->catalog);
    struct frame outermost = {.module = NULL};
    struct evaluator ev = {.arena = sources->scratch,
                           .dl = dl,
                           .host = dl->host,
                           .python = dl->python,
                           .sources = sources,
                           .result = &result,
                           .target = module,
                           .script = script,
                           .builtin_modules = dl->python->builtins,
                           .dlopen_flags = value_integer(dl->python->windows_tag ? dlopen_import_flags(dl) : MODE_NOW),
                           .frame = &outermost};
    if (!ev.builtin_modules.count)
        ev.builtin_modules = python_builtins(dl->catalog, process_facts(dl->process));
    finder_start(&ev);
    ev.builtins = module_import(&ev, "builtins");
    ev.sys = module_import(&ev, "sys");
    import_target(&ev);
    if (!ev.has_failed && !ev.gave_up) {
        late_loads_open(&ev);
        outcome_warnings(&ev);
    }
    dl->doubted = ev.gave_up ? NULL : dl->doubted;
    arena_clear(ev.arena);
    return result;
}
