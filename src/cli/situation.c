/* The situation that the options describe: a root or a process, its environment, and a launcher. */
#include "base/secrets.h"
#include "cli/cli.h"
#include "collect/environment/env_file.h"
#include "collect/environment/launcher.h"
#include "facts/launchers.h"
#include "facts/variables.h"
#include "host/file.h"
#include "host/other_process.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

/* The file's variables take the place of ours. Under a root they are added to the default PATH. */
static const char *read_env_file(struct host *host, const char *path)
{
    struct bytes contents = {0};
    int error = host_read_input(host->arena, path, &contents);
    if (error)
        return str_format(host->arena, "cannot read %s: %s", path,
                          error == -EFBIG ? "it is over the limit of 16 MB for a text" : strerror(-error));
    struct env_file file =
        host_is_windows(host) ? env_file_read_windows(host->arena, contents) : env_file_read(host, path, contents);
    if (file.problem)
        return str_format(host->arena, "cannot take %s as an environment: %s", path, file.problem);
    if (!host->root || host->pid) {
        host->origin = host_fork(host);
        host->environment =
            host_is_windows(host) ? variables_of_no_interest(host->arena, &host->environment) : (string_list){0};
    }
    host->variables_file = path;
    host->variable_lines = file.lines;
    if (host_is_windows(host)) { /* which gives every process SystemRoot and the like */
        host_put_all(host, &file.assignments);
        return NULL;
    }
    const char *default_path = host_getenv(host, "PATH");
    host->environment = file.assignments;
    if (default_path && !host_getenv(host, "PATH"))
        host_setenv(host, "PATH", default_path);
    return NULL;
}

static const char *mistake_in(struct arena *arena, const struct options *options)
{
    string_list launchers = launchers_modelled(arena);
    if (options->launcher && !strings_have(&launchers, options->launcher))
        return str_format(arena, "--as takes %s, not '%s'; for an IDE or a notebook, use --pid",
                          strings_join(arena, &launchers, ", "), options->launcher);
    if (options->pid && options->root)
        return "--pid uses the process's own root, so it cannot be used with --root";
    return NULL;
}

static const char *open_process(struct arena *arena, const char *text, struct host *host)
{
    char *end = NULL;
    long pid = strtol(text, &end, 10);
    if (*end || pid <= 0 || pid > INT_MAX)
        return str_format(arena, "--pid takes the number of a process, not '%s'", text);
    struct host ours;
    host_open(&ours, arena, NULL);
    int error = host_open_process(host, arena, (process_id)pid);
    if (error)
        return str_format(arena, "--pid %s: %s%s", text, strerror(-error),
                          error == -EACCES ? "; another user's process needs sudo" : "");
    if (!host->root && host->uid == ours.uid) {
        host->origin = host_fork(host);
        host->origin->environment = ours.environment;
        host->origin->pid = 0;
    }
    return NULL;
}

static const char *open_place(struct arena *arena, const struct options *options, struct host *host)
{
    if (options->pid)
        return open_process(arena, options->pid, host);
    int error = host_open(host, arena, options->root);
    return error ? str_format(arena, "--root %s: %s", options->root, strerror(-error)) : NULL;
}

static const char *prepare(struct host *host, const struct options *options)
{
    if (host_is_windows(host) && options->refusal_on_windows)
        return options->refusal_on_windows;
    EACH (folder, &options->request.search)
        if (!host_is_folder(host, folder))
            return str_format(host->arena, "--search %s: %s", folder,
                              strerror(host_exists(host, folder) ? ENOTDIR : host_find(host, folder).error));
    const char *problem = options->env_file ? read_env_file(host, options->env_file) : NULL;
    if (options->env_file || options->pid)
        secrets_remember(host->arena, &host->environment);
    if (!problem && options->launcher)
        launcher_enter(host, options->launcher);
    return problem;
}

enum status open_situation(struct arena *arena, const struct options *options, struct host *host)
{
    const char *problem = mistake_in(arena, options);
    problem = problem ? problem : open_place(arena, options, host);
    if (problem)
        return usage_error(arena, "%s", problem);
    host->caller = options->caller;
    problem = prepare(host, options);
    if (problem)
        host_close(host);
    return problem ? usage_error(arena, "%s", problem) : STATUS_FINE;
}
