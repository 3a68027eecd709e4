/* On Windows the driver's library can be there while the driver runs no GPU. */
#include "rules/gpu/nvidia/stack.h"

enum { DISABLED = 22, NO_DRIVER = 28 }; /* of Device Manager's codes */

static void explain_problem(const struct rule_context *context, const struct stack *stack, const struct device *device)
{
    const char *name = device_in_words(context->arena, device);
    if (device->problem == DISABLED) {
        fix_add_advice(
            context, stack_finding(context, FINDING_GPU_HIDDEN, stack->order, NULL, "%s is disabled in Windows", name),
            "enable it in Device Manager, under Display adapters");
        return;
    }
    struct finding *finding = stack_finding(context, FINDING_DRIVER_MISSING, stack->order, NULL,
                                            "Windows has stopped %s, with error code %u", name, device->problem);
    fix_add_advice(context, finding,
                   "restart Windows; if Device Manager still shows the code, install NVIDIA's driver again");
}

void check_windows_devices(const struct rule_context *context, const struct stack *stack)
{
    const struct gpu *gpu = &context->facts->gpu;
    if (gpu->assumed_devices || (gpu->sign && !gpu->devices.count))
        return;
    EACH (device, &gpu->devices)
        if (device->listed)
            return;
    const struct device *device = gpu->devices.count ? gpu->devices.items[0] : NULL;
    if (!device)
        fix_add_advice(context,
                       stack_finding(context, FINDING_DRIVER_MISSING, stack->order, NULL,
                                     "NVIDIA's driver is installed, but Windows lists no NVIDIA GPU"),
                       "on a laptop, leave the mode that uses only the integrated GPU; on a build machine, --driver "
                       "VERSION assumes a driver");
    else if (device->problem && device->problem != NO_DRIVER)
        explain_problem(context, stack, device);
    else
        fix_add_advice(context,
                       stack_finding(context, FINDING_DRIVER_MISSING, stack->order, NULL,
                                     "%s runs without NVIDIA's driver", device_in_words(context->arena, device)),
                       "install the driver for this GPU, from https://www.nvidia.com/drivers");
}
