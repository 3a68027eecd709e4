/* Runs a command on our streams, and hears what it writes. Its standard error passes through us, and so does its
 * standard output unless that is a console. */
#pragma once

#include "host/host.h"
#include "host/terminal.h"

struct relay {
    void (*hear)(void *context, enum standard_stream stream, const char *bytes, size_t size);
    void *context;
};

/* Returns when the command has ended, and its children have had a second to follow: zero, or a positive errno if it
 * could not be started. */
int host_relay(const struct host *host, const char *path, const string_list *words, const struct relay *relay,
               unsigned *status);
