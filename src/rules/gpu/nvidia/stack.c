#include "rules/gpu/nvidia/stack.h"

#include "base/version.h"
#include "facts/soname.h"
#include "rules/wording.h"

const struct cuda_file *query_cuda_file(const struct rule_context *context, const char *path)
{
    return context->target->queries->cuda_file(context->target->queries, path);
}

bool stack_relies_on(const struct object *object)
{
    return !object->unloaded && (object->request->need <= NEED_GPU || object->via == VIA_PRELOAD);
}

const struct object *stack_object(const struct rule_context *context, const char *start)
{
    EACH (object, &context->load->objects)
        if (stack_relies_on(object) && str_starts(object->soname, start))
            return object;
    return NULL;
}

const char *compat_problem(const struct rule_context *context, const struct stack *stack,
                           const struct cuda_file *compat)
{
    struct arena *arena = context->arena;
    const char *branch = version_prefix(arena, stack->base_version, 1);
    if (!branch || !compat->version || version_within(compat->version, stack->base_version))
        return NULL;
    if (!version_at_least(compat->version, stack->base_version))
        return str_format(arena, "it is older than driver %s (CUDA's error 803)", stack->base_version);
    EACH (device, &stack->devices)
        if (str_eq(device->kind, "consumer"))
            return str_format(arena, "it works only on data-centre and workstation GPUs, not on %s (CUDA's error 804)",
                              device->name ? device->name : "this one");
    if (compat->compat_branches.count && !strings_have(&compat->compat_branches, branch))
        return str_format(arena, "it runs only over driver %s, not %s (CUDA's error 803)",
                          strings_join(arena, &compat->compat_branches, ", "), branch);
    return NULL;
}

bool gpus_take_compat(const struct stack *stack)
{
    EACH (device, &stack->devices)
        if (!str_has_word("server workstation", device->kind))
            return false;
    return true;
}

bool compat_knows_branch(const struct rule_context *context, const struct stack *stack, const struct cuda_file *compat)
{
    const char *branch = version_prefix(context->arena, stack->base_version, 1);
    const char *level = driver_of_version(context->arena, compat->version, false).level;
    return compat->compat_branches.count
               ? strings_have(&compat->compat_branches, branch)
               : str_has_word(row_get(cuda_release_row(context->arena, level), "compat"), branch);
}

/* An image is checked before it starts. At its start, NVIDIA's container toolkit enables the first of these, and the
 * entry point of NGC's images the second. */
static void await_compat(const struct rule_context *context, struct stack *stack)
{
    static const char *const paths[] = {"/usr/local/cuda/compat/libcuda.so.1",
                                        "/usr/local/cuda/compat/lib.real/libcuda.so.1"};
    const struct facts *facts = context->facts;
    bool is_image = facts->system.container || facts->system.is_image || facts->gpu.container_devices;
    if (!is_image || !facts->gpu.assumed_driver || stack->uses_compat || stack->driver.is_windows || !stack->cuda ||
        driver_runs(context->arena, &stack->driver, stack->cuda) != ANSWER_NO)
        return;
    for (size_t i = 0; i < COUNT(paths) && !stack->image_compat; i++) {
        const struct cuda_file *file = query_cuda_file(context, paths[i]);
        struct driver driver = driver_of_version(context->arena, file->version, false);
        if (file->driver == DRIVER_COMPAT && !compat_problem(context, stack, file) &&
            compat_knows_branch(context, stack, file) &&
            driver_runs(context->arena, &driver, stack->cuda) == ANSWER_YES) {
            stack->image_compat = paths[i];
            stack->driver = driver;
        }
    }
}

static void find_driver(const struct rule_context *context, struct stack *stack)
{
    const struct gpu *gpu = &context->facts->gpu;
    bool is_wsl = context->facts->system.is_wsl;
    const struct cuda_file *file = query_cuda_file(context, stack->library ? stack->library->real_path : "");
    stack->base_version = gpu->assumed_driver   ? gpu->assumed_driver
                          : gpu->module.version ? gpu->module.version
                                                : gpu->reported_driver;
    if (gpu->is_jetson && !gpu->assumed_driver) /* its versions are not the desktop's */
        stack->base_version = NULL;
    /* Some containers cannot be detected. A file of the same name in the compat folder still reveals one. */
    bool could_be_mounted = file->has_compat_twin || (file->could_be_compat && context->facts->system.container);
    bool is_mounted_compat = could_be_mounted && !gpu->assumed_driver && stack->base_version &&
                             !version_within(file->version, stack->base_version);
    stack->uses_compat = stack->library && (file->driver == DRIVER_COMPAT || is_mounted_compat) && !is_wsl;
    stack->compat_problem = stack->uses_compat ? compat_problem(context, stack, file) : NULL;
    const char *version = stack->base_version;
    bool is_own = file->driver == DRIVER_REAL && !stack->uses_compat && !gpu->assumed_driver && !is_wsl;
    if (file->version && (is_own || (stack->uses_compat && !stack->compat_problem)))
        version = file->version;
    stack->driver =
        driver_of_version(context->arena, version, is_wsl || facts_platform(context->facts)->os == OS_WINDOWS);
    if (!version && is_own)
        stack->driver.level = file->cuda;
}

static void find_cuda(const struct rule_context *context, struct stack *stack)
{
    const struct object *runtime = stack_object(context, context->load->is_windows ? "cudart64_" : "libcudart.so.");
    const struct object *target = context->load->target->object;
    if (runtime) {
        const char *version = query_cuda_file(context, runtime->real_path)->version;
        stack->cuda = version_prefix(
            context->arena, version ? version : soname_version(soname_of_dll(context->arena, runtime->soname)), 2);
        stack->cuda_shown = runtime;
    } else if (context->target->framework) {
        stack->cuda = context->target->framework->cuda;
    } else if (target && !soname_is_driver(target->soname) && query_cuda_file(context, target->real_path)->cuda) {
        stack->cuda = query_cuda_file(context, target->real_path)->cuda;
        stack->cuda_shown = target;
    }
    EACH (request, &context->load->requests)
        if (!stack->cuda && request->need <= NEED_GPU && str_starts(request->name, "libcudart.so."))
            stack->cuda = version_prefix(context->arena, soname_version(request->name), 2);
}

struct stack stack_of(const struct rule_context *context)
{
    struct stack stack = {.library =
                              load_find(context->load, context->load->is_windows ? "nvcuda.dll" : "libcuda.so.1"),
                          .devices = gpu_visible_devices(context->arena, &context->facts->gpu)};
    EACH (request, &context->load->requests)
        if (!stack.order && soname_is_cuda_driver(request->name))
            stack.order = request->order;
    if (!stack.library)
        stack.library = stack_object(context, "libcuda.so.1");
    find_driver(context, &stack);
    find_cuda(context, &stack);
    await_compat(context, &stack);
    return stack;
}

struct finding *stack_finding(const struct rule_context *context, enum finding_kind kind, size_t order,
                              const char *when, const char *format, ...)
{
    const struct request request = {.order = order, .need = NEED_GPU, .purpose = when};
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding =
        finding_add_failure(context, kind, &request, "%s", str_vformat(context->arena, format, arguments));
    va_end(arguments);
    if (soname_is_cuda_driver(context->target->label))
        finding_set_loss(finding, "CUDA will not work");
    return finding;
}

void cite_version(const struct rule_context *context, struct finding *finding, enum evidence_kind kind,
                  const struct object *object)
{
    const char *version = query_cuda_file(context, object->real_path)->version;
    if (context->facts->log_context && object->is_program)
        return;
    strings_add_once(context->arena, &finding->libraries,
                     object->soname && str_has(object->name, "/") ? object->soname : object->name);
    evidence_add_file(context, finding, object->path, kind, "%s%s, %s", object->tidy_path,
                      version ? str_format(context->arena, " (version %s)", version) : "",
                      words_for_route(context->arena, object));
}

void rule_nvidia_stack(const struct rule_context *context)
{
    struct stack stack = stack_of(context);
    rule_driver_library(context, &stack);
    if (context_expects_gpu(context)) {
        if (!context->facts->log_context) /* a text shows no device nodes, and its silence says nothing */
            rule_driver_kernel(context, &stack);
        rule_gpu_hidden(context, &stack);
        rule_driver_version(context, &stack);
        rule_architecture(context, &stack);
    }
    rule_cudnn(context, &stack);
    rule_cuda_versions(context, &stack);
    rule_xla(context, &stack);
}
