/* PyTorch links CUDA. Its __init__.py preloads NVIDIA's wheels, and which and when is read from that file. A build for
 * ROCm has it in torch/lib, or preloads it from AMD's wheels. */
#include "collect/frameworks/torch.h"
#include "base/path.h"
#include "base/version.h"
#include "collect/gpu/amd/rocm_sdk.h"
#include "collect/python/packages.h"
#include "facts/soname.h"
#include "formats/text.h"

struct preload {
    const char *folder;
    const char *pattern;
};

typedef LIST(const struct preload *) preload_list;

struct torch {
    struct installation installation;
    preload_list on_failure; /* when the first attempt fails over one of these */
    preload_list on_success;
    const char *success_needs;  /* a part of the path of a loaded file, or null */
    bool success_skips_missing; /* else the first that is missing ends it */
};

/* The pairs "folder", "libname.so…" in a stretch of the source. */
static preload_list preloads_between(struct arena *arena, const char *start, const char *end)
{
    preload_list preloads = {0};
    string_list words = end ? text_quoted_words(arena, start, end) : (string_list){0};
    for (size_t i = 1; i < words.count; i++) {
        const char *folder = words.items[str_eq(words.items[i - 1], "lib") && i > 1 ? i - 2 : i - 1];
        if (str_starts(words.items[i], "lib") && str_has(words.items[i], ".so."))
            list_add(arena, &preloads, NEW(arena, struct preload, .folder = folder, .pattern = words.items[i]));
    }
    return preloads;
}

static const char *find_from(const char *start, const char *text)
{
    return start ? strstr(start, text) : NULL;
}

static void read_preloads(struct arena *arena, const char *source, struct torch *torch)
{
    const char *list = strstr(source, "cuda_libs:");
    const char *list_end = find_from(list, " in err.args");
    if (!list) { /* 1.13 names its two in the function */
        list = strstr(source, "def _preload_cuda_deps");
        list_end = find_from(list, "ctypes.CDLL");
    }
    torch->on_failure = preloads_between(arena, list, list_end);
    const char *after = strstr(source, "_maps = ");
    const char *after_end = find_from(after, "except Exception");
    if (!after_end)
        return;
    const char *block = str_copy(arena, after, (size_t)(after_end - after));
    string_list words = text_quoted_words(arena, block, NULL);
    torch->success_needs = words.count ? words.items[0] : NULL;
    torch->on_success = preloads_between(arena, block, block + strlen(block));
    if (!torch->on_success.count)
        torch->on_success = torch->on_failure;
    torch->success_skips_missing = str_has(block, "deps(required=False)");
}

static const char *wheel_file(const struct dlopen_context *dl, const struct torch *torch, const struct preload *preload)
{
    const char *path = dlopen_wheel_library(dl, preload->folder, torch->installation.facts.cuda, preload->pattern);
    return path ? path
                : dlopen_on_python_path(dl, str_format(dl->arena, "%s/lib/%s", preload->folder, preload->pattern));
}

static void preload_after_success(const struct dlopen_context *dl, const struct torch *torch)
{
    bool applies = false;
    EACH (object, &process_facts(dl->process)->objects)
        applies |= !object->unloaded && torch->success_needs && str_has(object->real_path, torch->success_needs);
    EACH (preload, &torch->on_success) {
        const char *path = applies ? wheel_file(dl, torch, preload) : NULL;
        if (path ? !dlopen_from_python(dl, path, (struct dlopen_call){.may_fail = true})
                 : !torch->success_skips_missing)
            return;
    }
}

/* Once it falls back on the wheels, it requires each of them, even one that the loader would find elsewhere. */
static void insist_on_wheels(const struct dlopen_context *dl, const struct torch *torch)
{
    struct arena *arena = dl->arena;
    const struct load *load = process_facts(dl->process);
    if (!load_is_whole(load))
        return;
    const char *site = path_folder(arena, torch->installation.facts.folder);
    EACH (preload, &torch->on_failure)
        EACH (object, &load->objects)
            if (!object->unloaded && soname_same_family(preload->pattern, object->name) &&
                !wheel_file(dl, torch, preload))
                dlopen_from_python(dl, str_format(arena, "%s/nvidia/%s/lib/%s", site, preload->folder, object->name),
                                   (struct dlopen_call){0});
}

static const struct object *load_global_dependencies(const struct dlopen_context *dl, const struct torch *torch)
{
    const char *path = path_join(dl->arena, torch->installation.facts.folder, "lib/libtorch_global_deps.so");
    struct dlopen_call call = {.need = NEED_START, .is_target = true, .is_global = true, .may_fail = true};
    const struct object *opened = dlopen_from_python(dl, path, call);
    if (opened) {
        preload_after_success(dl, torch);
        return opened;
    }
    EACH (preload, &torch->on_failure)
        if (wheel_file(dl, torch, preload))
            dlopen_from_python(dl, wheel_file(dl, torch, preload), (struct dlopen_call){0});
    call.may_fail = false;
    opened = dlopen_from_python(dl, path, call);
    insist_on_wheels(dl, torch);
    return opened;
}

static void load(struct dlopen_context *dl, const struct installation *installation)
{
    const char *folder = installation->facts.folder;
    const struct object *first = NULL;
    if (installation->facts.vendor == VENDOR_AMD)
        rocm_sdk_preload(dl, framework_file(dl->host, &installation->facts, "_rocm_init.py"));
    if (version_at_least(installation->facts.version, "1.5"))
        first = load_global_dependencies(dl, (const struct torch *)installation);
    const struct object *extension =
        dlopen_from_python(dl, dlopen_extension(dl, folder, "_C"), (struct dlopen_call){.is_target = !first});
    dl->caller = first ? first : extension;
    if (!extension || !dl->follows_known || !installation->facts.gpu_build)
        return;
    if (installation->facts.vendor == VENDOR_INTEL) /* Level Zero opens the driver's half of the runtime */
        dlopen_from_python(dl, "libze_intel_gpu.so.1", (struct dlopen_call){.need = NEED_GPU});
    if (!installation->facts.cuda)
        return;
    const struct object *kernels = load_find(process_facts(dl->process), "libtorch_cuda.so");
    dlopen_open(dl, kernels ? kernels : extension, "libcuda.so.1", (struct dlopen_call){.need = NEED_GPU});
    const char *algebra = path_join(dl->arena, folder, "lib/libtorch_cuda_linalg.so");
    if (kernels && host_exists(dl->host, algebra))
        dlopen_open(dl, kernels, algebra,
                    (struct dlopen_call){.need = NEED_WANTED, .purpose = "torch.linalg on the GPU"});
}

/* The value of `name = 'value'`, which may have a type annotation. */
static const char *assigned(struct arena *arena, const char *source, const char *name)
{
    string_list lines = str_words(arena, source, "\n");
    EACH (line, &lines) {
        string_list words = text_quoted_words(arena, line, NULL);
        if (str_eq(str_until(arena, line, " :="), name) && words.count)
            return words.items[0];
    }
    return NULL;
}

/* Until a build names its ROCm, HIP's version starts as ROCm's does. XPU's is that of oneAPI, which starts with a year.
 */
static void read_other_vendor(struct host *host, struct framework *facts, const char *build, const char *metadata)
{
    struct arena *arena = host->arena;
    const char *hip = assigned(arena, build, "hip");
    if (hip) {
        facts->vendor = VENDOR_AMD;
        facts->rocm = version_prefix(arena, assigned(arena, build, "rocm"), 2);
        facts->rocm = facts->rocm ? facts->rocm : version_prefix(arena, hip, 2);
        facts->compares_gpu_lists =
            str_has(framework_file(host, facts, "cuda/__init__.py"), "more devices than ROCR_VISIBLE_DEVICES");
        if (*framework_file(host, facts, "_rocm_init.py"))
            facts->rocm_packages = rocm_sdk_requirement(arena, metadata);
    } else if (str_starts(assigned(arena, build, "xpu"), "20") || str_has(facts->version, "+xpu")) {
        facts->vendor = VENDOR_INTEL;
    }
}

struct installation *torch_read(struct host *host, const struct python *python, const char *package)
{
    struct arena *arena = host->arena;
    struct torch *torch =
        NEW(arena, struct torch,
            .installation = {.facts.folder = package, .load = python->windows_tag ? torch_load_on_windows : load});
    struct framework *facts = &torch->installation.facts;
    const char *build = framework_file(host, facts, "version.py");
    if (!assigned(arena, build, "__version__"))
        return NULL;
    facts->installed = packages_in(host, python, path_folder(arena, package));
    const char *metadata = "";
    EACH (installed, &facts->installed)
        if (str_eq(installed->name, "torch") && !facts->package)
            metadata = framework_adopt(host, facts, installed);
    facts->version = facts->version ? facts->version : assigned(arena, build, "__version__");
    facts->cuda = version_prefix(arena, assigned(arena, build, "cuda"), 2);
    if (!facts->cuda)
        read_other_vendor(host, facts, build, metadata);
    facts->gpu_build = facts->cuda || facts->vendor != VENDOR_UNKNOWN;
    facts->why_no_gpu = str_format(arena, "%s names no CUDA release", path_join(arena, package, "version.py"));
    facts->cudnn = facts->from_conda ? least_cudnn_from_conda(host, python, facts, "pytorch libtorch")
                                     : least_version_of_wheel(arena, metadata, "nvidia-cudnn");
    if (str_has(metadata, "Dist: nvidia-"))
        framework_set_extra(arena, facts, "torch", metadata);
    read_preloads(arena, framework_file(host, facts, "__init__.py"), torch);
    return &torch->installation;
}
