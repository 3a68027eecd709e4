/* Prints the PCI address and the target of each GPU that HIP lists, and fails if there is none. */
#include <stdio.h>
#include <string.h>

int hipGetDeviceCount(int *count);
int hipDeviceGetPCIBusId(char *address, int size, int device);
int hipGetDeviceProperties(void *properties, int device);

int main(void)
{
    int count = 0;
    if (hipGetDeviceCount(&count) != 0)
        return 1;
    for (int device = 0; device < count; device++) {
        char address[32] = "";
        _Alignas(8) char properties[4096] = ""; /* the struct changes with each release; only the target starts so */
        hipDeviceGetPCIBusId(address, sizeof address, device);
        hipGetDeviceProperties(properties, device);
        const char *target = memmem(properties, sizeof properties, "gfx", 3);
        printf("%s %.*s\n", address, target ? (int)strcspn(target, ":") : 0, target ? target : "");
    }
    return count == 0;
}
