/* Decodes the status that wait gives. */
#include "trace/watch.h"

#include <signal.h>
#include <sys/wait.h>

enum { BY_SIGNAL = 128 };

static enum crash crash_of(int signal)
{
    if (signal == SIGABRT)
        return CRASH_ABORT;
    if (signal == SIGBUS)
        return CRASH_BUS_ERROR;
    return signal == SIGSEGV || signal == SIGILL || signal == SIGTRAP ? CRASH_OTHER : CRASH_NONE;
}

struct exit_status exit_status_of(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return (struct exit_status){.code = WEXITSTATUS(wait_status)};
    int signal = WTERMSIG(wait_status);
    return (struct exit_status){.code = BY_SIGNAL + signal, .signal = signal, .crash = crash_of(signal)};
}

const char *signal_name(struct arena *arena, int signal)
{
    static const char *const names[] = {
        [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",   [SIGTRAP] = "TRAP",
        [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",   [SIGKILL] = "KILL", [SIGUSR1] = "USR1",
        [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2", [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM", [SIGTERM] = "TERM",
        [SIGXCPU] = "XCPU", [SIGXFSZ] = "XFSZ", [SIGSYS] = "SYS"};
    return (size_t)signal < COUNT(names) && names[signal] ? str_format(arena, "SIG%s", names[signal])
                                                          : str_format(arena, "signal %d", signal);
}
