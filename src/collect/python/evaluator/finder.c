/* Where an import leads, with sys.path and each __path__ as the code has left them. */
#include "collect/python/evaluator/evaluator.h"

bool finder_is_builtin(const struct evaluator *ev, const char *name)
{
    return strings_have(&ev->builtin_modules, name) || str_starts(name, "_frozen_importlib") ||
           str_has_word("sys __main__ builtins os.path", name);
}

/* Returns whether the list is known in full. */
static bool read_folders(struct evaluator *ev, struct value list, string_list *folders)
{
    struct container all = value_items(ev, list);
    bool is_known = !all.is_open;
    EACH (item, &all.items) {
        const char *folder = text_of_value(item);
        if (folder)
            list_add(ev->arena, folders, *folder ? folder : ev->host->cwd);
        is_known &= folder != NULL;
    }
    return is_known;
}

static struct value path_of(struct evaluator *ev, const struct py_module *parent)
{
    if (parent && parent->replacement.type == VALUE_MODULE)
        parent = parent->replacement.module;
    return parent ? scope_get(&parent->scope, name_for(ev, "__path__"))
                  : scope_get(&ev->sys->scope, name_for(ev, "path"));
}

bool finder_knows_path(struct evaluator *ev)
{
    struct container all = ev->sys ? value_items(ev, path_of(ev, NULL)) : (struct container){.is_open = false};
    EACH (item, &all.items)
        all.is_open |= !text_of_value(item);
    return !all.is_open;
}

void finder_start(struct evaluator *ev)
{
    struct python_sources *sources = ev->sources;
    if (sources->spots_host != ev->host || sources->spots_overlay != ev->host->overlay.count ||
        !str_eq(sources->spots_python, ev->python->program))
        sources->spots = (struct map){0};
    sources->spots_host = ev->host;
    sources->spots_overlay = ev->host->overlay.count;
    sources->spots_python = ev->python->program;
}

/* Most targets import the same modules. */
struct spot finder_locate_in(struct evaluator *ev, const string_list *folders, const char *name)
{
    struct arena *arena = ev->sources->names->arena;
    const char *key = str_format(ev->arena, "%s/%s", strings_join(ev->arena, folders, "\n"), name);
    struct spot *spot = map_get(&ev->sources->spots, key);
    if (!spot) {
        spot = arena_alloc(arena, sizeof *spot);
        *spot = python_locate(ev->host, ev->python, folders, name);
        spot->entry = NULL; /* it may lie in the evaluator's arena */
        map_put(arena, &ev->sources->spots, str_copy(arena, key, strlen(key)), spot);
    }
    return *spot;
}

struct spot finder_locate(struct evaluator *ev, const struct py_module *parent, const char *name)
{
    struct python python = *ev->python;
    string_list folders = {0};
    if (!*name || path_has_folder(ev, name) || strlen(name) > PYTHON_LONGEST_NAME)
        return (struct spot){.kind = SPOT_ABSENT};
    const char *redirect = parent && python.redirected.count
                               ? map_get(&python.redirected, str_format(ev->arena, "%s.%s", parent->name, name))
                               : NULL;
    if (redirect)
        list_add(ev->arena, &folders, redirect);
    if (!read_folders(ev, path_of(ev, parent), &folders))
        list_add_all(ev->arena, &folders, parent ? &parent->spot.folders : &python.path);
    python.path = folders;
    ev->steps += 4 * folders.count;
    struct spot spot = parent || !map_get(&python.mapped, name) ? finder_locate_in(ev, &folders, name)
                                                                : python_locate_top(ev->host, &python, name);
    spot.entry = NULL; /* it may lie in the evaluator's arena, and the rest does not */
    return spot;
}

/* What the finders that code has put on sys.meta_path say. */
static enum truth ask_finders(struct evaluator *ev, const struct py_module *parent, const char *name, const char **why)
{
    struct container finders = value_items(ev, scope_get(&ev->sys->scope, name_for(ev, "meta_path")));
    struct value values[] = {value_text(name), parent ? path_of(ev, parent) : NONE};
    enum truth found = TRUTH_NO;
    ev->fresh_at = ev->steps;
    EACH (finder, &finders.items) {
        if (finder.type == VALUE_OPAQUE || ev->raised) /* one of Python's own */
            continue;
        struct value method = attribute_find(ev, finder, name_for(ev, "find_spec"));
        method = method.type ? method : attribute_find(ev, finder, name_for(ev, "find_module"));
        enum truth truth = truth_not(value_is(call_with(ev, method, COUNT(values), values), NONE));
        found = found == TRUTH_YES || truth == TRUTH_NO ? found : truth;
    }
    *why = "an import hook may supply it";
    return found;
}

static enum truth supplies_submodule(struct evaluator *ev, const struct py_module *parent, const char *name,
                                     const char **why)
{
    const struct py_module *top = map_get(&ev->modules, parent->top);
    enum truth hooked = parent->spot.kind ? ask_finders(ev, parent, name, why) : TRUTH_NO;
    if (ev->raised || (hooked != TRUTH_NO && extension_of_variants(ev, parent, strrchr(name, '.') + 1)))
        return TRUTH_YES;
    struct value path = path_of(ev, parent);
    bool is_made =
        parent->makes_modules || parent->replacement.type || (path.type && !read_folders(ev, path, &(string_list){0}));
    /* If no folder could hold the module, trust package code that imports it to know that it is generated. Do not trust
     * a name that the user gave. */
    bool is_trusted = ev->frame->module && (parent->spot.kind != SPOT_SOURCE || !parent->spot.folders.count);
    if (hooked == TRUTH_YES || (is_trusted && (is_made || hooked == TRUTH_MAYBE)))
        return TRUTH_YES;
    if (!is_made && !(top && top->has_aliases))
        return hooked;
    *why = "the code of the module above it may supply it";
    return TRUTH_MAYBE;
}

enum truth finder_supplies(struct evaluator *ev, const struct py_module *parent, const char *name, const char **why)
{
    const struct py_module *top = parent ? map_get(&ev->modules, parent->top) : NULL;
    enum truth supplied = parent ? supplies_submodule(ev, parent, name, why) : ask_finders(ev, NULL, name, why);
    if (supplied != TRUTH_NO || (parent && (!top || top->spot.kind != SPOT_NAMESPACE)))
        return supplied;
    /* PyTorch adds a temporary folder, for modules that it writes itself. */
    bool is_for_framework = ev->path_opener && ev->path_opener->is_framework;
    if (is_for_framework && ev->frame->module && ev->frame->module->is_framework && *name == '_')
        return TRUTH_YES;
    if (!is_for_framework && !finder_knows_path(ev))
        *why = "code has changed that path";
    else if (ev->path_changer)
        *why = str_format(ev->arena, "%s runs code that may supply it", ev->path_changer);
    else if (!parent && !ev->builtin_modules.count)
        *why = "the interpreter's own modules cannot be read";
    else
        return TRUTH_NO;
    return TRUTH_MAYBE;
}

const char *finder_doubt(struct evaluator *ev, const char *name, const char *why)
{
    return str_format(ev->arena, "whether %s is found: no file on Python's path holds it, but %s", name, why);
}

/* Any code may extend sys.path, and so a namespace. Only a finder reaches into a package. */
const char *finder_hook_doubt(struct evaluator *ev, const struct py_module *parent, const char *name)
{
    const struct python *python = ev->python;
    const struct py_module *top = parent ? map_get(&ev->modules, parent->top) : NULL;
    const char *hook = !parent || (top && top->spot.kind == SPOT_NAMESPACE) ? python->import_hook
                       : python->finder_files.count                         ? python->finder_files.items[0]
                                                                            : NULL;
    const char *advice = python->was_asked || ev->host->root || parent ? "" : "; --ask-python asks the interpreter";
    return hook ? finder_doubt(ev, name, str_format(ev->arena, "%s runs code that may supply it%s", hook, advice))
                : NULL;
}

const char *finder_member_doubt(struct evaluator *ev, const struct py_module *module, const char *name)
{
    if (module->spot.kind == SPOT_NAMESPACE)
        return finder_hook_doubt(ev, module, name);
    EACH (file, &ev->python->finder_files)
        if (str_has(sources_text(ev->sources, ev->host, file), module->top))
            return finder_doubt(ev, name, str_format(ev->arena, "%s runs code that may supply it", file));
    return NULL;
}
