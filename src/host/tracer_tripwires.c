/* Importing a framework takes tens of thousands of system calls, of which few bear on loading. Python reaches those
 * few through four of glibc's functions. So its first thread dozes: it runs at full speed until it enters one.
 *
 * A wire is a perf event on one of the CPU's debug registers. Unlike a breakpoint of ptrace's, it goes when our
 * descriptor does, and its signal is one that a program ignores. */
#include "host/tracer.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From linux/perf_event.h and its like, which musl's compiler does not have. */
enum {
    TYPE_BREAKPOINT = 5,
    READ_GROUP = 8,
    STARTS_DISABLED = 1 << 0,
    IN_USER_CODE_ONLY = 1 << 5 | 1 << 6,
    ON_EXECUTION = 4,
    ENABLE = 0x2400,
    DISABLE = 0x2401,
    GET_SIGNAL_MASK = 0x420a,
};

struct event_attributes {
    uint32_t type, size;
    uint64_t config, period, sample_type, read_format, flags;
    uint32_t wakeup_events, breakpoint_type;
    uint64_t address, length;
};

/* dlopen and dlclose both run under the first. Through the last, the program could block our signal, and then find it
 * pending. */
static const char *const functions[TRIPWIRES] = {"_dl_catch_exception", "write", "execve", "pthread_sigmask"};

/* The first wire leads a group, which is switched on and off as one. */
static bool add_wire(struct tripwires *wires, pid_t tid, uint64_t address)
{
    struct event_attributes attributes = {.type = TYPE_BREAKPOINT,
                                          .size = sizeof attributes,
                                          .period = 1,
                                          .read_format = READ_GROUP,
                                          .flags = IN_USER_CODE_ONLY | (wires->count ? 0 : STARTS_DISABLED),
                                          .breakpoint_type = ON_EXECUTION,
                                          .address = address,
                                          .length = sizeof address};
    int event = (int)syscall(SYS_perf_event_open, &attributes, tid, -1, wires->count ? wires->events[0] : -1, 0UL);
    if (event < 0)
        return false;
    wires->addresses[wires->count] = address;
    wires->events[wires->count++] = event;
    return fcntl(event, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) == 0 &&
           fcntl(event, F_SETSIG, SIGURG) == 0 && fcntl(event, F_SETFL, O_ASYNC) == 0;
}

static bool lay(struct thread *thread)
{
    struct registers registers;
    if (!registers_read(thread->tid, &registers) || !registers_are_x86_64(&registers))
        return false;
    if (!mapped_function(&registers, thread->image.libc_start, "pthread_create"))
        return false; /* before glibc 2.34, libpthread has a write of its own */
    for (size_t i = 0; i < TRIPWIRES; i++) {
        uint64_t address = mapped_function(&registers, thread->image.libc_start, functions[i]);
        address = address ? address : mapped_function(&registers, thread->image.loader_start, functions[i]);
        if (!address || !add_wire(&thread->wires, thread->tid, address))
            return false;
    }
    return true;
}

static bool blocks_the_signal(pid_t tid)
{
    uint64_t mask = 0;
    return tracee_request(GET_SIGNAL_MASK, tid, sizeof mask, (uintptr_t)&mask) != 0 || (mask >> (SIGURG - 1) & 1);
}

bool tripwires_arm(struct thread *thread)
{
    struct tripwires *wires = &thread->wires;
    if (wires->have_failed || !thread->image.is_python || thread->image.binds_lazily || !thread->image.libc_start ||
        thread->tid != thread->pid || blocks_the_signal(thread->tid))
        return false;
    wires->are_armed = (wires->count || lay(thread)) && ioctl(wires->events[0], ENABLE, 0) == 0;
    if (!wires->are_armed) {
        tripwires_remove(thread);
        wires->have_failed = true;
    }
    return wires->are_armed;
}

static bool stands_on_a_wire(const struct thread *thread)
{
    struct registers registers;
    if (!registers_read(thread->tid, &registers))
        return false;
    for (size_t i = 0; i < TRIPWIRES; i++)
        if (thread->wires.addresses[i] == registers_get(&registers, SLOT_INSTRUCTION))
            return true;
    return false;
}

/* The kernel counts each crossing, also where the signal was blocked or came late. */
bool tripwires_disarm(struct thread *thread)
{
    struct tripwires *wires = &thread->wires;
    struct {
        uint64_t count, crossings[TRIPWIRES];
    } group = {0};
    if (!wires->are_armed)
        return true;
    wires->are_armed = false;
    bool is_read = ioctl(wires->events[0], DISABLE, 0) == 0 && read(wires->events[0], &group, sizeof group) > 0;
    uint64_t before = wires->crossings;
    wires->crossings = 0;
    for (size_t i = 0; i < TRIPWIRES; i++)
        wires->crossings += group.crossings[i];
    wires->have_failed = !is_read || wires->crossings - before > stands_on_a_wire(thread);
    return !wires->have_failed;
}

bool tripwires_sent(const struct thread *thread, int signal)
{
    siginfo_t details;
    if (signal != SIGURG || tracee_request(PTRACE_GETSIGINFO, thread->tid, 0, (uintptr_t)&details) != 0)
        return false;
    for (size_t i = 0; i < thread->wires.count; i++)
        if (details.si_code == POLL_IN && details.si_fd == thread->wires.events[i])
            return true;
    return false;
}

void tripwires_remove(struct thread *thread)
{
    while (thread->wires.count)
        close(thread->wires.events[--thread->wires.count]);
    thread->wires = (struct tripwires){0};
}
