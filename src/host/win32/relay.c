#include "host/win32/relay.h"

#include "host/clock.h"
#include "host/win32/launch.h"

enum { PAUSE_IN_MS = 5, GRACE_IN_MS = 1000 };

/* As after 2>&1. One pipe then keeps the order of the two. */
static bool streams_are_one(void)
{
    typedef BOOL WINAPI compare_handles(HANDLE first, HANDLE second);
    compare_handles *are_same =
        (compare_handles *)(void (*)(void))GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "CompareObjectHandles");
    return are_same && are_same(win32_stream(STANDARD_OUTPUT), win32_stream(STANDARD_ERROR));
}

/* Passes on all that the pipe holds now, and returns whether that was anything. If our reader has gone, the command's
 * has too. */
static bool pass_on(const struct relay *relay, struct pipe *pipe, enum standard_stream stream)
{
    static char block[PIPE_SIZE];
    size_t size = win32_take(pipe, block, sizeof block);
    if (size && win32_write(win32_stream(stream), block, size) == -EPIPE)
        win32_close_end(&pipe->ours);
    if (size)
        relay->hear(relay->context, stream, block, size);
    return size > 0;
}

static bool pass_both(const struct relay *relay, struct pipe *output, struct pipe *errors)
{
    bool had_output = pass_on(relay, output, STANDARD_OUTPUT);
    return pass_on(relay, errors, STANDARD_ERROR) || had_output;
}

static DWORD follow(const struct relay *relay, const struct child *child, struct pipe *output, struct pipe *errors)
{
    DWORD status = 0;
    while (!win32_has_ended(child, pass_both(relay, output, errors) ? 0 : PAUSE_IN_MS, &status))
        continue;
    pass_both(relay, output, errors);
    for (long long end = now_in_ms() + GRACE_IN_MS; (output->ours || errors->ours) && now_in_ms() < end;)
        if (!pass_both(relay, output, errors))
            Sleep(PAUSE_IN_MS);
    return status;
}

int host_relay(const struct host *host, const char *path, const string_list *words, const struct relay *relay,
               unsigned *status)
{
    struct pipe output = {0};
    struct pipe errors = {0};
    bool keeps_console = stream_is_terminal(STANDARD_OUTPUT);
    if (!win32_open_pipe(&errors) || (!keeps_console && !streams_are_one() && !win32_open_pipe(&output)))
        return win32_errno();
    HANDLE piped = output.theirs ? output.theirs : errors.theirs;
    struct launch launch = {.program = path,
                            .words = words,
                            .environment = &host->environment,
                            .streams = {win32_stream(STANDARD_INPUT),
                                        keeps_console ? win32_stream(STANDARD_OUTPUT) : piped, errors.theirs}};
    struct child child = {0};
    win32_survive_interrupts(true);
    int error = win32_launch(host->arena, &launch, &child);
    win32_close_end(&output.theirs);
    win32_close_end(&errors.theirs);
    *status = error ? 0 : follow(relay, &child, &output, &errors);
    win32_survive_interrupts(false);
    win32_forget(&child);
    win32_close_end(&output.ours);
    win32_close_end(&errors.ours);
    return error;
}
