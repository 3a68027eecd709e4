#include "rules/install.h"

#include "base/path.h"

#include "facts/gpu_vendor.h"
#include "facts/hip_code.h"
#include "facts/soname.h"
#include "packages/index.h"
#include "rules/gpu/builds.h"
#include "rules/supply.h"

static void advise_toolkit(const struct rule_context *context, struct finding *finding, const char *name)
{
    string_list releases = soname_cuda_releases(context->arena, name);
    const char *source =
        releases.count ? str_format(context->arena, "CUDA %s", releases.items[0]) : "NVIDIA's package of it";
    const char *cudnn = str_has(name, "cudnn") ? soname_version(soname_of_dll(context->arena, name)) : NULL;
    const struct framework *framework = context->target->framework;
    if (cudnn && context->facts->log_context)
        source = str_format(context->arena, "cuDNN %s", framework && framework->cudnn ? framework->cudnn : cudnn);
    if (releases.count > 1)
        source = str_format(context->arena, "a CUDA from %s to %s", releases.items[0], list_last(&releases));
    fix_add_advice(context, finding, "install %s, which has %s%s; it can be installed beside other versions", source,
                   name, facts_platform(context->facts)->os == OS_WINDOWS ? ", and put its bin folder on PATH" : "");
}

/* With only another maker's GPU, CUDA's libraries would load, and do nothing. */
static bool advise_own_vendor(const struct rule_context *context, struct finding *finding, const char *name)
{
    enum gpu_vendor here = gpu_vendor_here(&context->facts->gpu);
    if (here == VENDOR_UNKNOWN || here == VENDOR_NVIDIA)
        return false;
    fix_add_advice(context, finding, "replace what needs %s with its build for %s, or for the CPU: the GPU is %s's",
                   name, gpu_vendor_api(here), gpu_vendor_name(here));
    return true;
}

/* The builds of PyTorch's own index have ROCm inside. */
static bool is_bundled_rocm(const struct rule_context *context, const char *name)
{
    const struct framework *framework = context->target->framework;
    return !framework->rocm_packages && soname_is_rocm(context->arena, name) &&
           index_of_version(context->arena, framework->module, framework->version);
}

void advise_install(const struct rule_context *context, struct finding *finding, const string_list *names)
{
    const struct framework *framework = context->target->framework;
    string_list cuda = {0};
    string_list rocm = {0};
    string_list driver = {0};
    string_list others = {0};
    EACH (name, names) {
        if (framework && !context->facts->log_context &&
            (path_within(name, framework->folder) || str_has(path_name(name), framework->module) ||
             str_starts(name, "libc10") || is_bundled_rocm(context, name))) {
            advise_reinstall(context, finding, framework->folder);
            return;
        }
        if (soname_is_part_of_driver(path_name(name)))
            list_add(context->arena, &driver, path_name(name));
        else if (soname_cuda_package(context->arena, path_name(name)))
            list_add(context->arena, &cuda, path_name(name));
        else if (soname_is_rocm(context->arena, name) && !context->facts->log_context)
            list_add(context->arena, &rocm, path_name(name));
        else if (path_name(name) == name)
            list_add(context->arena, &others, name);
    }
    if (driver.count && !advise_own_vendor(context, finding, driver.items[0]))
        advise_driver_part(context, finding, driver.items[0]);
    if (cuda.count &&
        (advise_own_vendor(context, finding, cuda.items[0]) || advise_pinned_wheels(context, finding, &cuda)))
        cuda.count = 0;
    if (cuda.count && framework && framework->cuda && !context->facts->log_context)
        advise_for_framework(context, finding, &cuda);
    else if (cuda.count)
        advise_toolkit(context, finding, cuda.items[0]);
    if (rocm.count)
        advise_rocm(context, finding, &rocm);
    if (others.count)
        advise_library_packages(context, finding, &others);
}

void advise_reinstall(const struct rule_context *context, struct finding *finding, const char *path)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    string_list name = {0};
    list_add(arena, &name, path_name(path));
    bool in_environment = framework && path_within(path, context->target->python->prefix);
    if (in_environment && framework->cuda && soname_cuda_package(arena, path_name(path))) {
        advise_for_framework(context, finding, &name);
    } else if (framework && framework->package && path_within(path, framework->folder)) {
        package_plan plan = {0};
        plan_add_reinstall(arena, &plan, framework->package);
        fix_add_plan(context, finding, "install the framework again: one of its own files is lost or damaged", &plan);
    } else if (soname_is_part_of_driver(path_name(path))) {
        advise_driver_part(context, finding, path_name(path));
    } else {
        fix_add_advice(context, finding, "download, copy or install the file again");
    }
}
