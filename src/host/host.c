#include "host/host.h"

#include "base/letter_case.h"
#include "host/shared.h"
#include "host/workers.h"

enum { MOST_HELD = 12 << 20, MOST_MAPPINGS = 250 };

void host_close(struct host *host)
{
    for (; host; host = host->shared->helper)
        host_close_files(host);
}

struct host *host_fork(const struct host *host)
{
    struct host *fork = arena_copy(host->arena, host, sizeof *host);
    fork->overlay = map_copy(host->arena, &host->overlay);
    return fork;
}

struct host *host_apart(const struct host *host, struct arena *arena)
{
    struct host *apart = arena_copy(arena, host, sizeof *host);
    apart->arena = arena;
    apart->shared = NEW(arena, struct host_shared, .descriptor = -1);
    return host_fork(apart);
}

struct host *host_helper(const struct host *host)
{
    if (!host->shared->helper)
        host->shared->helper = host_apart(host, arena_child(host->arena));
    struct host now = *host;
    now.arena = host->shared->helper->arena;
    now.shared = host->shared->helper->shared;
    return host_fork(&now);
}

bool host_is_full(const struct host *host)
{
    return host->arena->size > MOST_HELD || host->shared->mappings.count > MOST_MAPPINGS;
}

enum shell_dialect host_shell(const struct host *host)
{
    if (!host_is_windows(host) || host->knows_shell)
        return host->shell;
    return host_getenv(host, "PROMPT") ? SHELL_CMD : SHELL_POWERSHELL; /* only cmd sets it */
}

static const char *value_in(const struct host *host, const char *assignment, const char *name)
{
    return str_after(host->os->ignores_case ? case_after(assignment, name) : str_after(assignment, name), "=");
}

static const char *key_of(const struct host *host, const char *assignment)
{
    const char *name = str_until(host->arena, assignment, "=");
    return host->os->ignores_case ? case_fold(host->arena, name) : name;
}

const char *host_getenv(const struct host *host, const char *name)
{
    EACH (assignment, &host->environment)
        if (value_in(host, assignment, name))
            return value_in(host, assignment, name);
    return NULL;
}

string_list host_getenv_list(const struct host *host, const char *name)
{
    return os_split_list(host->arena, host->os, host_getenv(host, name));
}

void host_setenv(struct host *host, const char *name, const char *value)
{
    string_list kept = {0};
    EACH (assignment, &host->environment)
        if (!value_in(host, assignment, name))
            list_add(host->arena, &kept, assignment);
    if (value)
        list_add(host->arena, &kept, str_format(host->arena, "%s=%s", name, value));
    host->environment = kept;
}

void host_putenv(struct host *host, const char *assignment)
{
    const char *name = str_until(host->arena, assignment, "=");
    host_setenv(host, name, value_in(host, assignment, name));
}

void host_put_all(struct host *host, const string_list *assignments)
{
    struct arena *arena = host->arena;
    struct map last = {0};
    for (size_t i = 0; i < assignments->count; i++)
        map_put(arena, &last, key_of(host, assignments->items[i]), (void *)&assignments->items[i]);
    string_list kept = {0};
    EACH (assignment, &host->environment)
        if (!map_get(&last, key_of(host, assignment)))
            list_add(arena, &kept, assignment);
    for (size_t i = 0; i < assignments->count; i++)
        if (map_get(&last, key_of(host, assignments->items[i])) == &assignments->items[i])
            list_add(arena, &kept, assignments->items[i]);
    host->environment = kept;
}
