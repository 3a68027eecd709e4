#include "host/clock.h"

#include "host/identity.h"

#include <signal.h>
#include <sys/time.h>
#include <time.h>

long long now_in_ms(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

const char *host_time(struct arena *arena)
{
    char text[32];
    struct tm parts = {0};
    gmtime_r(&(time_t){time(NULL)}, &parts);
    return str_copy(arena, text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts));
}

void cpu_timer_start(int period_in_ms, void (*tick)(int unused))
{
    struct timeval period = {.tv_usec = period_in_ms * 1000L};
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_interval = period, .it_value = period}, NULL);
}
