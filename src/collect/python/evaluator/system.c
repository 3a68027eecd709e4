/* What sys, os, platform and sysconfig say of CPython on Linux and on Windows. */
#include "base/path.h"
#include "collect/python/evaluator/evaluator.h"
#include "collect/python/interpreter.h"
#include "collect/python/site.h"
#include "host/command.h"

#include <stdlib.h>

static const char *machine_of(const struct evaluator *ev)
{
    return python_machine_name(process_facts(ev->dl->process)->machine, on_windows(ev));
}

static bool is_32_bit(const struct evaluator *ev)
{
    return str_eq(ev->python->windows_tag, "win32");
}

static int64_t minor_of(const struct evaluator *ev)
{
    const char *dot = strchr(ev->python->version, '.');
    return dot ? strtol(dot + 1, NULL, 10) % 256 : 0;
}

static const char *abi_of(struct evaluator *ev)
{
    if (!machine_of(ev) || ev->python->version[0] != '3' || on_windows(ev))
        return NULL;
    return str_format(ev->arena, "cpython-3%d%s-%s-linux-%s", (int)minor_of(ev),
                      ev->python->is_free_threaded ? "t"
                      : minor_of(ev) < 8           ? "m"
                                                   : "",
                      machine_of(ev), str_eq(process_facts(ev->dl->process)->libc, "musl") ? "musl" : "gnu");
}

static struct value extension_suffix(struct evaluator *ev)
{
    if (on_windows(ev))
        return value_text(python_own_suffix(ev->arena, ev->python));
    return value_text(abi_of(ev) ? str_format(ev->arena, ".%s.so", abi_of(ev)) : NULL);
}

static struct value system_name(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return value_text(on_windows(ev) ? "Windows" : "Linux");
}

static struct value implementation(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    (void)arguments;
    return value_text("CPython");
}

static struct value machine(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return value_text(machine_of(ev));
}

static struct value architecture(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return container_pair(ev,
                          value_text(machine_of(ev)  ? "64bit"
                                     : is_32_bit(ev) ? "32bit"
                                                     : NULL),
                          value_text(on_windows(ev) ? "WindowsPE" : NULL));
}

static struct value c_library(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    const struct load *load = process_facts(ev->dl->process);
    return str_eq(load->libc, "glibc") ? container_pair(ev, value_text("glibc"), value_text(load->libc_version))
                                       : UNKNOWN;
}

static struct value unix_name(struct evaluator *ev, const struct arguments *arguments)
{
    struct value name = model_instance(ev, "uname", UNSET);
    models_set(ev, &name.instance->scope, "system", system_name(ev, arguments));
    models_set(ev, &name.instance->scope, "sysname", system_name(ev, arguments));
    models_set(ev, &name.instance->scope, "machine", machine(ev, arguments));
    return name;
}

static struct value unix_name_item(struct evaluator *ev, const struct arguments *arguments)
{
    struct value place = argument(arguments, 1, NULL);
    if (!value_is_number(place))
        return UNKNOWN;
    return place.integer == 0 ? system_name(ev, arguments) : place.integer == 4 ? machine(ev, arguments) : UNKNOWN;
}

static struct value configuration(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_argument(arguments, 0);
    if (str_eq(name, "Py_GIL_DISABLED"))
        return ev->python->is_free_threaded ? value_integer(1) : minor_of(ev) >= 13 ? value_integer(0) : NONE;
    if (str_eq(name, "EXT_SUFFIX"))
        return extension_suffix(ev);
    if (on_windows(ev))
        return value_text(str_eq(name, "userbase") ? python_user_base(ev->host) : NULL);
    return value_text(str_eq(name, "SHLIB_SUFFIX") ? ".so" : str_eq(name, "SOABI") ? abi_of(ev) : NULL);
}

/* Only a venv's layout is certain. */
static const char *own_site(struct evaluator *ev)
{
    if (on_windows(ev))
        return path_join(ev->arena, ev->python->prefix, "Lib/site-packages");
    const char *site =
        str_format(ev->arena, "%s/lib/%s/site-packages", ev->python->prefix, path_name(ev->python->standard_library));
    return strings_have(&ev->python->path, site) ? site : NULL;
}

static struct value install_paths(struct evaluator *ev, const struct arguments *arguments)
{
    struct value paths = container_copy(ev, VALUE_DICT, UNKNOWN);
    const char *site = arguments->plain.count || arguments->named.count ? NULL : own_site(ev);
    container_put(ev, paths, value_text("purelib"), value_text(site));
    container_put(ev, paths, value_text("platlib"), value_text(site));
    container_put(ev, paths, value_text("data"), value_text(site ? ev->python->prefix : NULL));
    if (site && on_windows(ev))
        container_put(ev, paths, value_text("scripts"),
                      value_text(path_join(ev->arena, ev->python->prefix, "Scripts")));
    return paths;
}

static struct value install_path(struct evaluator *ev, const struct arguments *arguments)
{
    if (arguments->plain.count != 1 || arguments->named.count)
        return UNKNOWN;
    return subscript_get(ev, install_paths(ev, &(struct arguments){0}), argument(arguments, 0, NULL));
}

static struct value site_folders(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    struct value folders = container_new(ev, VALUE_LIST);
    const char *user = on_windows(ev) ? python_user_site(ev->host, ev->python) : NULL;
    if (on_windows(ev))
        container_add(ev, folders, value_text(ev->python->prefix));
    EACH (folder, &ev->python->path)
        if (str_ends(folder, "-packages") && !str_has(folder, "/.local/lib/") && !path_equal(folder, user))
            container_add(ev, folders, value_text(folder));
    return folders.container->items.count ? folders : UNKNOWN;
}

static struct value dlopen_flags(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return ev->dlopen_flags;
}

static struct value set_dlopen_flags(struct evaluator *ev, const struct arguments *arguments)
{
    ev->dlopen_flags = argument(arguments, 0, NULL);
    ev->changes++;
    return NONE;
}

static struct value platform_tag(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    string_list parts = str_words(ev->arena, ev->python->windows_tag, "_");
    if (parts.count)
        return value_text(strings_join(ev->arena, &parts, "-"));
    return value_text(machine_of(ev) ? str_format(ev->arena, "linux-%s", machine_of(ev)) : NULL);
}

static struct value size_of(struct evaluator *ev, const struct arguments *arguments)
{
    bool is_known = str_eq(text_argument(arguments, 0), "P") && (machine_of(ev) || is_32_bit(ev));
    return is_known ? value_integer(is_32_bit(ev) ? 4 : 8) : UNKNOWN;
}

static struct value which(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = arguments->plain.count == 1 && !arguments->named.count ? text_argument(arguments, 0) : NULL;
    const char *path = name ? host_which(ev->host, name) : NULL;
    ev->steps += 100;
    return name && !path ? NONE : value_text(path);
}

static struct value leave(struct evaluator *ev, const struct arguments *arguments)
{
    raise_value(ev, exception_new(ev, "SystemExit", text_argument(arguments, 0), NULL)->value);
    return NONE;
}

const char *known_start_of(struct value value)
{
    return is_model_instance(value, "sys.version") ? value.instance->handle : NULL;
}

static struct value version_character(struct evaluator *ev, const struct arguments *arguments)
{
    const char *start = known_start_of(argument(arguments, 0, NULL));
    struct value place = argument(arguments, 1, NULL);
    bool is_known = start && value_is_number(place) && (uint64_t)place.integer < strlen(start);
    return is_known ? value_text(str_copy(ev->arena, start + place.integer, 1)) : UNKNOWN;
}

static struct value version_starts_with(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    const char *start = known_start_of(argument(arguments, 0, NULL));
    const char *text = arguments->plain.count == 2 ? text_argument(arguments, 1) : NULL;
    return start && text && !str_starts(text, start) ? value_bool(str_starts(start, text)) : UNKNOWN;
}

static void set_absent(struct evaluator *ev, struct scope *scope, const char *names)
{
    string_list words = str_words(ev->arena, names, " ");
    EACH (name, &words)
        models_set(ev, scope, name, (struct value){.type = VALUE_ABSENT});
}

static void install_sys(struct evaluator *ev, struct scope *scope)
{
    const struct python *python = ev->python;
    int64_t major = python->version[0] == '2' ? 2 : 3;
    struct value version = container_pair(ev, value_integer(major), value_integer(minor_of(ev)));
    for (int rest = 0; rest < 3; rest++)
        container_add(ev, version, UNKNOWN);
    struct value kind = model_instance(ev, "implementation", UNSET);
    models_set(ev, &kind.instance->scope, "name", value_text("cpython"));
    struct value finders = container_new(ev, VALUE_LIST);
    container_add(ev, finders, OPAQUE);
    struct value words = model_instance(ev, "sys.version", UNSET);
    words.instance->handle = str_format(ev->arena, "%d.%d.", (int)major, (int)minor_of(ev));
    models_set(ev, scope, "version", words);
    models_set(ev, scope, "version_info", version);
    models_set(ev, scope, "hexversion",
               value_integer(major << 24 | minor_of(ev) << 16 | 0xfff0)); /* its latest patch */
    models_set(ev, scope, "implementation", kind);
    models_set(ev, scope, "platform", value_text(on_windows(ev) ? "win32" : major == 2 ? "linux2" : "linux"));
    models_set(ev, scope, "byteorder", value_text("little"));
    models_set(ev, scope, "maxsize",
               machine_of(ev)  ? value_integer(INT64_MAX)
               : is_32_bit(ev) ? value_integer(INT32_MAX)
                               : UNKNOWN);
    models_set(ev, scope, "prefix", value_text(python->prefix));
    models_set(ev, scope, "exec_prefix", value_text(python->prefix));
    models_set(ev, scope, "base_prefix", value_text(python_base_prefix(ev->arena, python)));
    models_set(ev, scope, "base_exec_prefix", value_text(python_base_prefix(ev->arena, python)));
    models_set(ev, scope, "executable", value_text(path_join(ev->arena, ev->host->cwd, python->program)));
    models_set(ev, scope, "path", container_of_texts(ev, VALUE_LIST, &python->path));
    models_set(ev, scope, "argv",
               ev->target
                   ? container_of_texts(ev, VALUE_LIST, &(string_list){.items = &(const char *){"-c"}, .count = 1})
                   : UNKNOWN);
    models_set(ev, scope, "meta_path", finders);
    models_set(ev, scope, "modules", model_instance(ev, "modules", UNSET));
    models_set(ev, scope, "builtin_module_names",
               ev->builtin_modules.count ? container_of_texts(ev, VALUE_TUPLE, &ev->builtin_modules) : UNKNOWN);
    set_absent(ev, scope,
               "frozen _MEIPASS pypy_version_info pypy_translation_info gettotalrefcount "
               "getandroidapilevel real_prefix ps1 _emscripten_info oxidized");
    set_absent(ev, scope, on_windows(ev) ? "getdlopenflags setdlopenflags" : "getwindowsversion winver");
}

static void install_separators(struct evaluator *ev, struct scope *scope)
{
    const char *const texts[][2] = {{"sep", on_windows(ev) ? "\\" : "/"},
                                    {"pathsep", ev->host->os->list_separator},
                                    {"curdir", "."},
                                    {"pardir", ".."},
                                    {"extsep", "."}};
    for (size_t i = 0; i < COUNT(texts); i++)
        models_set(ev, scope, texts[i][0], value_text(texts[i][1]));
}

static void install_modes(struct evaluator *ev, struct scope *scope)
{
    models_set(ev, scope, "RTLD_GLOBAL", value_integer(on_windows(ev) ? 0 : MODE_GLOBAL));
    models_set(ev, scope, "RTLD_LOCAL", value_integer(0));
}

static void install_os(struct evaluator *ev, struct scope *scope)
{
    struct py_module *path = module_import(ev, "os.path");
    install_separators(ev, scope);
    models_set(ev, scope, "name", value_text(on_windows(ev) ? "nt" : "posix"));
    models_set(ev, scope, "path", path ? module_value(path) : UNKNOWN);
    models_set(ev, scope, "environ", model_instance(ev, "environ", UNSET));
    if (!on_windows(ev) || minor_of(ev) < 8)
        set_absent(ev, scope, "add_dll_directory");
    if (on_windows(ev)) {
        set_absent(ev, scope,
                   "fork uname getuid geteuid getgid register_at_fork sched_getaffinity sysconf confstr RTLD_GLOBAL "
                   "RTLD_LOCAL RTLD_LAZY RTLD_NOW");
        return;
    }
    install_modes(ev, scope);
    models_set(ev, scope, "RTLD_LAZY", value_integer(MODE_LAZY));
    models_set(ev, scope, "RTLD_NOW", value_integer(MODE_NOW));
    models_set(ev, scope, "fork", OPAQUE);
    set_absent(ev, scope, "startfile O_BINARY");
}

void models_install_constants(struct evaluator *ev, struct py_module *module)
{
    struct scope *scope = &module->scope;
    if (str_eq(module->name, "sys")) {
        install_sys(ev, scope);
    } else if (str_eq(module->name, "os")) {
        install_os(ev, scope);
    } else if (str_eq(module->name, "os.path") || str_eq(module->name, on_windows(ev) ? "ntpath" : "posixpath")) {
        install_separators(ev, scope);
    } else if (str_eq(module->name, "ctypes")) {
        install_modes(ev, scope);
        models_set(ev, scope, "DEFAULT_MODE", value_integer(0));
        if (!on_windows(ev))
            set_absent(ev, scope, "windll WinDLL oledll OleDLL WINFUNCTYPE WinError get_last_error GetLastError");
    } else if (str_eq(module->name, "importlib.machinery")) {
        struct value suffixes =
            container_pair(ev, extension_suffix(ev), value_text(on_windows(ev) ? ".pyd" : ".abi3.so"));
        if (!on_windows(ev))
            container_add(ev, suffixes, value_text(".so"));
        models_set(ev, scope, "EXTENSION_SUFFIXES", container_copy(ev, VALUE_LIST, suffixes));
    } else if (str_eq(module->name, "importlib") && ev->python->version[0] == '3') {
        /* Code counts on some other module to have imported these. */
        module_import_if_present(ev, "importlib.machinery");
        module_import_if_present(ev, "importlib.util");
        module_import_if_present(ev, "importlib.metadata");
        module_import_if_present(ev, "importlib.resources");
    }
}

const struct model system_models[] = {{.owner = "platform", .name = "system", .call = system_name},
                                      {.owner = "platform", .name = "python_implementation", .call = implementation},
                                      {.owner = "platform", .name = "machine", .call = machine},
                                      {.owner = "platform", .name = "architecture", .call = architecture},
                                      {.owner = "platform", .name = "libc_ver", .call = c_library},
                                      {.owner = "platform", .name = "uname", .call = unix_name},
                                      {.owner = "os", .name = "uname", .call = unix_name},
                                      {.owner = ".uname", .name = "__getitem__", .call = unix_name_item},
                                      {.owner = "sysconfig", .name = "get_config_var", .call = configuration},
                                      {.owner = "sysconfig", .name = "get_platform", .call = platform_tag},
                                      {.owner = "sysconfig", .name = "get_paths", .call = install_paths},
                                      {.owner = "sysconfig", .name = "get_path", .call = install_path},
                                      {.owner = "site", .name = "getsitepackages", .call = site_folders},
                                      {.owner = "sys", .name = "getdlopenflags", .call = dlopen_flags},
                                      {.owner = "sys", .name = "setdlopenflags", .call = set_dlopen_flags},
                                      {.owner = "struct", .name = "calcsize", .call = size_of},
                                      {.owner = "shutil", .name = "which", .call = which},
                                      {.owner = ".sys.version", .name = "__getitem__", .call = version_character},
                                      {.owner = ".sys.version", .name = "startswith", .call = version_starts_with},
                                      {.owner = "sys", .name = "exit", .call = leave},
                                      {.owner = NULL}};
