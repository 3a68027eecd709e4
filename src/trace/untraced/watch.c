/* On Windows the command is not traced. What is known is its launch, what it writes, and its exit status. */
#include "trace/watch.h"

#include "base/buffer.h"
#include "host/clock.h"
#include "host/find.h"
#include "host/win32/relay.h"

#include <stdlib.h>

enum { THE_COMMAND = 1, NOT_STARTED = 126, BY_SIGNAL = 128 };

static const struct {
    uint32_t code;
    const char *meaning;
} statuses[] = {
    {.code = 0xC0000005, .meaning = "STATUS_ACCESS_VIOLATION: it crashed"},
    {.code = 0xC000001D, .meaning = "STATUS_ILLEGAL_INSTRUCTION: it has code that this processor lacks"},
    {.code = 0xC0000022, .meaning = "STATUS_ACCESS_DENIED: it may not open a DLL that it needs"},
    {.code = 0xC000007B, .meaning = "STATUS_INVALID_IMAGE_FORMAT: a DLL is damaged, or for another processor"},
    {.code = 0xC00000FD, .meaning = "STATUS_STACK_OVERFLOW: it crashed"},
    {.code = 0xC0000135, .meaning = "STATUS_DLL_NOT_FOUND: a DLL that it needs was not found"},
    {.code = 0xC0000138, .meaning = "STATUS_ORDINAL_NOT_FOUND: a DLL lacks a function that it needs"},
    {.code = 0xC0000139, .meaning = "STATUS_ENTRYPOINT_NOT_FOUND: a DLL lacks a function that it needs"},
    {.code = 0xC000013A, .meaning = "STATUS_CONTROL_C_EXIT: it was interrupted"},
    {.code = 0xC0000142, .meaning = "STATUS_DLL_INIT_FAILED: a DLL failed to initialise"},
    {.code = 0xC0000374, .meaning = "STATUS_HEAP_CORRUPTION: it crashed"},
    {.code = 0xC0000409, .meaning = "STATUS_STACK_BUFFER_OVERRUN: it aborted"},
    {.code = 0xC06D007E, .meaning = "a delay-loaded DLL was not found"},
    {.code = 0xC06D007F, .meaning = "a delay-loaded DLL lacks a function that it needs"},
    {.code = 0xE06D7363, .meaning = "a C++ exception was not caught"},
};

struct exit_status exit_status_of(int wait_status)
{
    struct exit_status status = {.code = wait_status};
    for (size_t i = 0; i < COUNT(statuses); i++)
        if (statuses[i].code == (uint32_t)wait_status)
            status.meaning = statuses[i].meaning;
    return status;
}

/* No status is a signal here, so these two only complete the interface. */
const char *signal_name(struct arena *arena, int signal)
{
    return str_format(arena, "signal %d", signal);
}

void host_die_by(int signal)
{
    _Exit(BY_SIGNAL + signal);
}

struct listener {
    struct watch *watch;
    struct buffer text;
    bool has_launched;
    struct trace_event launch;
    const char *launch_text;
};

static void add_strings(struct buffer *out, const string_list *strings)
{
    EACH (string, strings)
        buffer_add_bytes(out, string, strlen(string) + 1);
}

static void tell_launch(struct listener *listener)
{
    if (!listener->has_launched)
        listener->watch->see(listener->watch, &listener->launch, listener->launch_text);
    listener->has_launched = true;
}

/* Lines end as on Linux. */
static void hear(void *context, enum standard_stream stream, const char *bytes, size_t size)
{
    struct listener *listener = context;
    tell_launch(listener);
    listener->text.length = 0;
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != '\r' || (i + 1 < size && bytes[i + 1] != '\n'))
            buffer_add_char(&listener->text, bytes[i]);
    listener->watch->see(listener->watch,
                         &(struct trace_event){.kind = TRACE_OUTPUT,
                                               .pid = THE_COMMAND,
                                               .number = stream == STANDARD_ERROR ? STREAM_ERROR : STREAM_OUTPUT,
                                               .time_in_ms = now_in_ms(),
                                               .length = listener->text.length},
                         listener->text.text);
}

struct ending host_watch(struct host *host, const char *path, const string_list *words, struct watch *watch)
{
    path = host_absolute(host, path);
    struct buffer launch = buffer_new(host->arena);
    add_strings(&launch, &(string_list){.items = (const char *[]){path, path, host->cwd}, .count = 3});
    add_strings(&launch, words);
    add_strings(&launch, &host->environment);
    struct listener listener = {.watch = watch,
                                .text = buffer_new(host->arena),
                                .launch = {.kind = TRACE_LET_GO,
                                           .pid = THE_COMMAND,
                                           .number = LET_GO_NO_TRACER,
                                           .argument_count = (uint32_t)words->count,
                                           .length = launch.length},
                                .launch_text = launch.text};
    unsigned status = 0;
    int error = host_relay(host, path, words, &(struct relay){.hear = hear, .context = &listener}, &status);
    if (!error)
        tell_launch(&listener);
    return (struct ending){.pid = THE_COMMAND, .status = error ? NOT_STARTED : (int)status, .exec_error = error};
}
