#include "host/clock.h"

#include "host/identity.h"
#include "host/win32/win32.h"

enum { TICKS_IN_MS = 10000 };

static int period;
static void (*on_tick)(int unused);

long long now_in_ms(void)
{
    return (long long)GetTickCount64();
}

const char *host_time(struct arena *arena)
{
    SYSTEMTIME now;
    GetSystemTime(&now);
    return str_format(arena, "%04d-%02d-%02dT%02d:%02d:%02dZ", now.wYear, now.wMonth, now.wDay, now.wHour, now.wMinute,
                      now.wSecond);
}

static long long computed_ms(void)
{
    FILETIME times[4] = {0};
    GetProcessTimes(GetCurrentProcess(), &times[0], &times[1], &times[2], &times[3]);
    return (long long)(joined(times[3].dwHighDateTime, times[3].dwLowDateTime) / TICKS_IN_MS);
}

/* Windows has no timer for CPU time, so a thread looks. */
static DWORD WINAPI keep_time(void *unused)
{
    (void)unused;
    for (long long counted = computed_ms();; Sleep((DWORD)period))
        for (long long now = computed_ms(); counted + period <= now; counted += period)
            on_tick(0);
    return 0;
}

void cpu_timer_start(int period_in_ms, void (*tick)(int unused))
{
    if (on_tick)
        return;
    period = period_in_ms;
    on_tick = tick;
    CloseHandle(CreateThread(NULL, 0, keep_time, NULL, 0, NULL));
}
