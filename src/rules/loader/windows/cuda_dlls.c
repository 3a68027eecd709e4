/* CUDA's DLLs that are not on the machine. Windows does not search NVIDIA's wheels, so pip alone is no cure. */
#include "base/path.h"
#include "base/version.h"
#include "facts/soname.h"
#include "rules/install.h"
#include "rules/loader/windows/dlls.h"

bool is_cuda_dll_for_gpu(const struct rule_context *context, const struct request *request)
{
    return request->need != NEED_START && !path_is_absolute(request->name) &&
           soname_cuda_package(context->arena, request->name);
}

static const char *cuda_wanted(const struct rule_context *context)
{
    const struct framework *framework = context->target->framework;
    if (framework && framework->cuda)
        return framework->cuda;
    EACH (request, &context->load->requests)
        if (str_starts(request->name, "cublas64_"))
            return soname_version(soname_of_dll(context->arena, request->name));
    return NULL;
}

/* cuDNN's parts must be of the release of the DLL that opens them. */
static const char *cudnn_wanted(const struct rule_context *context, const struct request *request)
{
    const struct object *caller = request->requester;
    const char *major = soname_version(soname_of_dll(context->arena, request->name));
    bool is_stated = caller && str_starts(caller->soname, "cudnn") && version_same_major(caller->file_version, major);
    return is_stated ? version_prefix(context->arena, caller->file_version, 2) : major;
}

/* nvidia-cuda-runtime-cu12 writes to nvidia\cuda_runtime. From CUDA 13 on, all but cuDNN share a folder. */
static const char *folder_of_wheel(const struct rule_context *context, const struct row *row, const char *cuda)
{
    struct arena *arena = context->arena;
    const char *pattern = str_after(row_get(row, "pip"), "nvidia-");
    string_list words = str_words(arena, str_until(arena, pattern, "*%"), "-");
    const char *below = version_at_least(cuda, "13") && str_ends(pattern, "*")
                            ? str_format(arena, "cu%s/bin/x86_64", version_prefix(arena, cuda, 1))
                            : str_format(arena, "%s/bin", strings_join(arena, &words, "_"));
    return path_join(arena, context->target->python->prefix, str_format(arena, "Lib/site-packages/nvidia/%s", below));
}

/* From CUDA 13 on, a wheel's name does not tell its CUDA. */
static const char *requirement_for(const struct rule_context *context, const struct request *request, const char *wheel,
                                   const char *cuda)
{
    struct arena *arena = context->arena;
    const char *major = version_prefix(arena, soname_version(soname_of_dll(arena, request->name)), 1);
    const char *version = str_has(wheel, "cudnn")        ? cudnn_wanted(context, request)
                          : version_at_least(cuda, "13") ? major
                                                         : NULL;
    return version ? str_format(arena, "%s==%s.*", wheel, version) : wheel;
}

static void offer_wheels(const struct rule_context *context, struct finding *finding, const request_list *requests,
                         const char *cuda)
{
    struct arena *arena = context->arena;
    string_list wheels = {0};
    string_list requirements = {0};
    string_list folders = {0};
    EACH (request, requests) {
        const struct row *row = soname_cuda_package(arena, request->name);
        const char *wheel = cuda_wheel_name(arena, row, cuda);
        if (strings_have(&wheels, wheel))
            continue;
        list_add(arena, &wheels, wheel);
        list_add(arena, &requirements, requirement_for(context, request, wheel, cuda));
        strings_add_once(arena, &folders, folder_of_wheel(context, row, cuda));
    }
    package_plan plan = plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL, strings_join(arena, &requirements, " "));
    if (!plan_has_commands(context, &plan))
        return;
    fix_add_plan(context, finding, "install NVIDIA's wheels, and put their folders first on PATH, in this shell",
                 &plan);
    struct fix *fix = arena_copy(arena, list_last(&finding->fixes), sizeof *fix);
    action_add(arena, &fix->actions, ACTION_PREPEND, "PATH", NULL)->values = folders;
    finding->fixes.items[finding->fixes.count - 1] = fix;
}

void advise_cuda_dlls(const struct rule_context *context, struct finding *finding, const request_list *requests)
{
    const char *cuda = cuda_wanted(context);
    const char *cudnn = NULL;
    bool needs_toolkit = false;
    bool ignores_path = requests->items[0]->ignores_path;
    EACH (request, requests) {
        if (str_starts(request->name, "cudnn"))
            cudnn = cudnn_wanted(context, request);
        else
            needs_toolkit = true;
    }
    if (context->target->python && version_at_least(cuda, "11") && !ignores_path)
        offer_wheels(context, finding, requests, cuda);
    struct arena *arena = context->arena;
    string_list parts = {0};
    const char *release =
        version_at_least(cuda, "11") ? str_format(arena, "%s.x", version_prefix(arena, cuda, 1)) : cuda;
    if (needs_toolkit)
        list_add(arena, &parts,
                 release ? str_format(arena, "CUDA %s", release)
                         : str_format(arena, "the CUDA that has %s", requests->items[0]->name));
    if (cudnn)
        list_add(arena, &parts, str_format(arena, "cuDNN %s", cudnn));
    fix_add_advice(context, finding, "install %s from NVIDIA, and %s", strings_join(arena, &parts, " and "),
                   ignores_path ? "point CUDA_PATH at it" : "put the folders with the DLLs on PATH");
}
