/* ONNX Runtime opens a provider that links CUDA. It preloads NVIDIA's wheels only if the user calls preload_dlls. */
#include "collect/frameworks/onnxruntime.h"
#include "base/path.h"
#include "base/version.h"
#include "collect/python/packages.h"
#include "formats/text.h"

static const char *cudnn_soname(struct arena *arena, const struct framework *facts)
{
    return facts->cudnn ? str_format(arena, "libcudnn.so.%s", version_prefix(arena, facts->cudnn, 1)) : NULL;
}

/* Returns whether there was any. */
static bool preload_wheels(const struct dlopen_context *dl, const struct framework *facts)
{
    static const char *const wheels[][2] = {{"cublas", "cublasLt"}, {"cublas", "cublas"}, {"cuda_nvrtc", "nvrtc"},
                                            {"curand", "curand"},   {"cufft", "cufft"},   {"cuda_runtime", "cudart"},
                                            {"cudnn", NULL}};
    bool any = false;
    for (size_t i = 0; i < COUNT(wheels); i++) {
        const char *soname =
            wheels[i][1] ? cuda_soname(dl->arena, wheels[i][1], facts->cuda) : cudnn_soname(dl->arena, facts);
        const char *path = soname ? dlopen_wheel_library(dl, wheels[i][0], facts->cuda, soname) : NULL;
        const struct dlopen_call probe = {.need = NEED_GPU, .may_fail = true};
        /* If a linked one loads neither by its path nor by its name, the fault to report is that of the wheel's copy.
         */
        bool is_linked = i < 2;
        if (path && !dlopen_from_python(dl, path, probe) && !dlopen_from_python(dl, soname, probe) && is_linked)
            dlopen_from_python(dl, path, (struct dlopen_call){.need = NEED_GPU});
        any |= path != NULL;
    }
    return any;
}

/* Null if it has neither of the providers for AMD. */
static const char *amd_provider(struct host *host, const char *folder)
{
    static const char *const names[] = {"rocm", "migraphx"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *path = str_format(host->arena, "%s/capi/libonnxruntime_providers_%s.so", folder, names[i]);
        if (host_exists(host, path))
            return path;
    }
    return NULL;
}

static void load(struct dlopen_context *dl, const struct installation *installation)
{
    struct arena *arena = dl->arena;
    const struct framework *facts = &installation->facts;
    const struct object *core =
        dlopen_from_python(dl, dlopen_extension(dl, facts->folder, "capi/onnxruntime_pybind11_state"),
                           (struct dlopen_call){.is_target = true});
    dl->caller = core;
    if (!core || !dl->follows_known || !facts->gpu_build)
        return;
    struct dlopen_call call = {.need = NEED_GPU, .binds_now = true, .is_global = true};
    dlopen_open(dl, core, path_join(arena, facts->folder, "capi/libonnxruntime_providers_shared.so"), call);
    const char *for_amd = facts->vendor == VENDOR_AMD ? amd_provider(dl->host, facts->folder) : NULL;
    if (for_amd) {
        call.is_global = false;
        dl->caller = dlopen_open(dl, core, for_amd, call);
        return;
    }
    const char *path = path_join(arena, facts->folder, "capi/libonnxruntime_providers_cuda.so");
    const char *cudnn = cudnn_soname(arena, facts);
    const struct dlopen_call probe = {.need = NEED_GPU, .binds_now = true, .may_fail = true};
    const struct object *provider = dlopen_open(dl, core, path, probe);
    bool needs_help = !provider || (cudnn && !dlopen_open(dl, provider, cudnn, probe));
    if (needs_help && str_has(framework_file(dl->host, facts, "__init__.py"), "def preload_dlls") &&
        preload_wheels(dl, facts))
        dl->needs_call = "onnxruntime.preload_dlls()";
    call.is_global = false;
    provider = dlopen_open(dl, core, path, call);
    if (provider && cudnn) /* newer releases do not link it, and run what they can without it */
        dlopen_open(dl, provider, cudnn,
                    (struct dlopen_call){.need = NEED_WANTED, .purpose = "convolutions on the GPU"});
}

struct installation *onnxruntime_read(struct host *host, const struct python *python, const char *package)
{
    struct arena *arena = host->arena;
    if (!host_is_folder(host, path_join(arena, package, "capi")))
        return NULL;
    struct installation *installation = NEW(arena, struct installation, .facts.folder = package);
    if (python->windows_tag)
        installation->start_gpu = onnxruntime_start_on_windows;
    else
        installation->load = load;
    struct framework *facts = &installation->facts;
    facts->installed = packages_in(host, python, path_folder(arena, package));
    /* The packages with and without CUDA write to one folder, and the last one installed wins. */
    const char *build = framework_file(host, facts, "capi/build_and_package_info.py");
    const char *name = text_word_after(arena, build, "package_name");
    bool is_for_amd = str_has_word("onnxruntime-rocm onnxruntime-migraphx", name);
    const struct package *gpu = framework_package(facts, is_for_amd ? name : "onnxruntime-gpu");
    gpu = gpu ? gpu : framework_package(facts, "onnxruntime-rocm");
    gpu = gpu ? gpu : framework_package(facts, "onnxruntime-migraphx");
    bool overwritten = gpu && str_eq(name, "onnxruntime");
    const char *metadata = framework_adopt(host, facts, gpu ? gpu : framework_package(facts, "onnxruntime"));
    const char *provider =
        python->windows_tag ? "capi/onnxruntime_providers_cuda.dll" : "capi/libonnxruntime_providers_cuda.so";
    bool has_cuda = host_exists(host, path_join(arena, package, provider));
    if (!overwritten && (is_for_amd || !has_cuda) && amd_provider(host, package))
        facts->vendor = VENDOR_AMD;
    facts->gpu_build = !overwritten && (has_cuda || facts->vendor == VENDOR_AMD);
    if (python->windows_tag && host_exists(host, path_join(arena, package, "capi/DirectML.dll")))
        facts->other_gpu_api = "DirectML";
    else if (host_exists(host, path_join(arena, package, "capi/onnxruntime_providers_openvino.dll")))
        facts->other_gpu_api = "OpenVINO";
    facts->why_no_gpu =
        overwritten
            ? str_format(arena, "the package onnxruntime has overwritten %s's files: remove both first", gpu->name)
            : str_format(arena, "no CUDA provider in %s", path_join(arena, package, "capi"));
    facts->cuda = version_prefix(arena, text_word_after(arena, build, "cuda_version"), 2);
    facts->cudnn = version_prefix(arena, least_version_of_wheel(arena, metadata, "nvidia-cudnn"), 1);
    if (str_has(metadata, "Provides-Extra: cudnn"))
        framework_set_extra(arena, facts, "onnxruntime-gpu[cuda,cudnn]", metadata);
    return installation;
}
