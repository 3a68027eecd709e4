/* Maps files, and survives another process truncating them. */
#include "host/system.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_PAGE = 64 << 10 };

/* A flag is the only way for a signal handler to report. The signal goes to the thread that touched the page. */
static _Thread_local volatile sig_atomic_t lost_a_page;

/* The parsers accept any bytes, so a page of zeros lets them finish. The flag is checked before reporting. */
static void replace_lost_page(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *start = (char *)info->si_addr - (uintptr_t)info->si_addr % page;
    if (info->si_code != BUS_ADRERR ||
        mmap(start, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
    lost_a_page = true;
    errno = saved;
}

void system_note_shrinking(void)
{
    lost_a_page = true;
}

bool host_take_news_of_shrinking(void)
{
    bool news = lost_a_page;
    lost_a_page = false;
    return news;
}

struct bytes system_map(struct host *host, int descriptor, uint64_t offset, uint64_t size)
{
    struct host_shared *shared = host->shared;
    if (!shared->mappings.count)
        sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO}, NULL);
    uint64_t skipped = offset % LARGEST_PAGE;
    void *memory = mmap(NULL, skipped + size, PROT_READ, MAP_PRIVATE, descriptor, (off_t)(offset - skipped));
    if (memory == MAP_FAILED)
        return (struct bytes){0};
    struct bytes *mapping = NEW(host->arena, struct bytes, .data = memory, .size = skipped + size);
    list_add(host->arena, &shared->mappings, mapping);
    shared->newly_mapped += size;
    return bytes_slice(*mapping, skipped, size);
}

void system_release(struct bytes mapping)
{
    madvise((void *)mapping.data, mapping.size, MADV_DONTNEED);
}

void system_unmap(struct bytes mapping)
{
    munmap((void *)mapping.data, mapping.size);
}
