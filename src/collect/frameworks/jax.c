/* JAX has its CUDA support in a plugin, whose Python code preloads NVIDIA's wheels and then checks each library. */
#include "base/path.h"
#include "base/version.h"
#include "collect/frameworks/framework.h"
#include "collect/gpu/amd/rocm_sdk.h"
#include "collect/gpu/nvidia/gpu.h"
#include "collect/python/find.h"
#include "collect/python/packages.h"
#include "facts/release_match.h"
#include "formats/text.h"

struct jax {
    struct installation installation;
    const char *jaxlib;     /* null if it is not installed */
    const char *plugin;     /* the folder of the GPU plugin; null where jaxlib itself holds XLA for CUDA */
    const char *extensions; /* the folder of the CUDA extension modules */
    string_list preloads;   /* the quoted words of the plugin's preloading: a wheel's folder, then its libraries */
};

static const struct object *import_jaxlib(const struct dlopen_context *dl, const struct jax *jax)
{
    const char *folder = jax->jaxlib
                             ? jax->jaxlib
                             : path_join(dl->arena, path_folder(dl->arena, jax->installation.facts.folder), "jaxlib");
    const char *extension = dlopen_extension(dl, folder, "xla_extension");
    if (!host_exists(dl->host, extension))
        extension = dlopen_extension(dl, folder, "_jax");
    return dlopen_from_python(dl, extension, (struct dlopen_call){.is_target = true});
}

static void preload_wheels(const struct dlopen_context *dl, const struct jax *jax)
{
    const char *folder = NULL;
    EACH (word, &jax->preloads) {
        folder = str_has(word, ".so") ? folder : word;
        const char *path = folder && folder != word ? dlopen_wheel_library(dl, folder, NULL, word) : NULL;
        if (path)
            dlopen_from_python(dl, path, (struct dlopen_call){.need = NEED_GPU, .may_fail = true});
    }
}

static void open_cuda(const struct dlopen_context *dl, const struct framework *facts, const struct object *checker,
                      const struct object *xla)
{
    static const char *const checked[] = {"cudart", "cufft", "cupti", "cublas", "cublasLt", "cusparse"};
    const struct dlopen_call required = {.need = NEED_GPU, .binds_now = true};
    struct arena *arena = dl->arena;
    if (!cuda_soname(arena, "cudart", facts->cuda) || !facts->cudnn) {
        dlopen_cannot_tell(dl, "which CUDA libraries this JAX opens: neither its files nor whyload's tables say",
                           "import jax; print(jax.devices())");
        return;
    }
    for (size_t i = 0; i < COUNT(checked); i++)
        dlopen_open(dl, checker, cuda_soname(arena, checked[i], facts->cuda), required);
    dlopen_open(dl, checker, str_format(arena, "libcudnn.so.%s", version_prefix(arena, facts->cudnn, 1)), required);
    dlopen_open(dl, xla, "libcuda.so.1", required);
    if (version_at_least(facts->version, "0.8.1")) /* XLA counts no GPU unless NVML starts */
        dlopen_open(dl, xla, "libnvidia-ml.so.1", required);
    dlopen_open(dl, checker, cuda_soname(arena, "cusolver", facts->cuda),
                (struct dlopen_call){.need = NEED_WANTED, .purpose = "jax.numpy.linalg on the GPU", .binds_now = true});
}

/* The plugin for ROCm links all that it needs, and its RUNPATH names AMD's wheels and /opt/rocm. */
static void open_rocm(struct dlopen_context *dl, const struct jax *jax, const struct object *xla)
{
    const struct dlopen_call required = {.need = NEED_GPU};
    const char *extension = dlopen_extension(dl, jax->extensions, "rocm_plugin_extension");
    if (host_exists(dl->host, extension))
        dlopen_from_python(dl, extension, required);
    dl->caller = dlopen_open(dl, xla, path_join(dl->arena, jax->plugin, "xla_rocm_plugin.so"), required);
}

static void load(struct dlopen_context *dl, const struct installation *installation)
{
    const struct jax *jax = (const struct jax *)installation;
    const struct object *xla = import_jaxlib(dl, jax);
    if (!xla || !dl->follows_known || !installation->facts.gpu_build)
        return;
    if (installation->facts.vendor == VENDOR_AMD) {
        open_rocm(dl, jax, xla);
        return;
    }
    const struct dlopen_call required = {.need = NEED_GPU};
    preload_wheels(dl, jax);
    const char *versions = dlopen_extension(dl, jax->extensions, "_versions");
    const struct object *checker = host_exists(dl->host, versions) ? dlopen_from_python(dl, versions, required) : NULL;
    if (jax->plugin)
        xla = dlopen_open(dl, xla, path_join(dl->arena, jax->plugin, "xla_cuda_plugin.so"), required);
    dl->caller = checker ? checker : xla;
    if (xla)
        open_cuda(dl, &installation->facts, dl->caller, xla);
}

static void read_least_versions(struct arena *arena, struct framework *facts, const char *metadata)
{
    static const char *const wheels[][2] = {
        {"libcudart", "nvidia-cuda-runtime"}, {"libcublas", "nvidia-cublas"}, {"libcusparse", "nvidia-cusparse"}};
    for (size_t i = 0; i < COUNT(wheels); i++) {
        const char *least = least_version_of_wheel(arena, metadata, wheels[i][1]);
        if (least)
            list_add(arena, &facts->least_versions,
                     NEW(arena, struct least_version, .library = wheels[i][0], .version = least));
    }
    facts->cudnn = least_version_of_wheel(arena, metadata, "nvidia-cudnn");
}

static void read_plugin(struct host *host, const struct python *python, struct jax *jax, const char *major)
{
    struct arena *arena = host->arena;
    struct framework *facts = &jax->installation.facts;
    struct framework plugin = *facts;
    const char *metadata =
        framework_adopt(host, &plugin, framework_package(facts, str_format(arena, "jax-cuda%s-plugin", major)));
    /* Older releases name NVIDIA's wheels in jax's own record. */
    const struct row *release = release_row(arena, "jax", facts->version);
    read_least_versions(arena, facts, metadata);
    if (!facts->cudnn && version_at_least(facts->version, "0.4.22"))
        facts->cudnn = release ? row_get(release, "cudnn") : version_at_least(facts->version, "0.4.29") ? "9" : "8";
    const char *by_conda = least_cudnn_from_conda(host, python, facts, "jaxlib");
    facts->cudnn = by_conda ? by_conda : facts->cudnn;
    facts->cuda = major;
    facts->python = plugin.python;
    jax->extensions =
        str_format(arena, "%s/jax_cuda%s_plugin", path_folder(arena, path_folder(arena, jax->plugin)), major);
    framework_set_extra(arena, facts, str_format(arena, "jax[cuda%s]", major), metadata);
    const struct package *jaxlib = framework_package(facts, "jaxlib");
    if (jaxlib && plugin.package != facts->package && version_compare(jaxlib->version, plugin.version) != 0)
        facts->mismatch =
            str_format(arena, "its CUDA plugin is of release %s, but jaxlib of %s", plugin.version, jaxlib->version);
    const char *source = host_read_text(host, path_join(arena, jax->plugin, "__init__.py"));
    const char *function = source ? strstr(source, "def _load_nvidia_libraries") : NULL;
    const char *start = function ? strstr(function, "_load(") : NULL;
    jax->preloads = text_quoted_words(arena, start, start ? strstr(start, "\ndef ") : NULL);
}

/* Up to 0.4.29, a jaxlib such as 0.4.25+cuda12.cudnn89 had the CUDA support built in. */
static void read_monolith(struct host *host, struct jax *jax, const char *version)
{
    struct arena *arena = host->arena;
    struct framework *facts = &jax->installation.facts;
    const char *cudnn = strstr(version, "cudnn");
    facts->cuda =
        str_has(version, "+cuda11") ? "11.8" : version_prefix(arena, strstr(version, "+cuda") + strlen("+cuda"), 1);
    if (cudnn && strlen(cudnn) > strlen("cudnn8"))
        facts->cudnn = str_format(arena, "%c.%s", cudnn[5], cudnn + 6);
    jax->extensions = path_join(arena, jax->jaxlib, "cuda");
}

static void find_xla_data_folder(struct host *host, const struct python *python, struct installation *installation)
{
    static const char *const wheels[] = {"nvidia/cu13", "nvidia/cuda_nvcc"};
    installation->xla.data_folder = host_getenv(host, "CUDA_ROOT");
    for (size_t i = 0; i < COUNT(wheels); i++)
        EACH (folder, &python->path)
            if (!installation->xla.data_folder && host_is_folder(host, path_join(host->arena, folder, wheels[i])))
                installation->xla.data_folder = path_join(host->arena, folder, wheels[i]);
}

/* The folder ends in 7 for ROCm 7, and in 60 for ROCm 6. Newer packages' summaries name the whole release. */
static void read_rocm_plugin(struct host *host, struct jax *jax, const char *folder)
{
    struct arena *arena = host->arena;
    struct framework *facts = &jax->installation.facts;
    const char *number = path_name(folder) + strlen("xla_rocm");
    struct framework plugin = *facts;
    const char *metadata =
        framework_adopt(host, &plugin, framework_package(facts, str_format(arena, "jax-rocm%s-plugin", number)));
    const char *stated = version_prefix(arena, str_after(strstr(metadata, "(ROCm:"), "(ROCm:"), 2);
    jax->plugin = folder;
    jax->extensions = str_format(arena, "%s/jax_rocm%s_plugin", path_folder(arena, path_folder(arena, folder)), number);
    facts->gpu_build = true;
    facts->vendor = VENDOR_AMD;
    facts->python = plugin.python;
    facts->rocm = stated ? stated : str_eq(number, "60") ? "6" : version_prefix(arena, number, 1);
    if (str_has(metadata, "Dist: rocm["))
        facts->rocm_packages = rocm_sdk_requirement(arena, metadata);
}

static void find_gpu_support(struct host *host, const struct python *python, struct jax *jax)
{
    struct framework *facts = &jax->installation.facts;
    const struct dlopen_context finder = {.arena = host->arena, .host = host, .python = python};
    const char *plugin = dlopen_on_python_path(&finder, "jax_plugins/xla_cuda[0-9]*");
    const struct package *jaxlib = framework_package(facts, "jaxlib");
    const char *for_rocm = dlopen_on_python_path(&finder, "jax_plugins/xla_rocm[0-9]*");
    if (for_rocm && !(plugin && gpu_sign(host))) { /* of two plugins, the one that finds a GPU is used */
        read_rocm_plugin(host, jax, for_rocm);
        return;
    }
    if (plugin) {
        jax->plugin = plugin;
        read_plugin(host, python, jax, version_prefix(host->arena, path_name(plugin) + strlen("xla_cuda"), 1));
    } else if (jax->jaxlib && jaxlib && str_has(jaxlib->version, "+cuda")) {
        read_monolith(host, jax, jaxlib->version);
    }
    facts->gpu_build = jax->extensions != NULL;
    jax->installation.xla.folder = plugin ? plugin : facts->gpu_build ? jax->jaxlib : NULL;
}

struct installation *jax_read(struct host *host, const struct python *python, const char *package)
{
    struct arena *arena = host->arena;
    if (!host_is_folder(host, path_join(arena, package, "_src")))
        return NULL;
    struct jax *jax =
        NEW(arena, struct jax, .installation = {.facts.folder = package, .load = python->windows_tag ? NULL : load},
            .jaxlib = python_find_module(host, python, "jaxlib"));
    struct framework *facts = &jax->installation.facts;
    facts->installed = packages_in(host, python, path_folder(arena, package));
    EACH (installed, &facts->installed)
        if (str_eq(installed->name, "jax") && !facts->package)
            framework_adopt(host, facts, installed);
    facts->why_no_gpu = "no CUDA plugin in jax_plugins, on Python's path";
    find_gpu_support(host, python, jax);
    find_xla_data_folder(host, python, &jax->installation);
    jax->installation.xla.checks_ptxas = version_at_least(facts->version, "0.4.26");
    jax->installation.xla.finds_nvcc_wheel = true;
    jax->installation.xla.may_search_more_roots = true;
    const char *platforms = host_getenv(host, "JAX_PLATFORMS");
    if (platforms && *platforms && !str_has(platforms, facts->vendor == VENDOR_AMD ? "rocm" : "cuda") &&
        !str_has(platforms, "gpu"))
        facts->turned_off = str_format(arena, "JAX_PLATFORMS=%s", platforms);
    return &jax->installation;
}
