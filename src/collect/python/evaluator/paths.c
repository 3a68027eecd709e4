/* os.path, pathlib and glob, on the files of the host. */
#include "base/letter_case.h"
#include "base/path.h"
#include "collect/python/evaluator/evaluator.h"
#include "host/folder.h"

enum { STEPS_A_LOOK = 20, STEPS_A_PATTERN = 500 };

const char *path_slashes(const struct evaluator *ev)
{
    return on_windows(ev) ? "\\/" : "/";
}

bool path_has_folder(const struct evaluator *ev, const char *path)
{
    return strpbrk(path, path_slashes(ev)) != NULL;
}

static bool is_slash(const struct evaluator *ev, char character)
{
    return character == '/' || (character == '\\' && on_windows(ev));
}

/* Of "C:" or "\\server\share", on Windows. */
static size_t drive_length(struct evaluator *ev, const char *path)
{
    if (!on_windows(ev) || !*path)
        return 0;
    return path[1] == ':' ? 2 : path_is_windows(path) ? strlen(path_root(ev->arena, path)) : 0;
}

static const char *name_of(struct evaluator *ev, const char *path)
{
    const char *start = path + drive_length(ev, path);
    const char *name = start + strlen(start);
    while (name > start && !is_slash(ev, name[-1]))
        name--;
    return name;
}

bool path_is_library(const struct evaluator *ev, const char *path)
{
    return on_windows(ev) ? case_ends(path, ".dll") || case_ends(path, ".pyd") : str_has(path_name(path), ".so");
}

/* pathlib drops empty parts and single dots. */
struct value value_path(struct evaluator *ev, const char *text)
{
    if (!text || value_text(text).type == VALUE_UNKNOWN)
        return UNKNOWN;
    const char *slash = on_windows(ev) ? "\\" : "/";
    size_t drive = drive_length(ev, text);
    string_list all = str_words(ev->arena, text + drive, path_slashes(ev));
    string_list parts = {0};
    EACH (part, &all)
        if (!str_eq(part, "."))
            list_add(ev->arena, &parts, part);
    const char *start = is_slash(ev, text[drive]) ? slash : parts.count || drive ? "" : ".";
    return (struct value){
        .type = VALUE_PATH,
        .text = str_format(ev->arena, "%.*s%s%s", (int)drive, text, start, strings_join(ev->arena, &parts, slash))};
}

const char *path_joined(struct evaluator *ev, const char *path, const char *name)
{
    size_t length = strlen(path);
    size_t drive = drive_length(ev, path);
    if (length > LONGEST_TEXT)
        return NULL;
    if (!length || drive_length(ev, name))
        return name;
    if (is_slash(ev, *name))
        return str_format(ev->arena, "%.*s%s", (int)drive, path, name);
    bool has_end = is_slash(ev, path[length - 1]) || (length == 2 && drive == 2);
    return str_format(ev->arena, "%s%s%s", path, has_end ? "" : on_windows(ev) ? "\\" : "/", name);
}

/* A path for a path, and a string for a string. */
static struct value like(struct evaluator *ev, struct value model, const char *text)
{
    return model.type == VALUE_PATH ? value_path(ev, text) : value_text(text);
}

static const char *joined(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = arguments->is_open ? NULL : "";
    EACH (part, &arguments->plain) {
        const char *text = text_of_value(part);
        path = text && path ? path_joined(ev, path, text) : NULL;
    }
    return path;
}

static struct value join(struct evaluator *ev, const struct arguments *arguments)
{
    return value_text(joined(ev, arguments));
}

static struct value new_path(struct evaluator *ev, const struct arguments *arguments)
{
    return value_path(ev, joined(ev, arguments));
}

static const char *folder_of(struct evaluator *ev, const char *path)
{
    const char *end = name_of(ev, path);
    while (end > path + drive_length(ev, path) + 1 && is_slash(ev, end[-1]))
        end--;
    return str_copy(ev->arena, path, (size_t)(end - path));
}

static const char *suffix_of(struct evaluator *ev, const char *path)
{
    const char *name = name_of(ev, path);
    const char *dot = strrchr(name + strspn(name, "."), '.');
    return dot ? dot : name + strlen(name);
}

static struct value folder(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    return value_text(path ? folder_of(ev, path) : NULL);
}

static struct value name(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    return value_text(path ? name_of(ev, path) : NULL);
}

static struct value split(struct evaluator *ev, const struct arguments *arguments)
{
    return container_pair(ev, folder(ev, arguments), name(ev, arguments));
}

static struct value split_suffix(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    if (!path)
        return UNKNOWN;
    return container_pair(ev, value_text(str_copy(ev->arena, path, (size_t)(suffix_of(ev, path) - path))),
                          value_text(suffix_of(ev, path)));
}

static const char *absolute_path(struct evaluator *ev, const char *path)
{
    return path ? path_fold(ev->arena, path_join(ev->arena, ev->host->cwd, path)) : NULL;
}

static struct value absolute(struct evaluator *ev, const struct arguments *arguments)
{
    return value_text(absolute_path(ev, text_argument(arguments, 0)));
}

static struct value normal(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    if (path && (on_windows(ev) ? path_is_windows(path) : *path == '/'))
        return absolute(ev, arguments);
    return value_text(path && !path_has_folder(ev, path) ? path : NULL);
}

static struct value normal_case(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    if (!on_windows(ev))
        return argument(arguments, 0, NULL);
    return value_text(path ? case_fold(ev->arena, path_with_backslashes(ev->arena, path)) : NULL);
}

static struct value split_drive(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    size_t drive = path ? drive_length(ev, path) : 0;
    return path ? container_pair(ev, value_text(str_copy(ev->arena, path, drive)), value_text(path + drive)) : UNKNOWN;
}

static struct value as_posix(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    string_list parts = str_split(ev->arena, path, path_slashes(ev));
    return value_text(path ? strings_join(ev->arena, &parts, "/") : NULL);
}

static struct value real(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    if (argument(arguments, 0, NULL).type == VALUE_NONE)
        return raise_if_expected(ev, "TypeError");
    const char *resolved = path ? host_real_path(ev->host, path) : NULL;
    ev->steps += STEPS_A_LOOK;
    return value_text(resolved ? resolved : absolute_path(ev, path));
}

static struct value resolve(struct evaluator *ev, const struct arguments *arguments)
{
    return value_path(ev, text_of_value(real(ev, arguments)));
}

static struct value make_absolute(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    return value_path(ev, path ? path_join(ev->arena, ev->host->cwd, path) : NULL);
}

static struct value expand_user(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    return like(ev, argument(arguments, 0, NULL), str_starts(path, "~") ? NULL : path);
}

static struct value is_absolute(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    return path ? value_bool(on_windows(ev) ? path_is_windows(path) : *path == '/') : UNKNOWN;
}

static struct value test_file(struct evaluator *ev, const struct arguments *arguments,
                              bool (*test)(struct host *, const char *))
{
    const char *path = text_argument(arguments, 0);
    ev->steps += STEPS_A_LOOK;
    if (!path || str_starts(path, "/proc/") || str_starts(path, "/dev/")) /* these differ by process */
        return UNKNOWN;
    bool holds = *path && test(ev->host, path);
    /* A package that searches for its library by itself raises an error without any failed load. */
    bool is_modelled = on_windows(ev) && ev->frame->module && ev->frame->module->has_own_model;
    if (!holds && path_is_absolute(path) && test != host_is_folder && path_is_library(ev, path) && !is_modelled &&
        !host_exists(ev->host, path))
        failure_new(ev, FAILURE_LOAD, path);
    return value_bool(holds);
}

static struct value exists(struct evaluator *ev, const struct arguments *arguments)
{
    return test_file(ev, arguments, host_exists);
}

static struct value is_file(struct evaluator *ev, const struct arguments *arguments)
{
    return test_file(ev, arguments, host_is_file);
}

static struct value is_folder(struct evaluator *ev, const struct arguments *arguments)
{
    return test_file(ev, arguments, host_is_folder);
}

static struct value list_folder(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    if (!path || !host_is_folder(ev->host, path))
        return path ? raise_if_expected(ev, "FileNotFoundError") : UNKNOWN;
    const string_list *names = &host_list(ev->host, path)->names;
    ev->steps += STEPS_A_LOOK + names->count;
    return container_of_texts(ev, VALUE_LIST, names);
}

static struct value matches(struct evaluator *ev, const char *pattern, struct value model)
{
    enum { MOST_WILD_FOLDERS = 2 };
    size_t wild = 0;
    string_list parts = str_words(ev->arena, pattern, path_slashes(ev));
    EACH (part, &parts)
        wild += strpbrk(part, "*?[") != NULL;
    if (!pattern || str_has(pattern, "**") || wild > MOST_WILD_FOLDERS)
        return UNKNOWN;
    string_list paths = host_glob(ev->host, str_copy(ev->host->arena, pattern, strlen(pattern)));
    struct value list = container_new(ev, VALUE_LIST);
    ev->steps += STEPS_A_PATTERN + paths.count;
    EACH (path, &paths)
        container_add(ev, list, like(ev, model, path));
    return list;
}

static struct value glob(struct evaluator *ev, const struct arguments *arguments)
{
    return matches(ev, text_argument(arguments, 0), NONE);
}

static struct value glob_below(struct evaluator *ev, const struct arguments *arguments)
{
    const char *pattern = arguments->plain.count > 1 ? text_argument(arguments, 1) : "*";
    const char *path = text_argument(arguments, 0);
    return path && pattern ? matches(ev, path_join(ev->arena, path, pattern), argument(arguments, 0, NULL)) : UNKNOWN;
}

static struct value fits_pattern(struct evaluator *ev, const struct arguments *arguments)
{
    const char *text = text_argument(arguments, 0);
    const char *pattern = text_argument(arguments, 1);
    if (text && pattern && on_windows(ev))
        return value_bool(host_name_matches(ev->host, pattern, text));
    return text && pattern ? value_bool(fnmatch(pattern, text, FNM_NOESCAPE) == 0) : UNKNOWN;
}

static struct value with_name(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    const char *other = text_argument(arguments, 1);
    return value_path(ev, path && other ? path_join(ev->arena, folder_of(ev, path), other) : NULL);
}

static struct value with_suffix(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_argument(arguments, 0);
    const char *suffix = text_argument(arguments, 1);
    return value_path(
        ev, path && suffix ? str_format(ev->arena, "%.*s%s", (int)(suffix_of(ev, path) - path), path, suffix) : NULL);
}

static struct value current_folder(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return value_text(ev->host->cwd);
}

/* What importlib.resources.as_file gives is a path here, and stays one when it is entered. */
static struct value enter_context(struct evaluator *ev, const struct arguments *arguments)
{
    struct value manager = argument(arguments, 1, "cm");
    value_escape(manager);
    return manager.type == VALUE_PATH ? manager : blind_step(ev);
}

struct value path_attribute(struct evaluator *ev, const char *path, const char *name)
{
    if (str_eq(name, "parent"))
        return value_path(ev, folder_of(ev, path));
    if (str_eq(name, "name") || str_eq(name, "suffix"))
        return value_text(str_eq(name, "name") ? name_of(ev, path) : suffix_of(ev, path));
    if (str_eq(name, "stem"))
        return value_text(str_copy(ev->arena, name_of(ev, path), (size_t)(suffix_of(ev, path) - name_of(ev, path))));
    if (str_eq(name, "suffixes")) {
        struct value suffixes = container_new(ev, VALUE_LIST);
        for (const char *dot = strchr(name_of(ev, path) + strspn(name_of(ev, path), "."), '.'); dot;
             dot = strchr(dot + 1, '.'))
            container_add(ev, suffixes, value_text(str_copy(ev->arena, dot, 1 + strcspn(dot + 1, "."))));
        return suffixes;
    }
    if (!str_eq(name, "parents") || !path_is_absolute(path))
        return UNKNOWN;
    struct value parents = container_new(ev, VALUE_TUPLE);
    for (; !path_is_root(path); ev->steps += STEPS_A_LOOK)
        container_add(ev, parents, value_path(ev, path = folder_of(ev, path)));
    return parents;
}

const struct model path_models[] = {{.owner = "os.path", .name = "join", .call = join},
                                    {.owner = "os.path", .name = "dirname", .call = folder},
                                    {.owner = "os.path", .name = "basename", .call = name},
                                    {.owner = "os.path", .name = "split", .call = split},
                                    {.owner = "os.path", .name = "splitext", .call = split_suffix},
                                    {.owner = "os.path", .name = "abspath", .call = absolute},
                                    {.owner = "os.path", .name = "normpath", .call = normal},
                                    {.owner = "os.path", .name = "normcase", .call = normal_case},
                                    {.owner = "os.path", .name = "splitdrive", .call = split_drive},
                                    {.owner = ".Path", .name = "as_posix", .call = as_posix},
                                    {.owner = "os.path", .name = "realpath", .call = real},
                                    {.owner = "os.path", .name = "expanduser", .call = expand_user},
                                    {.owner = "os.path", .name = "isabs", .call = is_absolute},
                                    {.owner = "os.path", .name = "exists", .call = exists},
                                    {.owner = "os.path", .name = "isfile", .call = is_file},
                                    {.owner = "os.path", .name = "isdir", .call = is_folder},
                                    {.owner = "os", .name = "listdir", .call = list_folder},
                                    {.owner = "os", .name = "getcwd", .call = current_folder},
                                    {.owner = "glob", .name = "glob", .call = glob},
                                    {.owner = "glob", .name = "iglob", .call = glob},
                                    {.owner = "fnmatch", .name = "fnmatch", .call = fits_pattern},
                                    {.owner = ".Path", .name = "__new__", .call = new_path},
                                    {.owner = ".Path", .name = "joinpath", .call = new_path},
                                    {.owner = ".Path", .name = "resolve", .call = resolve},
                                    {.owner = ".Path", .name = "absolute", .call = make_absolute},
                                    {.owner = ".Path", .name = "expanduser", .call = expand_user},
                                    {.owner = ".Path", .name = "is_absolute", .call = is_absolute},
                                    {.owner = ".Path", .name = "exists", .call = exists},
                                    {.owner = ".Path", .name = "is_file", .call = is_file},
                                    {.owner = ".Path", .name = "is_dir", .call = is_folder},
                                    {.owner = ".Path", .name = "glob", .call = glob_below},
                                    {.owner = ".Path", .name = "iterdir", .call = glob_below},
                                    {.owner = ".Path", .name = "with_name", .call = with_name},
                                    {.owner = ".Path", .name = "with_suffix", .call = with_suffix},
                                    {.owner = ".Path", .name = "__enter__", .call = model_first_argument},
                                    {.owner = ".ExitStack", .name = "enter_context", .call = enter_context},
                                    {.owner = NULL}};
