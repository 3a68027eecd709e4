/* A Jupyter kernel's kernel.json. */
#include "base/path.h"
#include "formats/text.h"
#include "formats/variable_text.h"
#include "host/command.h"
#include "host/file.h"
#include "repair/carrier.h"

static void add_below(struct host *host, string_list *folders, const char *top, const char *rest)
{
    if (top && *top)
        list_add(host->arena, folders, path_join(host->arena, top, rest));
}

static const char *prefix_of(struct host *host, const char *command)
{
    const char *program = command && !strchr(command, '/') ? host_which(host, command) : command;
    return program ? path_folder(host->arena, path_folder(host->arena, program)) : NULL;
}

static string_list kernel_folders(struct host *host, const char *python)
{
    string_list folders = {0};
    string_list chosen = str_words(host->arena, host_getenv(host, "JUPYTER_PATH"), ":");
    EACH (folder, &chosen)
        add_below(host, &folders, folder, "kernels");
    size_t before_users = folders.count;
    add_below(host, &folders, host_getenv(host, "JUPYTER_DATA_DIR"), "kernels");
    if (folders.count == before_users)
        add_below(host, &folders, host_getenv(host, "XDG_DATA_HOME"), "jupyter/kernels");
    if (folders.count == before_users)
        add_below(host, &folders, host_getenv(host, "HOME"), ".local/share/jupyter/kernels");
    const char *prefixes[] = {prefix_of(host, python ? python : "python3"), prefix_of(host, "jupyter"), "/usr/local",
                              "/usr"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        add_below(host, &folders, prefixes[i], "share/jupyter/kernels");
    return folders;
}

static string_list specifications_named(struct host *host, const char *name, const char *python)
{
    string_list folders = strchr(name, '/') ? strings_of_one(host->arena, host->cwd) : kernel_folders(host, python);
    string_list found = {0};
    EACH (folder, &folders) {
        const char *path = path_join(host->arena, folder, name);
        path = str_ends(path, "/kernel.json") ? path : path_join(host->arena, path, "kernel.json");
        bool is_new = host_is_file(host, path);
        EACH (other, &found)
            is_new &= !str_eq(host_real_path(host, other), host_real_path(host, path));
        if (is_new)
            list_add(host->arena, &found, path_join(host->arena, host->cwd, path));
    }
    return found;
}

/* As Python's Template.safe_substitute, with which Jupyter reads the values. */
static const char *substitute(const struct host *host, const char *text)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    struct buffer out = buffer_new(host->arena);
    while (*text) {
        bool in_braces = str_starts(text, "${");
        const char *name = text + 1 + in_braces;
        size_t length = *text == '$' ? strspn(name, letters) : 0;
        const char *value = length && (!in_braces || name[length] == '}')
                                ? host_getenv(host, str_copy(host->arena, name, length))
                                : NULL;
        buffer_add_bytes(&out, value ? value : text, value ? strlen(value) : 1);
        text = value ? name + length + in_braces : text + 1 + str_starts(text, "$$");
    }
    return out.text;
}

/* A plain "python" is the server's own, and such a kernel lies in the server's environment. */
static const char *python_of(struct host *host, const char *path, const struct json *argv)
{
    const char *program = argv->members.count ? argv->members.items[0]->text : NULL;
    if (!program || !str_starts(path_name(program), "python"))
        return NULL;
    const char *own = host_in_real_folder(
        host, str_format(host->arena, "%s/../../../../bin/%s", path_folder(host->arena, path), program));
    return !strchr(program, '/') && host_is_file(host, own) ? own : program;
}

static const char *read_specification(struct host *host, struct carrier *carrier)
{
    struct bytes file = host_read_bytes(host, carrier->path);
    carrier->text = file.data ? text_decode(host->arena, file) : NULL;
    const struct json *top = carrier->text ? json_parse(host->arena, carrier->text) : NULL;
    if (!top)
        return file.data ? "is not JSON; look for a comment, or a comma before a bracket" : "cannot be read";
    const struct json *argv = json_member(top, "argv", JSON_ARRAY);
    if (!argv)
        return "has no \"argv\" list, so it is no kernel";
    carrier->python = python_of(host, carrier->path, argv);
    const struct json *variables = json_member(top, "env", JSON_OBJECT);
    const struct host *server = host_fork(host);
    for (size_t i = 0; variables && i < variables->members.count; i++) {
        const struct json *variable = variables->members.items[i];
        if (variable->type != JSON_STRING)
            return str_format(host->arena, "gives %s a value that is not a string", variable->key);
        host_setenv(host, variable->key, substitute(server, variable->text));
        if (*variable->text)
            list_add(host->arena, &carrier->own, variable->key);
    }
    return NULL;
}

const char *carrier_of_kernel(struct host *host, const char *name, const char *python, struct carrier *carrier)
{
    string_list found = specifications_named(host, name, python);
    if (!found.count)
        return str_format(host->arena,
                          "there is no Jupyter kernel %s; `jupyter kernelspec list` shows the folder of "
                          "each, which --kernel takes too",
                          name);
    if (found.count > 1)
        return str_format(host->arena, "%s may be %s; give --kernel one of those paths", name,
                          strings_join(host->arena, &found, " or "));
    *carrier = (struct carrier){CARRIER_KERNEL, found.items[0], path_name(path_folder(host->arena, found.items[0]))};
    const char *problem = read_specification(host, carrier);
    return problem ? str_format(host->arena, "%s %s", carrier->path, problem) : NULL;
}

const char *kernel_with(struct arena *arena, const struct carrier *carrier, const action_list *settings)
{
    struct json *top = json_parse(arena, carrier->text);
    struct json *variables = (struct json *)json_member(top, "env", JSON_OBJECT);
    variables = variables ? variables : json_add(arena, top, "env", json_new(arena, JSON_OBJECT));
    EACH (setting, settings) {
        const char *assignment =
            str_format(arena, "%s=%s", setting->subject, strings_join(arena, &setting->values, ":"));
        struct json *value = variables_for_jupyter(arena, &(string_list){&assignment, 1, 1})->members.items[0];
        struct json *old = (struct json *)json_member(variables, setting->subject, JSON_STRING);
        if (old)
            old->text =
                setting->kind == ACTION_PREPEND ? str_format(arena, "%s:%s", value->text, old->text) : value->text;
        else
            json_add(arena, variables, setting->subject, value);
    }
    struct buffer out = buffer_new(arena);
    json_print(&out, top);
    return out.text;
}
