#include "trace/watch.h"

#include "base/buffer.h"
#include "host/child.h"
#include "trace/ptrace/relay.h"
#include "trace/ptrace/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 126, NOT_FOUND = 127, PIPE_SIZE = 1 << 20 };

struct start {
    const char *path;
    char **words;
    char **environment;
    char **shell_words;
    int *exec_error; /* shared with the child */
};

/* A shell runs a text file that has no #! line itself. */
static bool is_text(const char *path)
{
    char head[128];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, head, sizeof head);
    const char *line_end = size < 0 ? NULL : memchr(head, '\n', (size_t)size);
    return size >= 0 && !memchr(head, 0, line_end ? (size_t)(line_end - head) : (size_t)size);
}

/* The tracer answers once it is attached, and closes the socket if it cannot attach. */
static void wait_for_tracer(pid_t tracer, int line)
{
    pid_t self = getpid();
    char answer = 0;
    (void)prctl(PR_SET_PTRACER, tracer, 0, 0, 0); /* Yama lets only an ancestor trace us otherwise */
    if (send(line, &self, sizeof self, MSG_NOSIGNAL) > 0)
        (void)recv(line, &answer, 1, 0);
}

static void become_command(const struct start *start, const struct relay *relay)
{
    relay_restore_signals(relay);
    execve(start->path, start->words, start->environment);
    int error = errno;
    if (error == ENOEXEC && is_text(start->path))
        execve(start->shell_words[0], start->shell_words, start->environment);
    *start->exec_error = error;
    _exit(error == ENOENT ? NOT_FOUND : CANNOT_RUN);
}

/* Returns the command's pid, or a negative errno. */
static pid_t start_command(struct arena *arena, const struct start *start, struct relay *relay, bool watches_all,
                           const int events[2])
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return -errno;
    pid_t tracer = fork();
    if (tracer == 0) {
        close(line[0]);
        close(events[0]);
        tracer_run(arena, line[1], events[1], watches_all);
        _exit(0);
    }
    close(line[1]);
    pid_t command = fork();
    if (command == 0) {
        wait_for_tracer(tracer, line[0]);
        become_command(start, relay);
    }
    command = command < 0 ? -errno : command;
    close(line[0]);
    relay->tracer = tracer;
    return command;
}

/* Returns whether there may be more. */
static bool read_events(int input, struct buffer *pending, struct watch *watch)
{
    char block[1 << 16];
    ssize_t got = read(input, block, sizeof block);
    if (got <= 0)
        return got < 0 && errno == EINTR;
    buffer_add_bytes(pending, block, (size_t)got);
    size_t at = 0;
    for (struct trace_event event; pending->length - at >= sizeof event; at += sizeof event + event.length) {
        memcpy(&event, pending->text + at, sizeof event);
        if (pending->length - at - sizeof event < event.length)
            break;
        watch->see(watch, &event, pending->text + at + sizeof event);
    }
    pending->length -= at;
    memmove(pending->text, pending->text + at, pending->length);
    return true;
}

static void follow(struct arena *arena, struct relay *relay, int events, struct watch *watch)
{
    struct buffer pending = buffer_new(arena);
    struct pollfd sources[] = {{.fd = relay->signals, .events = POLLIN, .revents = 0},
                               {.fd = events, .events = POLLIN, .revents = 0}};
    while (!relay->has_ended || sources[1].fd >= 0) {
        if (poll(sources, COUNT(sources), -1) <= 0)
            continue;
        if (sources[0].revents)
            relay_take_signal(relay);
        if (sources[1].revents && !read_events(events, &pending, watch))
            sources[1].fd = -1;
    }
}

static struct start prepare(struct host *host, const char *path, const string_list *words)
{
    struct arena *arena = host->arena;
    string_list by_shell = str_words(arena, "/bin/sh", "");
    for (size_t i = 0; i < words->count; i++)
        list_add(arena, &by_shell, i ? words->items[i] : path);
    return (struct start){.path = path,
                          .words = ended_by_null(arena, words),
                          .environment = ended_by_null(arena, &host->environment),
                          .shell_words = ended_by_null(arena, &by_shell),
                          .exec_error =
                              mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
}

struct ending host_watch(struct host *host, const char *path, const string_list *words, struct watch *watch)
{
    struct start start = prepare(host, path, words);
    struct relay relay;
    int events[2];
    if (start.exec_error == MAP_FAILED || pipe2(events, O_CLOEXEC) != 0 || !relay_open(&relay))
        return (struct ending){.status = CANNOT_RUN << 8, .exec_error = errno};
    (void)fcntl(events[0], F_SETPIPE_SZ, PIPE_SIZE);
    pid_t command = start_command(host->arena, &start, &relay, watch->watches_all, events);
    close(events[1]);
    if (command > 0) {
        if (watch->drops_streams)
            drop_streams();
        relay_start(&relay, command);
        follow(host->arena, &relay, events[0], watch);
    }
    close(events[0]);
    relay_close(&relay);
    struct ending ending = {.pid = command,
                            .status = command > 0 ? relay.status : CANNOT_RUN << 8,
                            .exec_error = command > 0 ? *start.exec_error : -command};
    munmap(start.exec_error, sizeof(int));
    return ending;
}

void host_die_by(int signal)
{
    (void)prctl(PR_SET_DUMPABLE, 0, 0, 0, 0); /* ours would take the place of the command's */
    take_default_action(signal);
}
