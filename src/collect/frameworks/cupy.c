/* CuPy opens each library when it is first used: from 14 on through NVIDIA's pathfinder, before by the loader alone. */
#include "base/path.h"
#include "base/version.h"
#include "collect/frameworks/framework.h"
#include "collect/frameworks/pathfinder.h"
#include "collect/loader/dll_needs.h"
#include "collect/python/packages.h"
#include "facts/gpu_vendor.h"
#include "facts/soname.h"
#include "formats/text.h"
#include "host/command.h"
#include "loader/pe/win32.h"

struct cupy {
    struct installation installation;
    bool uses_pathfinder;
};

static const struct library {
    const char *name;
    const char *wheel;
    enum need need;
    const char *purpose;
} libraries[] = {
    {.name = "nvrtc", .wheel = "cuda_nvrtc", .need = NEED_GPU, .purpose = "a kernel is compiled"},
    {.name = "cublasLt", .wheel = "cublas", .need = NEED_GPU, .purpose = "matrices are multiplied"},
    {.name = "cublas", .wheel = "cublas", .need = NEED_GPU, .purpose = "matrices are multiplied"},
    {.name = "curand", .wheel = "curand", .need = NEED_WANTED, .purpose = "cupy.random"},
    {.name = "cufft", .wheel = "cufft", .need = NEED_WANTED, .purpose = "cupy.fft"},
    {.name = "nvJitLink", .wheel = "nvjitlink", .need = NEED_NONE, .purpose = NULL},
    {.name = "cusparse", .wheel = "cusparse", .need = NEED_WANTED, .purpose = "sparse matrices"},
    {.name = "cusolver", .wheel = "cusolver", .need = NEED_WANTED, .purpose = "cupy.linalg"},
};

static const char *in_variable(const struct dlopen_context *dl, const char *variable, const char *subfolder,
                               const char *soname)
{
    const char *top = host_getenv(dl->host, variable);
    const char *path = top && *top ? str_format(dl->arena, "%s/%s/%s", top, subfolder, soname) : NULL;
    return path && host_exists(dl->host, path) ? path : NULL;
}

/* Its order: a wheel, the active conda environment, the loader's search, the toolkit in a variable or at its usual
 * place. */
static const char *ask_pathfinder(const struct dlopen_context *dl, const struct framework *facts,
                                  const struct library *library, const char *soname)
{
    const char *path = dlopen_wheel_library(dl, library->wheel, facts->cuda, soname);
    path = path ? path : in_variable(dl, "CONDA_PREFIX", "lib", soname);
    if (path || dlopen_from_python(dl, soname, (struct dlopen_call){.need = library->need, .may_fail = true}))
        return path;
    path = in_variable(dl, "CUDA_PATH", "lib64", soname);
    return path ? path : in_variable(dl, "CUDA_HOME", "lib64", soname);
}

static void open_library(const struct dlopen_context *dl, const struct cupy *cupy, const struct library *library)
{
    const struct framework *facts = &cupy->installation.facts;
    const char *soname = cuda_soname(dl->arena, library->name, facts->cuda);
    const char *path = soname && cupy->uses_pathfinder ? ask_pathfinder(dl, facts, library, soname) : NULL;
    struct dlopen_call call = {.need = library->need, .purpose = library->purpose, .binds_now = true};
    const struct object *opened = path ? dlopen_from_python(dl, path, call) : NULL;
    if (opened && str_eq(library->name, "nvrtc"))
        pathfinder_preload_builtins(dl, opened);
    if (!path && soname)
        dlopen_open(dl, dl->caller, soname, call);
}

/* A build for ROCm links its libraries, into extensions that are imported at their first use. */
static void import_rocm_users(const struct dlopen_context *dl, const char *site)
{
    for (size_t i = 0; i < COUNT(libraries); i++) {
        const char *path =
            dlopen_extension(dl, site, path_join(dl->arena, "cupy_backends/cuda/libs", libraries[i].name));
        if (host_exists(dl->host, path))
            dlopen_from_python(dl, path,
                               (struct dlopen_call){.need = libraries[i].need, .purpose = libraries[i].purpose});
    }
}

static void load(struct dlopen_context *dl, const struct installation *installation)
{
    const char *site = path_folder(dl->arena, installation->facts.folder);
    dl->caller = dlopen_from_python(dl, dlopen_extension(dl, site, "cupy_backends/cuda/api/runtime"),
                                    (struct dlopen_call){.is_target = true});
    const char *const others[] = {"cupy/_core/core", "cupy/cuda/cub"};
    for (size_t i = 0; i < COUNT(others); i++)
        if (i == 0 || host_exists(dl->host, dlopen_extension(dl, site, others[i])))
            dlopen_from_python(dl, dlopen_extension(dl, site, others[i]), (struct dlopen_call){0});
    if (!dl->caller || !dl->follows_known)
        return;
    if (load_uses_vendor(process_facts(dl->process), VENDOR_AMD)) { /* only this shows it for a build from source */
        import_rocm_users(dl, site);
        return;
    }
    dlopen_open(dl, dl->caller, "libcuda.so.1", (struct dlopen_call){.need = NEED_GPU});
    if (!cuda_soname(dl->arena, "nvrtc", installation->facts.cuda))
        dlopen_cannot_tell(dl, "which CUDA libraries this CuPy opens: neither its files nor whyload's tables say",
                           "import cupy; cupy.show_config()");
    for (size_t i = 0; i < COUNT(libraries); i++)
        open_library(dl, (const struct cupy *)installation, &libraries[i]);
    if (version_at_least(installation->facts.version, "14.1")) /* it then compiles no kernel without them */
        dl->missing_headers = pathfinder_miss_headers(dl);
}

/* CuPy adds the toolkit of CUDA_PATH, or else the one whose nvcc is on PATH. Only cuda.pathfinder goes on to NVIDIA's
 * wheels and to PATH. */
static void start_on_windows(struct dlopen_context *dl, const struct installation *installation)
{
    struct arena *arena = dl->arena;
    bool uses_pathfinder = ((const struct cupy *)installation)->uses_pathfinder;
    const struct object *program = process_facts(dl->process)->program;
    const char *toolkit = host_getenv(dl->host, "CUDA_PATH");
    const char *nvcc = host_which(dl->host, "nvcc");
    const char *bin = toolkit && *toolkit ? path_join(arena, toolkit, "bin") : nvcc ? path_folder(arena, nvcc) : NULL;
    if (bin && process_add_dll_directory(dl->process, bin))
        process_add_dll_directory(dl->process, path_join(arena, bin, "x64"));
    enum need least = dll_open_driver(dl, program) ? NEED_WANTED : NEED_GPU; /* with no GPU, no feature is missed */
    if (!cuda_soname(arena, "nvrtc", installation->facts.cuda))
        dlopen_cannot_tell(dl, "which CUDA libraries this CuPy opens: neither its files nor whyload's tables say",
                           "import cupy; cupy.show_config()");
    const char *linker = uses_pathfinder ? dll_wheel_folder(dl, "nvJitLink_*.dll") : NULL;
    if (linker)
        process_add_dll_directory(dl->process, linker);
    for (const struct library *library = libraries; library < libraries + COUNT(libraries); library++) {
        const char *name = dll_of_soname(arena, cuda_soname(arena, library->name, installation->facts.cuda));
        if (!name || library->need > least)
            continue;
        const char *wheel = uses_pathfinder ? dll_wheel_folder(dl, name) : NULL;
        if (wheel)
            process_add_dll_directory(dl->process, wheel);
        struct dlopen_call call = {.need = library->need,
                                   .purpose = library->purpose,
                                   .flags = DLL_SEARCH_DEFAULT_DIRS,
                                   .may_fail = uses_pathfinder};
        if (!dlopen_open(dl, program, name, call) && uses_pathfinder)
            dlopen_open(dl, program, name, (struct dlopen_call){.need = library->need, .purpose = library->purpose});
    }
}

/* The CUDA version in its build record: "12.x" or "11.1". A build for 11.x uses the sonames of 11.2 and later. */
static const char *read_cuda(struct host *host, const struct framework *facts)
{
    const char *stated = text_word_after(host->arena, framework_file(host, facts, ".data/_wheel.json"), "\"cuda\"");
    const char *named = facts->package ? str_after(facts->package->name, "cupy-cuda") : NULL;
    const char *cuda = stated                          ? version_prefix(host->arena, stated, 2)
                       : named && str_ends(named, "x") ? version_prefix(host->arena, named, 1)
                                                       : NULL;
    return str_eq(cuda, "11") ? "11.2" : cuda;
}

struct installation *cupy_read(struct host *host, const struct python *python, const char *package)
{
    struct arena *arena = host->arena;
    if (!host_is_folder(host, path_join(arena, package, "_core")))
        return NULL;
    struct cupy *cupy = NEW(arena, struct cupy, .installation.facts.folder = package);
    if (python->windows_tag)
        cupy->installation.start_gpu = start_on_windows;
    else
        cupy->installation.load = load;
    struct framework *facts = &cupy->installation.facts;
    facts->installed = packages_in(host, python, path_folder(arena, package));
    const char *metadata = framework_adopt(host, facts, framework_package(facts, "cupy"));
    facts->cuda = read_cuda(host, facts);
    facts->gpu_build = true;
    const char *stated = text_word_after(arena, framework_file(host, facts, ".data/_wheel.json"), "\"cuda\"");
    facts->rocm = version_prefix(arena, str_after(stated, "rocm-"), 2);
    if (facts->rocm || (facts->package && str_has(facts->package->name, "rocm")))
        facts->vendor = VENDOR_AMD;
    if (str_has(metadata, "Provides-Extra: ctk"))
        framework_set_extra(arena, facts, str_format(arena, "%s[ctk]", facts->package->name), metadata);
    cupy->uses_pathfinder =
        str_has(framework_file(host, facts, "../cupy_backends/cuda/libs/__init__.py"), "pathfinder");
    return &cupy->installation;
}
