/* Runs a command as it would run without us, and reports what its loaders do. The command is our own child. A second
 * child traces it, so the command keeps running when we are stopped, and the kernel detaches it when we end. A third
 * child, the witness, distinguishes signals sent to our process group from those sent to us alone.
 * That is ptrace/. On Windows, untraced/ takes its place, and reports only the launch and the output. */
#pragma once

#include "host/host.h"

#include <stdint.h>

enum trace_event_kind {
    TRACE_START,       /* a launch; `address` is the program's inode, or zero; `number` is whether its libc is musl */
    TRACE_EXEC_FAILED, /* a launch of a file that exists; `number` is the errno */
    TRACE_LET_GO,      /* a launch, or no text for a process that runs already; `number` is an enum reason_to_let_go */
    TRACE_FORK,        /* `number` is the parent */
    TRACE_OPEN,        /* the path, the current folder if that matters, and what dlopen was given if that is this
                          file; `number` is the errno or zero; `flags` are dlopen's,
                          and either `address` or `other_address` lies in its caller */
    TRACE_MAP,         /* of the file that was opened last */
    TRACE_UNMAP,
    TRACE_OUTPUT, /* bytes that were written; `number` is an enum stream; `flags` is 1 for errors that lead elsewhere */
    TRACE_REST,   /* a thread is too busy to be watched */
    TRACE_END,    /* `number` is the status, as wait gives it */
};

enum stream {
    STREAM_ERROR,  /* a program's standard error, wherever that leads */
    STREAM_OUTPUT, /* whatever else reaches the command's own standard output or error */
    STREAM_PIPED,  /* a program's standard output that leads elsewhere */
    STREAM_NONE,
};

enum reason_to_let_go {
    LET_GO_PRIVILEGED,
    LET_GO_TOOL,
    LET_GO_TRACED,
    LET_GO_UNREADABLE,
    LET_GO_FORBIDDEN,
    LET_GO_KILLED,
    LET_GO_NO_TRACER,
};

/* Of dlopen's flags, as glibc numbers them. */
enum { DLOPEN_NOW = 0x2, DLOPEN_GLOBAL = 0x100 };

/* Strings follow it, each with its NUL. A launch's are the name given to exec, the program, the current folder, the
 * arguments and the environment. */
struct trace_event {
    enum trace_event_kind kind;
    process_id pid;
    int number;
    uint32_t argument_count;
    uint64_t address;
    uint64_t other_address;
    uint64_t size;
    unsigned flags;
    long long time_in_ms;
    size_t length; /* of the strings */
};

struct watch {
    void (*see)(struct watch *watch, const struct trace_event *event, const char *text);
    bool watches_all; /* however busy a thread is */
    /* Gives up our own copies of all descriptors but standard error, so that a pipe ends when the command closes it. */
    bool drops_streams;
};

struct ending {
    process_id pid;
    int status;     /* as wait gives it */
    int exec_error; /* why it could not be started, or zero */
};

/* A signal that the program's own fault causes. */
enum crash { CRASH_NONE, CRASH_ABORT, CRASH_BUS_ERROR, CRASH_OTHER };

struct exit_status {
    int code;   /* as a shell gives it */
    int signal; /* that ended the process, or zero */
    enum crash crash;
    const char *meaning; /* of a code that the system gave, such as an NTSTATUS; or null */
};

struct exit_status exit_status_of(int wait_status);
/* "SIGSEGV", or "signal 40" for one with no usual name. */
const char *signal_name(struct arena *arena, int signal);

/* In the host's environment. It returns when the command has ended, and its children have had a second to follow. */
struct ending host_watch(struct host *host, const char *path, const string_list *words, struct watch *watch);
/* By the name of its file. Such a program is never watched. */
bool is_debugger_or_profiler(const char *name);
/* Ends this process by the signal, and leaves no core file. */
void host_die_by(int signal);
