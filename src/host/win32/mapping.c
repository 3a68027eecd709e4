/* Memory, and mapped files. Windows lets no one truncate a file that is mapped. */
#include "host/output.h"
#include "host/pages.h"
#include "host/win32/win32.h"

#include <stdatomic.h>

enum { GRANULE = 64 << 10 };

static void *take(size_t size, bool will_be_filled)
{
    (void)will_be_filled;
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

static void give_back(void *memory, size_t size)
{
    (void)size;
    VirtualFree(memory, 0, MEM_RELEASE);
}

const struct page_source host_pages = {.take = take, .give_back = give_back};

bool host_take_news_of_shrinking(void)
{
    return false;
}

static LONG WINAPI end_on_lost_page(EXCEPTION_POINTERS *exception)
{
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_IN_PAGE_ERROR)
        return EXCEPTION_CONTINUE_SEARCH;
    (void)output_write_to(STANDARD_ERROR, "whyload: a disk or a share failed while a file on it was being read\n");
    _Exit(2);
}

struct bytes system_map(struct host *host, int descriptor, uint64_t offset, uint64_t size)
{
    static atomic_flag has_handler = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_handler))
        AddVectoredExceptionHandler(FALSE, end_on_lost_page);
    uint64_t skipped = offset % GRANULE;
    uint64_t start = offset - skipped;
    /* An invalid handle would ask for the paging file. */
    CLOSED_AT_END HANDLE section =
        descriptor < 0 ? NULL : CreateFileMappingW(handle_of(descriptor), NULL, PAGE_READONLY, 0, 0, NULL);
    void *memory =
        section ? MapViewOfFile(section, FILE_MAP_READ, (DWORD)(start >> 32), (DWORD)start, skipped + size) : NULL;
    if (!memory)
        return (struct bytes){0};
    struct bytes *mapping = NEW(host->arena, struct bytes, .data = memory, .size = skipped + size);
    list_add(host->arena, &host->shared->mappings, mapping);
    host->shared->newly_mapped += size;
    return bytes_slice(*mapping, skipped, size);
}

/* Unlocking pages that are not locked takes them out of the working set. */
void system_release(struct bytes mapping)
{
    VirtualUnlock((void *)mapping.data, mapping.size);
}

void system_unmap(struct bytes mapping)
{
    UnmapViewOfFile(mapping.data);
}
