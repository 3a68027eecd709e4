/* Stands in for NVIDIA's driver: one GPU of capability 7.5, enough for TensorFlow to list it. */
#include <stddef.h>
#include <stdio.h>
#include <sys/ioctl.h>

enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76, NOT_SUPPORTED = 801 };

static int answer(int *result, int value)
{
    *result = value;
    return 0;
}

/* Like a real driver and unlike the toolkit's stub, it turns to the kernel. */
int standin_refuses(void)
{
    return ioctl(-1, 0) < 0 ? NOT_SUPPORTED : 0;
}

int cuInit(unsigned flags)
{
    (void)flags;
    return 0;
}

int cuDeviceGetCount(int *count)
{
    return answer(count, 1);
}

int cuDeviceGet(int *device, int ordinal)
{
    return answer(device, ordinal);
}

int cuDriverGetVersion(int *version)
{
    return answer(version, 13000);
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    (void)device;
    if (attribute == CAPABILITY_MAJOR)
        return answer(value, 7);
    return answer(value, attribute == CAPABILITY_MINOR ? 5 : 64);
}

int cuDeviceComputeCapability(int *major, int *minor, int device)
{
    (void)device;
    *major = 7;
    return answer(minor, 5);
}

int cuDeviceGetName(char *name, int size, int device)
{
    (void)snprintf(name, (size_t)size, "Stand-in GPU %d", device);
    return 0;
}

int cuDeviceGetPCIBusId(char *id, int size, int device)
{
    (void)snprintf(id, (size_t)size, "0000:%02x:00.0", device + 1);
    return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    (void)device;
    *bytes = (size_t)8 << 30;
    return 0;
}
