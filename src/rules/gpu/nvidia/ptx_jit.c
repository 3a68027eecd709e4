/* The driver's compiler for PTX: the variables that force or forbid its use, and the library that holds it. */
#include "facts/kernels.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/install.h"
#include "rules/wording.h"

static const char compiler[] = "libnvidia-ptxjitcompiler.so.1";

static kernel_groups only_ptx(struct arena *arena, const kernel_groups *groups)
{
    kernel_groups kept = {0};
    EACH (group, groups) {
        struct kernel_group *copy = NEW(arena, struct kernel_group, .files = group->files);
        EACH (code, &group->codes)
            if (code->ptx)
                list_add(arena, &copy->codes, code);
        list_add(arena, &kept, copy);
    }
    return kept;
}

/* kernels_fit leaves out a file with no code, so one file with PTX is taken as enough. */
bool explain_forced_ptx(const struct rule_context *context, const struct stack *stack, const struct device *device,
                        const struct object *object)
{
    if (!context->facts->gpu.forces_ptx || !object)
        return false;
    struct arena *arena = context->arena;
    struct queries *queries = context->target->queries;
    kernel_groups groups = queries->kernels(queries, object->real_path, NULL);
    kernel_groups ptx = only_ptx(arena, &groups);
    const char *version = NULL;
    if (!groups.count ||
        kernels_fit(&ptx, gpu_kind_of(arena, device->capability, stack->cuda), true, &version) != FIT_NONE)
        return false;
    struct finding *finding =
        stack_finding(context, FINDING_GPU_ARCH_UNSUPPORTED, stack->order, "a kernel starts",
                      "CUDA_FORCE_PTX_JIT makes the driver ignore machine code, and there is no PTX for %s",
                      device_in_words(arena, device));
    finding->variable = "CUDA_FORCE_PTX_JIT";
    evidence_add_file(context, finding, object->path, EVIDENCE_HAS, "%s: %s", words_for_object(object),
                      kernels_in_words(arena, &groups));
    fix_add_setting(context, finding, "unset it", finding->variable, NULL);
    return true;
}

/* Under WSL the driver takes it from a folder of Windows, which the model does not search. */
static bool lacks_compiler(const struct rule_context *context)
{
    EACH (request, &context->load->requests)
        if (request_failed(request) && str_eq(request->name, compiler))
            return !context->facts->system.is_wsl;
    return false;
}

bool explain_no_ptx_compiler(const struct rule_context *context, const struct stack *stack, const struct device *device,
                             const struct object *object)
{
    const char *only = str_format(context->arena, "%s has only PTX for %s", words_for_object(object),
                                  device_in_words(context->arena, device));
    if (context->facts->gpu.forbids_ptx) {
        struct finding *finding = stack_finding(context, FINDING_GPU_ARCH_UNSUPPORTED, stack->order, "a kernel starts",
                                                "%s, and CUDA_DISABLE_PTX_JIT forbids compiling it", only);
        finding->variable = "CUDA_DISABLE_PTX_JIT";
        evidence_add(context->arena, &finding->evidence, EVIDENCE_NOTE,
                     "kernels that are already in the driver's cache still run");
        fix_add_setting(context, finding, "unset it", finding->variable, NULL);
        return true;
    }
    if (!lacks_compiler(context))
        return false;
    struct finding *finding = stack_finding(context, FINDING_DRIVER_MISSING, stack->order, "a kernel starts",
                                            "%s, and the driver's compiler, %s, is not found", only, compiler);
    list_add(context->arena, &finding->libraries, compiler);
    advise_driver_part(context, finding, compiler);
    return true;
}

/* On an H100, cublasCreate failed without it in PyTorch, but not in JAX or CuPy. */
void doubt_cublas_without_ptx_compiler(const struct rule_context *context)
{
    if (lacks_compiler(context) && stack_object(context, "libcublas.so"))
        unknown_add(
            context,
            str_format(context->arena, "whether cuBLAS starts: %s, a part of the driver, is not found", compiler),
            command_of(context->arena, "whyload run -- COMMAND", NULL), true);
}
