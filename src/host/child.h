/* Running another program and reading its output. */
#pragma once

#include "host/clock.h"
#include "host/host.h"

struct reply {
    const char *output; /* what it printed on standard output; null if it was not started */
    int status;         /* its exit status; negative if it was killed, or outlasted the limit */
};

/* Runs the command in this environment, or with null in ours. Nothing is started if the host is a root. */
struct reply host_run(const struct host *host, const string_list *command, const string_list *environment,
                      int limit_in_seconds);
/* The output of that, or null unless it succeeds. */
const char *host_ask(const struct host *host, const string_list *command, const string_list *environment,
                     int limit_in_seconds);

/* These two are for Linux's tracer. */
char **ended_by_null(struct arena *arena, const string_list *list);
/* Closes every inherited descriptor except standard error. */
void drop_streams(void);
