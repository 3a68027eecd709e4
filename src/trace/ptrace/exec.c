/* Handles each exec, and detaches from programs that must not be traced. */
#include "base/path.h"
#include "trace/ptrace/tracer.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { WATCHABLE = -1 };

struct path {
    char text[PATH_MAX + 64];
};

static struct path in_proc(pid_t tid, const char *entry, const char *rest)
{
    struct path path;
    (void)snprintf(path.text, sizeof path.text, "/proc/%d/%s%.*s", tid, entry, PATH_MAX, rest);
    return path;
}

/* Converts a path in the tracee to one that we can open. Without /proc, assumes that it shares our root and folder. */
static struct path as_ours(pid_t tid, const char *theirs)
{
    const char *own = str_after(theirs, "/proc/self/");
    struct path path = in_proc(tid, own ? "" : theirs[0] == '/' ? "root" : "cwd/", own ? own : theirs);
    if (access(in_proc(tid, "root", "").text, F_OK) != 0)
        (void)snprintf(path.text, sizeof path.text, "%s", theirs);
    return path;
}

/* Empty if it cannot be read. */
static struct path read_link(pid_t tid, const char *entry)
{
    struct path target = {.text = ""};
    if (readlink(in_proc(tid, entry, "").text, target.text, PATH_MAX) < 0)
        target.text[0] = '\0';
    return target;
}

static struct path read_path(pid_t tid, uint64_t address)
{
    struct path path = {.text = ""};
    tracee_read(tid, address, path.text, PATH_MAX);
    return path;
}

/* A traced program gets no privileges from its file. Debuggers need ptrace themselves, and tracing would distort a
 * profile. */
static int reason_to_let_go(pid_t tid, const char *program)
{
    struct path path = as_ours(tid, program);
    struct stat file;
    if (stat(path.text, &file) != 0 || !S_ISREG(file.st_mode))
        return WATCHABLE;
    if (str_eq(path_name(program), "sudo") || (file.st_mode & S_ISUID) ||
        (file.st_mode & (S_ISGID | S_IXGRP)) == (S_ISGID | S_IXGRP) ||
        getxattr(path.text, "security.capability", NULL, 0) > 0)
        return LET_GO_PRIVILEGED;
    if (access(path.text, R_OK) != 0 && access(path.text, X_OK) == 0)
        return LET_GO_UNREADABLE;
    return is_debugger_or_profiler(path_name(program)) ? LET_GO_TOOL : WATCHABLE;
}

static void add_text(struct buffer *out, const char *text)
{
    buffer_add_bytes(out, text, strlen(text) + 1);
}

void tracer_add_folder(struct tracer *tracer, const struct thread *thread, bool matters)
{
    add_text(&tracer->text, matters ? read_link(thread->tid, "cwd").text : "");
}

static uint32_t add_strings(struct buffer *out, pid_t tid, uint64_t list, size_t word)
{
    uint32_t count = 0;
    for (uint64_t string; (string = tracee_number(tid, list + count * word, word)); count++)
        tracee_add_string(tid, string, out);
    return count;
}

struct launch_in_memory {
    struct path name;
    struct path program;
    uint64_t arguments;
    uint64_t environment;
    size_t word;
};

static void tell_launch(struct tracer *tracer, const struct thread *thread, const struct launch_in_memory *launch,
                        struct trace_event event)
{
    add_text(&tracer->text, launch->name.text);
    add_text(&tracer->text, launch->program.text);
    tracer_add_folder(tracer, thread, true);
    event.argument_count = add_strings(&tracer->text, thread->tid, launch->arguments, launch->word);
    add_strings(&tracer->text, thread->tid, launch->environment, launch->word);
    tracer_tell(tracer, thread, event);
}

static struct launch_in_memory launch_of_call(const struct thread *thread, size_t word)
{
    const uint64_t *arguments = thread->arguments + (thread->call == CALL_EXECVEAT);
    struct path name = read_path(thread->tid, arguments[0]);
    if (thread->call == CALL_EXECVEAT && name.text[0] != '/' && (int)thread->arguments[0] != AT_FDCWD) {
        struct path rest = name;
        (void)snprintf(name.text, sizeof name.text, "/proc/self/fd/%d%s%.*s", (int)thread->arguments[0],
                       *rest.text ? "/" : "", PATH_MAX, rest.text);
    }
    return (struct launch_in_memory){
        .name = name, .program = name, .arguments = arguments[1], .environment = arguments[2], .word = word};
}

void tracer_before_exec(struct tracer *tracer, struct thread *thread, size_t word)
{
    struct launch_in_memory launch = launch_of_call(thread, word);
    /* A process can hide its memory from us. We then cannot know what it starts. */
    int reason = *launch.name.text ? reason_to_let_go(thread->tid, launch.name.text) : LET_GO_UNREADABLE;
    if (reason == WATCHABLE)
        return;
    tell_launch(tracer, thread, &launch, (struct trace_event){.kind = TRACE_LET_GO, .number = reason});
    tracer_let_go(tracer, thread->pid, thread);
}

void tracer_after_failed_exec(struct tracer *tracer, struct thread *thread, size_t word, int error)
{
    struct launch_in_memory launch = launch_of_call(thread, word);
    struct stat file;
    if (error > 0 && lstat(as_ours(thread->tid, launch.name.text).text, &file) == 0 && !S_ISDIR(file.st_mode))
        tell_launch(tracer, thread, &launch, (struct trace_event){.kind = TRACE_EXEC_FAILED, .number = error});
}

static uint64_t inode_of(struct path path)
{
    struct stat file;
    return stat(path.text, &file) == 0 ? file.st_ino : 0;
}

/* Uses the path as given, because Python finds its environment by that. For a script it is the first argument. */
static struct path find_program(pid_t tid, const struct launch_in_memory *launch, uint64_t inode)
{
    if (!inode || (inode_of(as_ours(tid, launch->name.text)) == inode && !str_starts(launch->name.text, "/proc/")))
        return launch->name;
    struct path interpreter = read_path(tid, tracee_number(tid, launch->arguments, launch->word));
    return interpreter.text[0] == '/' && inode_of(as_ours(tid, interpreter.text)) == inode ? interpreter
                                                                                           : read_link(tid, "exe");
}

void tracer_after_exec(struct tracer *tracer, struct thread *thread)
{
    struct registers registers;
    if (!registers_read(thread->tid, &registers)) {
        tracer_tell(tracer, thread, (struct trace_event){.kind = TRACE_LET_GO, .number = LET_GO_UNREADABLE});
        tracer_let_go(tracer, thread->pid, thread);
        return;
    }
    struct first_stack stack = first_stack_read(&registers);
    struct launch_in_memory launch = {.name = read_path(thread->tid, stack.name),
                                      .arguments = stack.arguments,
                                      .environment = stack.environment,
                                      .word = registers.word};
    uint64_t inode = inode_of(in_proc(thread->tid, "exe", ""));
    launch.program = find_program(thread->tid, &launch, inode);
    thread->image = stack.image;
    /* A name that leads through a descriptor, as fexecve's does, may have gone with the exec. */
    thread->execs_itself =
        inode && (str_starts(launch.name.text, "/dev/fd/") || str_starts(launch.name.text, "/proc/self/fd/"));
    const char *file = thread->execs_itself ? OWN_PROGRAM : launch.name.text;
    int reason = thread->is_resting ? reason_to_let_go(thread->tid, file) : WATCHABLE;
    tell_launch(tracer, thread, &launch,
                reason == WATCHABLE
                    ? (struct trace_event){.kind = TRACE_START, .number = stack.image.is_musl, .address = inode}
                    : (struct trace_event){.kind = TRACE_LET_GO, .number = reason});
    /* A resting thread did not stop before its exec, so the exec ran traced and gave no privileges. */
    if (reason == LET_GO_PRIVILEGED && (thread->execs_itself || str_eq(launch.name.text, launch.program.text)))
        memcpy(thread->exec_again, (uint64_t[]){stack.name, stack.arguments, stack.environment},
               sizeof thread->exec_again);
    else if (reason != WATCHABLE)
        tracer_let_go(tracer, thread->pid, thread);
}
