/* Running a program, and waiting for it. */
#include "host/job.h"

#include "host/win32/launch.h"
#include "host/write.h"

enum { MOST_OUTPUT = 4 << 20, PAUSE_IN_MS = 5, BEAT_IN_MS = 200 };

/* Returns whether there was some. Lines end as on Linux. */
static bool take_output(struct pipe *pipe, struct buffer *out)
{
    char block[16 << 10];
    size_t size = win32_take(pipe, block, sizeof block);
    for (size_t i = 0; i < size && out->length < MOST_OUTPUT; i++) {
        out->length -= block[i] == '\n' && out->length && out->text[out->length - 1] == '\r';
        if (block[i])
            buffer_add_char(out, block[i]);
    }
    return size > 0;
}

static void beat(const struct job *job)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    CLOSED_AT_END HANDLE file = job->heartbeat ? win32_open(job->heartbeat, FILE_WRITE_ATTRIBUTES, 0) : NULL;
    if (file)
        SetFileTime(file, NULL, NULL, &now);
}

/* An NTSTATUS would be negative here, so it becomes what a shell on Linux gives for a crash. */
static int wait_for(const struct job *job, const struct child *child, struct pipe *pipe, struct buffer *out)
{
    enum { CRASHED = JOB_SIGNALLED + 11, INTERRUPTED = JOB_SIGNALLED + 2 };
    DWORD status = 0;
    long long start = now_in_ms();
    for (long long next_beat = start; !win32_has_ended(child, take_output(pipe, out) ? 0 : PAUSE_IN_MS, &status);) {
        long long now = now_in_ms();
        if (job->limit_in_seconds && now - start > job->limit_in_seconds * 1000LL) {
            TerminateProcess(child->process, 1);
            return JOB_TOO_SLOW;
        }
        if (now >= next_beat) {
            beat(job);
            next_beat = now + BEAT_IN_MS;
        }
    }
    return status == STATUS_CONTROL_C_EXIT ? INTERRUPTED : status > INT_MAX ? CRASHED : (int)status;
}

/* The output is null if it was not started. */
static struct reply run(struct arena *arena, const struct job *job, struct launch *launch, struct pipe *pipe)
{
    struct child child;
    int lock = job->lock ? host_lock(job->lock, true) : -1;
    if (lock >= 0)
        SetHandleInformation(handle_of(lock), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    launch->program = job->command.items[0];
    launch->words = &job->command;
    launch->ends_with_us = !job->lock;
    bool has_started = (!job->lock || lock >= 0) && win32_launch(arena, launch, &child) == 0;
    host_unlock(lock);
    win32_close_end(&pipe->theirs);
    struct reply reply = {.status = JOB_NOT_STARTED};
    if (has_started) {
        struct buffer out = buffer_new(arena);
        reply.status = wait_for(job, &child, pipe, &out);
        win32_forget(&child);
        while (out.length < MOST_OUTPUT && take_output(pipe, &out))
            continue;
        reply.output = out.text;
    }
    win32_close_end(&pipe->ours);
    return reply;
}

struct reply host_run_job(struct arena *arena, const struct job *job)
{
    struct pipe pipe = {0};
    if (job->is_captured && !win32_open_pipe(&pipe))
        return (struct reply){.output = "", .status = JOB_NOT_STARTED};
    HANDLE input = !job->is_captured && stream_is_terminal(STANDARD_INPUT) ? win32_stream(STANDARD_INPUT) : NULL;
    HANDLE output = job->is_captured ? pipe.theirs : win32_stream(STANDARD_ERROR);
    win32_survive_interrupts(true);
    struct reply reply =
        run(arena, job, &(struct launch){.environment = &job->environment, .streams = {input, output, output}}, &pipe);
    beat(job);
    win32_survive_interrupts(false);
    return (struct reply){.output = reply.output ? reply.output : "", .status = reply.status};
}

struct reply host_run(const struct host *host, const string_list *command, const string_list *environment,
                      int limit_in_seconds)
{
    struct pipe pipe = {0};
    if (host->root || !win32_open_pipe(&pipe))
        return (struct reply){.status = -1};
    struct reply reply =
        run(host->arena, &(struct job){.command = *command, .limit_in_seconds = limit_in_seconds},
            &(struct launch){.environment = environment, .streams[STANDARD_OUTPUT] = pipe.theirs}, &pipe);
    reply.status = reply.status >= JOB_NOT_STARTED ? -1 : reply.status;
    return reply;
}
