/* A stand-in for the amdgpu kernel driver: enough for the real HSA and HIP runtimes to list GPUs and load code for
 * them. No kernel ever runs. It is preloaded in a scratch root, whose /sys has the topology and whose device nodes are
 * empty files. The layouts are those of <linux/kfd_ioctl.h>, which does not compile without libdrm's headers. */
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    GET_VERSION = 0x01,
    GET_CLOCK_COUNTERS = 0x05,
    CREATE_EVENT = 0x08,
    WAIT_EVENTS = 0x0c,
    GET_APERTURES = 0x14,
    ALLOCATE = 0x16,
    SET_XNACK_MODE = 0x21,
};

enum { WAIT_TIMED_OUT = 1, FAMILY_NAVI = 143 };

struct apertures {
    uint64_t lds[2], scratch[2], memory[2]; /* first and last address */
    uint32_t gpu_id, padding;
};

struct apertures_request {
    struct apertures *each;
    uint32_t count;
};

static uint32_t gpu_id_of(unsigned node)
{
    char text[128];
    (void)snprintf(text, sizeof text, "/sys/devices/virtual/kfd/kfd/topology/nodes/%u/gpu_id", node);
    FILE *file = fopen(text, "r");
    if (!file)
        return 0;
    uint32_t id = fgets(text, sizeof text, file) ? (uint32_t)strtoul(text, NULL, 10) : 0;
    (void)fclose(file);
    return id;
}

/* Node 0 is the CPU. */
static void list_apertures(struct apertures_request *request)
{
    const uint64_t window = 1ULL << 48;
    uint32_t count = 0;
    for (; count < request->count && gpu_id_of(count + 1); count++)
        request->each[count] = (struct apertures){.lds = {window, window + UINT32_MAX},
                                                  .scratch = {2 * window, 2 * window + UINT32_MAX},
                                                  .memory = {1 << 24, window / 2 - 1},
                                                  .gpu_id = gpu_id_of(count + 1)};
    request->count = count;
}

static void answer(unsigned command, void *argument)
{
    static _Atomic uint32_t serial;
    uint32_t *words = argument;
    uint64_t *longs = argument;
    switch (command) {
    case GET_VERSION:
        words[0] = 1;
        words[1] = 11;
        break;
    case GET_CLOCK_COUNTERS:
        longs[3] = 1000000000; /* the system clock's frequency */
        break;
    case CREATE_EVENT:
        words[6] = words[7] = ++serial % 4096; /* its id and its slot */
        break;
    case WAIT_EVENTS:
        usleep(2000);
        words[5] = WAIT_TIMED_OUT;
        break;
    case GET_APERTURES:
        list_apertures(argument);
        break;
    case ALLOCATE:
        longs[2] = ++serial; /* its handle */
        break;
    case SET_XNACK_MODE:
        words[0] = words[0] == 1; /* a negative number asks for the default, which is off */
        break;
    default:
        break;
    }
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's own names are reserved ones */
int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (_IOC_TYPE(request) != 'K')
        return (int)syscall(SYS_ioctl, descriptor, request, argument);
    answer(_IOC_NR(request), argument);
    return 0;
}

/* Only a device node is mapped while it is empty. It gives plain memory. */
void *mmap(void *address, size_t length, int protection, int flags, int descriptor, off_t offset)
{
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_size == 0) {
        flags = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        descriptor = -1;
        offset = 0;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)syscall(SYS_mmap, address, length, protection, flags, descriptor, offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* libdrm_amdgpu. A handle holds the descriptor of its render node. */
int amdgpu_device_initialize(int descriptor, uint32_t *major, uint32_t *minor, int **handle)
{
    *major = 3;
    *minor = 54;
    *handle = malloc(sizeof **handle);
    if (!*handle)
        return -ENOMEM;
    **handle = descriptor;
    return 0;
}

int amdgpu_device_deinitialize(int *handle)
{
    free(handle);
    return 0;
}

int amdgpu_device_get_fd(const int *handle)
{
    return *handle;
}

int amdgpu_query_gpu_info(const int *handle, uint32_t *information)
{
    (void)handle;
    information[0] = information[1] = information[2] = 0; /* the chip and its revisions */
    information[3] = FAMILY_NAVI;
    return 0;
}

const char *amdgpu_get_marketing_name(const int *handle)
{
    (void)handle;
    return "Stand-in";
}
