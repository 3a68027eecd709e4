/* Makes the one call to the host that its arguments name, and prints the result. */
#include "host/job.h"
#include "host/keep.h"
#include "host/output.h"
#include "host/own.h"
#include "host/registry.h"
#include "host/write.h"

#include <errno.h>
#include <stdlib.h>

static struct arena arena;

static int say(const char *text)
{
    return output_write_to(STANDARD_OUTPUT, text);
}

static int say_error(int error)
{
    return say(error < 0 ? strerror(-error) : "done");
}

/* For each two words: fnmatch with four sets of flags, the sign of strverscmp, and where one lies in the other. */
static int compare_pairs(char **words)
{
    static const int flags[] = {0, FNM_NOESCAPE, FNM_PERIOD, FNM_LEADING_DIR};
    for (; words[0] && words[1]; words += 2) {
        for (size_t i = 0; i < COUNT(flags); i++)
            say(fnmatch(words[0], words[1], flags[i]) ? "0 " : "1 ");
        int order = strverscmp(words[0], words[1]);
        const char *exact = memmem(words[0], strlen(words[0]), words[1], strlen(words[1]));
        const char *loose = strcasestr(words[0], words[1]);
        say(str_format(&arena, "%d %td %td\n", (order > 0) - (order < 0), exact ? exact - words[0] : -1,
                       loose ? loose - words[0] : -1));
    }
    return 0;
}

static int run_job(const char *lock, const char *seconds, char **words)
{
    struct job job = {.environment = own_environment(),
                      .is_captured = true,
                      .lock = *lock ? lock : NULL,
                      .limit_in_seconds = (int)strtol(seconds, NULL, 10)};
    for (; *words; words++)
        list_add(&arena, &job.command, *words);
    struct reply reply = host_run_job(&arena, &job);
    return say(str_format(&arena, "%d %s", reply.status, reply.output));
}

static int change_and_restore(const char *path)
{
    struct file_state before;
    struct file_state changed = state_of_text(STATE_FILE, "changed", 0644);
    struct file_state seen;
    int error = host_make_folders(&arena, path_folder(&arena, path), 0755);
    error = error ? error : host_read_state(&arena, path, &before);
    error = error ? error : host_put_state(&arena, path, &changed);
    error = error ? error : host_read_state(&arena, path, &seen);
    if (!error && !state_same(&seen, &changed))
        return say("not changed");
    return say_error(error ? error : host_put_state(&arena, path, &before));
}

static int keep_and_restore(const char *path)
{
    const char *link = str_format(&arena, "%s.link", path);
    const char *copy = str_format(&arena, "%s.copy", path);
    int error = host_link_file(path, link);
    error = error == -EBUSY ? host_copy_file(&arena, path, link) : error; /* a read-only file is not linked */
    error = error ? error : host_copy_file(&arena, path, copy);
    error = error ? error : host_remove(&arena, path);
    if (!error && !host_same_content(link, copy))
        return say("not the same");
    error = error ? error : host_move_file(&arena, copy, path);
    return say_error(error ? error : host_remove(&arena, link));
}

static int read_key(const char *bits, const char *name)
{
    struct host host;
    host_open(&host, &arena, NULL);
    struct registry_key key = host_registry_key(&host, str_eq(bits, "32") ? REGISTRY_32 : REGISTRY_64, name);
    EACH (subkey, &key.subkeys)
        say(str_format(&arena, "[%s]\n", subkey));
    EACH (value, &key.values)
        say(str_format(&arena, "%s=%s\n", value->name, value->text));
    return 0;
}

static int name_shell(void)
{
    static const char *const names[] = {[SHELL_POSIX] = "sh", [SHELL_CMD] = "cmd", [SHELL_POWERSHELL] = "PowerShell"};
    struct host host;
    host_open(&host, &arena, NULL);
    return say(host.knows_shell ? names[host_shell(&host)] : "unknown");
}

int main(int argc, char **argv)
{
    const char *call = argc > 1 ? argv[1] : "";
    if (str_eq(call, "compare"))
        return compare_pairs(argv + 2);
    if (str_eq(call, "job"))
        return run_job(argv[2], argv[3], argv + 4);
    if (str_eq(call, "lock"))
        return say_error(host_lock(argv[2], false));
    if (str_eq(call, "change"))
        return change_and_restore(argv[2]);
    if (str_eq(call, "keep"))
        return keep_and_restore(argv[2]);
    return str_eq(call, "key") ? read_key(argv[2], argv[3]) : name_shell();
}
