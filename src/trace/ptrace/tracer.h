/* The process that follows the command with ptrace. Private to trace/ptrace/. */
#pragma once

#include "trace/ptrace/tracee.h"
#include "trace/watch.h"

#include <sys/stat.h>

#define OWN_PROGRAM "/proc/self/exe"

enum { THREAD_BUCKETS = 1024 };

/* What a thread inherits from its parent. */
struct program_image {
    uint64_t loader_start;
    uint64_t loader_end;
    bool is_musl;
    bool checks_leaks; /* LeakSanitizer traces its own process at the end, so it must be seen to begin */
};

struct thread {
    struct thread *next;
    pid_t tid;
    pid_t pid; /* zero until its parent's stop says which process it belongs to */
    int ticks_held;
    struct program_image image;
    /* How closely it is watched: */
    long allowance; /* of system calls; without any it rests, and runs at full speed */
    bool is_resting;
    /* The call under way: */
    bool is_in_call;
    bool restarts_wait;
    uint64_t arguments[SLOT_NUMBER];
    long long wait_ends_in_ms; /* when its epoll_wait times out */
    uint64_t exec_again[3];    /* the arguments of an exec that must be made once more, without us */
    enum call call;            /* whose result is awaited */
    enum stream stream;        /* that it writes to */
    bool execs_itself;         /* by /proc/self/exe, since its name has gone */
    bool output_is_error;      /* as after `>&2` */
    /* Its loader's work: */
    int library;             /* the descriptor that may be mapped next, or -1 */
    bool library_is_certain; /* false while it may be a file that a musl program opened for itself */
};

struct tracer {
    struct arena *arena;
    pid_t command;
    int output;
    bool watches_all;
    struct stat streams[2]; /* the command's standard output and error */
    long long leaves_in_ms; /* set once the command has ended */
    struct buffer text;     /* of the next event */
    struct buffer pending;  /* events that are not yet sent */
    struct thread *threads[THREAD_BUCKETS];
    struct thread *spare;
    size_t thread_count;
    int poll_misses; /* less the hits since */
    int waits_before_polling;
};

/* tracer.c: the stops. Takes the command's pid from the socket, and answers once it is traced. */
void tracer_run(struct arena *arena, int line, int output, bool watches_all);
/* Sends the event with the text gathered so far, and clears that text. */
void tracer_tell(struct tracer *tracer, const struct thread *thread, struct trace_event event);
/* Detaches from all threads of a process. `stopped` is the thread whose stop is being handled. */
void tracer_let_go(struct tracer *tracer, pid_t pid, const struct thread *stopped);

/* threads.c: the table, and how long each is watched */
struct thread *thread_find(const struct tracer *tracer, pid_t tid);
struct thread *thread_add(struct tracer *tracer, pid_t tid);
/* Its tid becomes zero, and its memory stays valid. */
void thread_remove(struct tracer *tracer, struct thread *thread);
void thread_renew_allowance(struct thread *thread);
/* They share these calls. */
void threads_add_allowance(struct tracer *tracer, long calls);

/* syscalls.c: a stop at either end of a system call */
void tracer_on_call(struct tracer *tracer, struct thread *thread);

/* output.c: what the programs write */
enum stream tracer_stream_of(const struct tracer *tracer, const struct thread *thread);
void tracer_after_write(struct tracer *tracer, struct thread *thread, size_t word, size_t written);

/* loads.c: the loader's calls. The first returns whether the result is wanted. */
bool tracer_before_load_call(struct tracer *tracer, struct thread *thread, const struct registers *registers);
void tracer_after_load_call(struct tracer *tracer, struct thread *thread, const struct registers *registers);

/* exec.c: launches. The first adds the current folder to the text, or else an empty string. */
void tracer_add_folder(struct tracer *tracer, const struct thread *thread, bool matters);
void tracer_before_exec(struct tracer *tracer, struct thread *thread, size_t word);
void tracer_after_failed_exec(struct tracer *tracer, struct thread *thread, size_t word, int error);
void tracer_after_exec(struct tracer *tracer, struct thread *thread);

/* image.c: a program as it lies in memory */
struct first_stack {
    uint64_t name; /* as given to exec */
    uint64_t arguments;
    uint64_t environment;
    struct program_image image;
};
struct first_stack first_stack_read(const struct registers *registers);
