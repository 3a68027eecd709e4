/* Imports by a call: importlib, pkgutil, __import__ and sys.modules. */
#include "base/path.h"
#include "collect/python/evaluator/evaluator.h"
#include "host/folder.h"

static struct value import_unknown(struct evaluator *ev)
{
    if (ev->frame->module && !ev->frame->module->is_framework)
        raise_unseen(ev, "ImportError",
                     str_format(ev->arena, "which module %s imports", site_in_words(ev, site_here(ev))));
    return OPAQUE;
}

static const char *name_argument(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_of_value(argument(arguments, 0, "name"));
    size_t dots = name ? strspn(name, ".") : 0;
    return name ? absolute_name(ev, text_of_value(argument(arguments, 1, "package")), dots, name + dots) : NULL;
}

static struct value import_module(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = name_argument(ev, arguments);
    struct py_module *module = name ? module_import(ev, name) : NULL;
    return module ? module_value(module) : name ? UNKNOWN : import_unknown(ev);
}

static struct value import_builtin(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_of_value(argument(arguments, 0, "name"));
    struct value members = argument(arguments, 3, "fromlist");
    struct value level = argument(arguments, 4, "level");
    if (name && level.type && (!value_is_number(level) || level.integer > 0))
        name = value_is_number(level)
                   ? absolute_name(ev, package_of(ev, ev->frame->module), (size_t)level.integer, name)
                   : NULL;
    struct py_module *module = name ? module_import(ev, name) : NULL;
    if (!module)
        return name ? UNKNOWN : import_unknown(ev);
    struct container listed = value_items(ev, members);
    EACH (member, &listed.items)
        if (member.type == VALUE_TEXT && module->spot.folders.count &&
            !scope_get(&module->scope, name_for(ev, member.text)).type)
            module_import_if_present(ev, str_format(ev->arena, "%s.%s", name, member.text));
    enum truth has_members = members.type ? value_truth(members) : TRUTH_NO;
    module = has_members == TRUTH_NO ? map_get(&ev->modules, module->top) : module;
    return module && has_members != TRUTH_MAYBE ? module_value(module) : OPAQUE;
}

struct value spec_new(struct evaluator *ev, const char *name, struct spot spot)
{
    struct value spec = model_instance(ev, "ModuleSpec", value_text(name));
    spec.instance->handle = arena_copy(ev->arena, &spot, sizeof spot);
    return spec;
}

static struct value spec_attribute(struct evaluator *ev, const struct arguments *arguments)
{
    struct value spec = argument(arguments, 0, NULL);
    const char *name = text_argument(arguments, 1);
    if (!is_model_instance(spec, "ModuleSpec") || !text_of_value(spec.instance->inner))
        return UNKNOWN;
    const struct spot *spot = spec.instance->handle;
    if (str_eq(name, "name") || str_eq(name, "loader")) /* it serves as its own loader */
        return str_eq(name, "name") ? spec.instance->inner : spec;
    if (str_eq(name, "origin"))
        return spot->kind == SPOT_NAMESPACE ? NONE : value_text(spot->file);
    if (str_eq(name, "parent"))
        return value_text(absolute_name(ev, spec.instance->inner.text, spot->folders.count ? 1 : 2, ""));
    if (!str_eq(name, "submodule_search_locations"))
        return UNKNOWN;
    return spot->folders.count ? container_of_texts(ev, VALUE_LIST, &spot->folders) : NONE;
}

static struct value find_spec(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = name_argument(ev, arguments);
    const char *dot = name ? strrchr(name, '.') : NULL;
    const struct py_module *parent = dot ? module_import(ev, str_copy(ev->arena, name, (size_t)(dot - name))) : NULL;
    if (!name || ev->raised)
        return UNKNOWN;
    struct spot spot = finder_locate(ev, parent, dot ? dot + 1 : name);
    if (spot.kind >= SPOT_NAMESPACE || finder_is_builtin(ev, name))
        return spec_new(ev, name, spot);
    if (map_get(&ev->modules, name) || finder_supplies(ev, parent, name, &(const char *){NULL}) != TRUTH_NO)
        return UNKNOWN;
    struct py_module *asker = ev->importing ? map_get(&ev->modules, ev->importing->top) : NULL;
    const char *doubt = finder_hook_doubt(ev, parent, name);
    if (asker && doubt)
        asker->probe_doubt = doubt;
    return NONE;
}

static struct value spec_of_kind(struct evaluator *ev, const struct arguments *arguments, bool is_extension)
{
    const char *name = text_of_value(argument(arguments, 0, "name"));
    const char *path = text_of_value(argument(arguments, 1, "location"));
    if (!path)
        return spec_new(ev, name, (struct spot){.kind = SPOT_ABSENT});
    struct spot spot = {.kind = is_extension || str_ends(path, on_windows(ev) ? ".pyd" : ".so") ? SPOT_EXTENSION
                                                                                                : SPOT_SOURCE,
                        .file = str_copy(ev->dl->arena, path, strlen(path))};
    if (str_eq(path_name(path), "__init__.py"))
        list_add(ev->arena, &spot.folders, path_folder(ev->arena, path));
    return spec_new(ev, name ? name : "", spot);
}

static struct value spec_of_file(struct evaluator *ev, const struct arguments *arguments)
{
    return spec_of_kind(ev, arguments, false);
}

static struct value spec_of_extension(struct evaluator *ev, const struct arguments *arguments)
{
    return spec_of_kind(ev, arguments, true);
}

/* ModuleSpec(name, loader). A loader of one file is a spec here already. */
static struct value spec_of_loader(struct evaluator *ev, const struct arguments *arguments)
{
    struct value loader = argument(arguments, 1, "loader");
    if (is_model_instance(loader, "ModuleSpec"))
        return loader;
    ev->hook_loader = loader;
    blind_step(ev);
    return OPAQUE;
}

static struct value module_of_spec(struct evaluator *ev, const struct arguments *arguments)
{
    struct value spec = argument(arguments, 0, NULL);
    const struct spot *spot = is_model_instance(spec, "ModuleSpec") ? spec.instance->handle : NULL;
    if (!spot || !spot->file || spec.instance->inner.type != VALUE_TEXT)
        return import_unknown(ev);
    struct py_module *module = module_new(ev, spec.instance->inner.text, *spot);
    if (spot->kind == SPOT_EXTENSION)
        module_run(ev, module);
    else /* a lazy loader may never run it */
        module->scope.is_open = true;
    /* An extension that starts in one phase enters itself, even in the place of the module that loads it. */
    if (spot->kind == SPOT_EXTENSION && !ev->raised && ev->importing && str_eq(ev->importing->name, module->name))
        module_register(ev, module->name, module_value(module));
    return module_value(module);
}

static struct value run_module(struct evaluator *ev, const struct arguments *arguments)
{
    struct value module = argument(arguments, 1, NULL);
    if (module.type == VALUE_MODULE && module.module->state == MODULE_NEW)
        module_run(ev, module.module);
    return NONE;
}

static struct value load_module(struct evaluator *ev, const struct arguments *arguments)
{
    struct value values[] = {NONE, module_of_spec(ev, arguments)};
    run_module(ev, &(struct arguments){.plain = {.items = values, .count = 2}});
    return values[1];
}

static struct value load_file(struct evaluator *ev, const struct arguments *arguments)
{
    struct value spec = spec_of_file(ev, arguments);
    return load_module(ev, &(struct arguments){.plain = {.items = &spec, .count = 1}});
}

static struct value file_finder(struct evaluator *ev, const struct arguments *arguments)
{
    return model_instance(ev, "FileFinder", argument(arguments, 0, NULL));
}

static struct value find_in_folder(struct evaluator *ev, const struct arguments *arguments)
{
    struct value finder = argument(arguments, 0, NULL);
    const char *folder = finder.type == VALUE_INSTANCE ? text_of_value(finder.instance->inner) : NULL;
    const char *name = text_argument(arguments, 1);
    if (!folder || !name || !*name)
        return UNKNOWN;
    struct spot spot = python_locate(ev->host, ev->python, &(string_list){.items = &folder, .count = 1},
                                     strchr(name, '.') ? strrchr(name, '.') + 1 : name);
    if (spot.kind >= SPOT_NAMESPACE)
        return spec_new(ev, name, spot);
    failure_new(ev, FAILURE_LOAD,
                path_join(ev->arena, folder, str_format(ev->arena, "%s.%s", name, on_windows(ev) ? "pyd" : "so")));
    return NONE;
}

static struct value package_files(struct evaluator *ev, const struct arguments *arguments)
{
    struct value package = argument(arguments, 0, "package");
    const struct py_module *module = package.type == VALUE_TEXT     ? module_import(ev, package.text)
                                     : package.type == VALUE_MODULE ? package.module
                                                                    : NULL;
    if (!module || !module->spot.file)
        return UNKNOWN;
    return value_path(ev, module->spot.folders.count ? module->spot.folders.items[0]
                                                     : path_folder(ev->arena, module->spot.file));
}

static struct value package_file(struct evaluator *ev, const struct arguments *arguments)
{
    return operate(ev, PY_SLASH, package_files(ev, arguments), argument(arguments, 1, "resource"));
}

static struct value resource_name(struct evaluator *ev, const struct arguments *arguments)
{
    return value_text(text_of_value(package_file(ev, arguments)));
}

static struct value extend_path(struct evaluator *ev, const struct arguments *arguments)
{
    struct value path = container_copy(ev, VALUE_LIST, argument(arguments, 0, NULL));
    const char *name = text_argument(arguments, 1);
    string_list parts = str_words(ev->arena, name, ".");
    EACH (entry, &ev->python->path) {
        const char *folder = path_join(ev->arena, entry, strings_join(ev->arena, &parts, "/"));
        if (name && host_is_folder(ev->host, folder))
            container_add(ev, path, value_text(folder));
    }
    return path;
}

static struct value list_modules(struct evaluator *ev, const struct arguments *arguments)
{
    struct container folders = value_items(ev, argument(arguments, 0, "path"));
    const char *prefix = argument(arguments, 1, "prefix").type ? text_of_value(argument(arguments, 1, "prefix")) : "";
    if (folders.is_open || folders.items.count != 1 || !text_of_value(folders.items.items[0]) || !prefix)
        return UNKNOWN;
    const char *folder = folders.items.items[0].text;
    const char *last = "__init__";
    struct value found = container_new(ev, VALUE_LIST);
    EACH (file, &host_list(ev->host, folder)->names) {
        const char *name = str_until(ev->arena, file, ".");
        struct spot spot =
            python_locate(ev->host, ev->python, &(string_list){.items = &folder, .count = 1}, *name ? name : last);
        ev->steps += 20;
        if (spot.kind < SPOT_SOURCE || !*name || str_eq(name, last) || str_eq(name, "__init__"))
            continue;
        struct value triple = container_pair(ev, model_instance(ev, "FileFinder", value_text(folder)),
                                             value_text(str_format(ev->arena, "%s%s", prefix, last = name)));
        container_add(ev, triple, value_bool(spot.folders.count > 0));
        struct value info = model_instance(ev, "ModuleInfo", triple);
        models_set(ev, &info.instance->scope, "name", triple.container->items.items[1]);
        models_set(ev, &info.instance->scope, "ispkg", triple.container->items.items[2]);
        container_add(ev, found, info);
    }
    return found;
}

/* The standard library's own imports are not all followed, so one of its modules may be there unseen. */
static struct value imported_module(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_argument(arguments, 1);
    struct py_module *module = name ? map_get(&ev->modules, name) : NULL;
    if (module && module->state != MODULE_FAILED)
        return module_value(module);
    const char *top = name ? str_until(ev->arena, name, ".") : NULL;
    if (!top || finder_is_builtin(ev, top) || map_get(&ev->modules, top))
        return UNKNOWN;
    struct spot spot = finder_locate(ev, NULL, top);
    return !spot.kind || spot_is_in_site(spot) ? UNSET : UNKNOWN;
}

static struct value modules_get(struct evaluator *ev, const struct arguments *arguments)
{
    struct value module = imported_module(ev, arguments);
    return module.type ? module : arguments->plain.count > 2 ? argument(arguments, 2, NULL) : NONE;
}

static struct value modules_item(struct evaluator *ev, const struct arguments *arguments)
{
    struct value module = imported_module(ev, arguments);
    if (module.type == VALUE_UNKNOWN && ev->importing) /* it may be the caller's, and get more names */
        ev->importing->scope.is_open = true;
    return module.type ? module : raise_if_expected(ev, "KeyError");
}

static struct value modules_has(struct evaluator *ev, const struct arguments *arguments)
{
    struct value module = imported_module(ev, arguments);
    return module.type == VALUE_UNKNOWN ? UNKNOWN : value_bool(module.type != VALUE_UNSET);
}

static struct value modules_change(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    struct py_module *package = ev->importing ? map_get(&ev->modules, ev->importing->top) : NULL;
    if (package && package->spot.file)
        ev->importing->makes_modules = true;
    else if (ev->importing)
        ev->path_changer = ev->importing->spot.file;
    if (package && ev->frame->module && ev->frame->module != package) /* a helper may serve the whole package */
        package->has_aliases = true;
    return UNKNOWN;
}

static struct value modules_set(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_argument(arguments, 1);
    struct value value = argument(arguments, 2, NULL);
    /* What an extension made, and Python code enters, lies below that extension. */
    if (!name)
        return ev->frame->module && ev->frame->module->has_native_code && value.type == VALUE_UNKNOWN
                   ? value
                   : modules_change(ev, arguments);
    module_register(ev, name, value.type > VALUE_NONE ? value : UNKNOWN);
    return value;
}

static struct value modules_set_default(struct evaluator *ev, const struct arguments *arguments)
{
    struct value module = imported_module(ev, arguments);
    return module.type > VALUE_UNKNOWN ? module : modules_set(ev, arguments);
}

static struct value add_site(struct evaluator *ev, const struct arguments *arguments)
{
    struct value folder = value_text(text_argument(arguments, 0));
    call_method(ev, scope_get(&ev->sys->scope, name_for(ev, "path")), "append", 1, &folder);
    ev->path_changer = ev->frame->module->spot.file; /* by its .pth files */
    return NONE;
}

const struct model importlib_models[] = {
    {.owner = "importlib", .name = "import_module", .call = import_module},
    {.owner = "builtins", .name = "__import__", .call = import_builtin},
    {.owner = "importlib.util", .name = "find_spec", .call = find_spec},
    {.owner = "pkgutil", .name = "find_loader", .call = find_spec},
    {.owner = "importlib.util", .name = "spec_from_file_location", .call = spec_of_file},
    {.owner = "importlib.util", .name = "spec_from_loader", .call = spec_of_loader},
    {.owner = "importlib.util", .name = "module_from_spec", .call = module_of_spec},
    {.owner = "importlib.machinery", .name = "ExtensionFileLoader", .call = spec_of_extension},
    {.owner = "importlib.machinery", .name = "ModuleSpec", .call = spec_of_loader},
    {.owner = "importlib.machinery", .name = "SourceFileLoader", .call = spec_of_file},
    {.owner = ".ModuleSpec", .name = "__getattr__", .call = spec_attribute},
    {.owner = ".ModuleSpec", .name = "exec_module", .call = run_module},
    {.owner = ".ModuleSpec", .name = "load_module", .call = load_module},
    {.owner = "imp", .name = "load_dynamic", .call = load_file},
    {.owner = "imp", .name = "load_source", .call = load_file},
    {.owner = "importlib.machinery", .name = "FileFinder", .call = file_finder},
    {.owner = ".FileFinder", .name = "find_spec", .call = find_in_folder},
    {.owner = "importlib.resources", .name = "files", .call = package_files},
    {.owner = "importlib.resources", .name = "path", .call = package_file},
    {.owner = "importlib.resources", .name = "as_file", .call = model_first_argument},
    {.owner = "pkg_resources", .name = "resource_filename", .call = resource_name},
    {.owner = "pkgutil", .name = "extend_path", .call = extend_path},
    {.owner = "pkgutil", .name = "iter_modules", .call = list_modules},
    {.owner = ".modules", .name = "get", .call = modules_get},
    {.owner = ".modules", .name = "__getitem__", .call = modules_item},
    {.owner = ".modules", .name = "__contains__", .call = modules_has},
    {.owner = ".modules", .name = "__setitem__", .call = modules_set},
    {.owner = ".modules", .name = "setdefault", .call = modules_set_default},
    {.owner = ".modules", .name = "update", .call = modules_change},
    {.owner = "site", .name = "addsitedir", .call = add_site},
    {.owner = NULL}};
