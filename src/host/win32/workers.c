#include "host/workers.h"

#include "host/win32/win32.h"

#include <process.h>

struct worker {
    void (*work)(void *context, size_t worker);
    void *context;
    size_t number;
    HANDLE thread;
};

static SRWLOCK lock = SRWLOCK_INIT;

void system_lock(void)
{
    AcquireSRWLockExclusive(&lock);
}

void system_unlock(void)
{
    ReleaseSRWLockExclusive(&lock);
}

size_t host_count_cores(void)
{
    DWORD_PTR allowed = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &(DWORD_PTR){0});
    return allowed ? (size_t)__builtin_popcountll(allowed) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

static unsigned WINAPI start_worker(void *argument)
{
    const struct worker *worker = argument;
    worker->work(worker->context, worker->number);
    return 0;
}

/* A thread's stack is as large as the first one's, which the linker sets. */
void host_run_workers(struct arena *arena, size_t count, void (*work)(void *context, size_t worker), void *context)
{
    struct worker *workers = arena_alloc(arena, count * sizeof *workers);
    size_t started = 1;
    for (; started < count; started++) {
        workers[started] = (struct worker){.work = work, .context = context, .number = started};
        workers[started].thread = (HANDLE)_beginthreadex(NULL, 0, start_worker, &workers[started], 0, NULL);
        if (!workers[started].thread)
            break;
    }
    work(context, 0);
    while (--started) {
        WaitForSingleObject(workers[started].thread, INFINITE);
        CloseHandle(workers[started].thread);
    }
}
