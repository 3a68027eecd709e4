#include "host/child.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 1 << 20, PAUSE_IN_MS = 2 };

char **ended_by_null(struct arena *arena, const string_list *list)
{
    char **words = arena_alloc(arena, (list->count + 1) * sizeof *words);
    for (size_t i = 0; i < list->count; i++)
        words[i] = (char *)list->items[i];
    return words;
}

static pid_t start(char *const *words, char *const *environment, int output)
{
    pid_t child = fork();
    if (child == 0) {
        int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
        dup2(output, STDOUT_FILENO);
        dup2(nothing, STDIN_FILENO);
        if (dup2(nothing, STDERR_FILENO) < 0)
            close(STDERR_FILENO);
        execve(words[0], words, environment);
        _exit(1);
    }
    return child;
}

static bool read_all(int input, long long deadline, struct buffer *out)
{
    char block[4096];
    for (long long left = deadline - now_in_ms(); left > 0 && out->length < MOST_OUTPUT;
         left = deadline - now_in_ms()) {
        ssize_t got = poll(&(struct pollfd){.fd = input, .events = POLLIN, .revents = 0}, 1, (int)left) > 0
                          ? read(input, block, sizeof block)
                          : -1;
        if (got <= 0)
            return got == 0;
        buffer_add_bytes(out, block, (size_t)got);
    }
    return false;
}

/* A program that hangs in a broken driver survives even SIGKILL, so never wait for it without a limit. */
static int exit_status(pid_t child, long long deadline)
{
    do {
        int status = 0;
        pid_t ended = waitpid(child, &status, WNOHANG);
        if (ended)
            return ended == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
        poll(NULL, 0, PAUSE_IN_MS);
    } while (now_in_ms() < deadline);
    kill(child, SIGKILL);
    return -1;
}

struct reply host_run(const struct host *host, const string_list *command, const string_list *environment,
                      int limit_in_seconds)
{
    int ends[2];
    if (host->root || pipe2(ends, O_CLOEXEC) != 0)
        return (struct reply){.status = -1};
    long long deadline = now_in_ms() + limit_in_seconds * 1000LL;
    pid_t child = start(ended_by_null(host->arena, command),
                        environment ? ended_by_null(host->arena, environment) : environ, ends[1]);
    close(ends[1]);
    struct buffer out = buffer_new(host->arena);
    bool whole = child > 0 && read_all(ends[0], deadline, &out);
    close(ends[0]);
    int status = child > 0 ? exit_status(child, deadline) : -1;
    return (struct reply){.output = child > 0 ? out.text : NULL, .status = whole ? status : -1};
}

void drop_streams(void)
{
    enum { MOST_INHERITED = 256 };
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = 0; stream < MOST_INHERITED; stream++) {
        if (stream == STDERR_FILENO || fcntl(stream, F_GETFD) != 0) /* our own are closed on exec */
            continue;
        if (stream > STDERR_FILENO || dup2(nothing, stream) < 0)
            close(stream);
    }
    if (nothing >= 0)
        close(nothing);
}
