#include "host/child.h"

const char *host_ask(const struct host *host, const string_list *command, const string_list *environment,
                     int limit_in_seconds)
{
    struct reply reply = host_run(host, command, environment, limit_in_seconds);
    return reply.status == 0 ? reply.output : NULL;
}
