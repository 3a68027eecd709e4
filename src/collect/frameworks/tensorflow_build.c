#include "base/path.h"
#include "base/version.h"
#include "collect/frameworks/tensorflow.h"
#include "collect/python/packages.h"
#include "facts/release_match.h"
#include "facts/soname.h"
#include "facts/tables.h"
#include "formats/text.h"

#include <stdlib.h>

/* A build for Windows states the end of a DLL's name: 64_112 is 11.2. */
static const char *plain_version(struct arena *arena, const char *stated)
{
    return str_starts(stated, "64_") ? soname_version(soname_of_dll(arena, str_format(arena, "x%s.dll", stated)))
                                     : stated;
}

static const char *macro(struct arena *arena, const struct tensorflow *tensorflow, const char *name)
{
    const char *value =
        plain_version(arena, text_word_after(arena, tensorflow->header, str_format(arena, "#define %s", name)));
    return version_is_valid(value) ? value : NULL;
}

static const char *release_cell(struct arena *arena, const struct tensorflow *tensorflow, const char *column)
{
    return row_get(release_row(arena, "tensorflow", tensorflow->release), column);
}

static const char *version_from(struct arena *arena, const struct tensorflow *tensorflow, const char *source)
{
    if (version_is_valid(source))
        return source;
    if (str_starts(source, "TF_"))
        return macro(arena, tensorflow, source);
    if (str_eq(source, "cudnn"))
        return version_prefix(arena, tensorflow->installation.facts.cudnn, 1);
    if (str_eq(source, "tensorrt"))
        return release_cell(arena, tensorflow, source);
    table sonames = table_load(arena, TABLE_CUDA_SONAMES);
    return row_get(table_find(&sonames, "cuda", tensorflow->installation.facts.cuda), source);
}

const char *tensorflow_soname_version(struct arena *arena, const struct tensorflow *tensorflow, const char *sources)
{
    string_list names = str_words(arena, sources, " ");
    EACH (source, &names) {
        const char *version = version_from(arena, tensorflow, source);
        if (version)
            return version;
    }
    return NULL;
}

bool tensorflow_has_tensorrt(struct arena *arena, const struct tensorflow *tensorflow)
{
    const char *stated = text_word_after(arena, tensorflow->build_info, "is_tensorrt_build");
    return stated ? str_eq(stated, "True") : !tensorflow->installation.facts.from_conda;
}

static const char *read_headers(struct host *host, const struct tensorflow *tensorflow)
{
    static const char *const names[] = {
        "include/third_party/gpus/cuda/cuda_config.h",
        "include/external/local_config_cuda/cuda/cuda/cuda_config.h",
        "include/external/local_config_rocm/rocm/rocm/rocm_config.h",
        "include/third_party/tensorrt/tensorrt_config.h",
        "include/external/local_config_tensorrt/tensorrt/include/tensorrt_config.h",
        "include/tensorflow/core/public/version.h",
        "include/third_party/gpus/cudnn/include/cudnn_version.h",
    };
    string_list texts = {0};
    for (size_t i = 0; i < COUNT(names); i++)
        list_add(host->arena, &texts, framework_file(host, &tensorflow->installation.facts, names[i]));
    return strings_join(host->arena, &texts, "\n");
}

static bool is_distribution(const char *name)
{
    static const char *const names[] = {
        "tensorflow",         "tensorflow-gpu",  "tensorflow-cpu",    "tensorflow-base",  "tensorflow-aarch64",
        "tensorflow-cpu-aws", "tensorflow-rocm", "nvidia-tensorflow", "intel-tensorflow", "tf-nightly",
        "tf-nightly-gpu",     "tf-nightly-cpu",  "tensorflow-intel"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (str_eq(name, names[i]))
            return true;
    return false;
}

static void read_distribution(struct host *host, struct framework *facts, const struct package *package)
{
    const char *metadata = framework_adopt(host, facts, package);
    if (str_has(metadata, "Provides-Extra: and-cuda"))
        framework_set_extra(host->arena, facts, str_format(host->arena, "%s[and-cuda]", package->name), metadata);
}

static void read_version(struct host *host, struct tensorflow *tensorflow)
{
    struct arena *arena = host->arena;
    const char *major = macro(arena, tensorflow, "TF_MAJOR_VERSION");
    const char *minor = macro(arena, tensorflow, "TF_MINOR_VERSION");
    const char *own = major && minor ? str_format(arena, "%s.%s", major, minor) : NULL;
    /* Several distributions can have written to one folder; the header tells which came last. */
    EACH (package, &tensorflow->installation.facts.installed)
        if (!tensorflow->installation.facts.version && is_distribution(package->name) &&
            (!own || str_eq(version_prefix(arena, package->version, 2), own)))
            read_distribution(host, &tensorflow->installation.facts, package);

    if (!tensorflow->installation.facts.version)
        tensorflow->installation.facts.version = own;
    tensorflow->release = version_prefix(arena, tensorflow->installation.facts.version, 2);
}

static const char *stated(struct arena *arena, const struct tensorflow *tensorflow, const char *macro_name,
                          const char *key)
{
    const char *value = macro(arena, tensorflow, macro_name);
    if (!value)
        value = plain_version(arena, text_word_after(arena, tensorflow->build_info, key));
    return value ? value : text_word_after(arena, tensorflow->build_info, str_format(arena, "%s_number", key));
}

/* The version that the build states, completed from the table if that agrees: cuDNN "8" becomes "8.6". */
static const char *refine(struct arena *arena, const char *own, const char *tabled)
{
    own = version_prefix(arena, own, 2);
    return !own || str_eq(own, version_prefix(arena, tabled, 1)) ? tabled : own;
}

/* The table covers only the official wheels. For another build that does not state it, only the major version is
 * known. */
static const char *read_cudnn(struct host *host, const struct python *python, struct tensorflow *tensorflow)
{
    struct arena *arena = host->arena;
    struct framework *facts = &tensorflow->installation.facts;
    const char *by_conda = least_cudnn_from_conda(host, python, facts, "tensorflow-base");
    const char *major = macro(arena, tensorflow, "CUDNN_MAJOR");
    const char *minor = macro(arena, tensorflow, "CUDNN_MINOR");
    if (major && minor)
        return str_format(arena, "%s.%s", major, minor);
    const char *own = stated(arena, tensorflow, "TF_CUDNN_VERSION", "cudnn_version");
    const char *tabled = release_cell(arena, tensorflow, "cudnn");
    bool is_official = !facts->from_conda && !str_has(facts->version, "+") &&
                       str_eq(facts->cuda, release_cell(arena, tensorflow, "cuda"));
    facts->cudnn_exactly = is_official && !version_at_least(tensorflow->release, "1.8");
    return by_conda ? by_conda : refine(arena, own, is_official ? tabled : version_prefix(arena, tabled, 1));
}

static void read_cuda_versions(struct host *host, const struct python *python, struct tensorflow *tensorflow)
{
    struct arena *arena = host->arena;
    struct framework *facts = &tensorflow->installation.facts;
    const char *cuda = stated(arena, tensorflow, "TF_CUDA_VERSION", "cuda_version");
    const char *is_cuda_build = text_word_after(arena, tensorflow->build_info, "is_cuda_build");
    facts->gpu_build = is_cuda_build ? str_eq(is_cuda_build, "True") : cuda != NULL;
    facts->cuda = refine(arena, cuda, release_cell(arena, tensorflow, "cuda"));
    facts->cudnn = read_cudnn(host, python, tensorflow);
    facts->why_no_gpu = str_format(arena, "is_cuda_build is false in %s",
                                   path_join(arena, facts->folder, "python/platform/build_info.py"));
    /* From 2.11 on, Keras compiles its optimisers with XLA. */
    if (facts->gpu_build && version_at_least(tensorflow->release, "2.11"))
        tensorflow->installation.xla.folder = facts->folder;
    tensorflow->installation.xla.checks_ptxas = version_at_least(facts->version, "2.17");
    const char *toolkit = text_word_after(arena, tensorflow->header, "#define TF_CUDA_TOOLKIT_PATH");
    tensorflow->installation.xla.toolkit = toolkit;
    if (facts->cuda && !str_has(tensorflow->header, "TF_CUDA_TOOLKIT_PATH") &&
        !version_at_least(tensorflow->release, "2.18"))
        tensorflow->installation.xla.toolkit = str_format(arena, "/usr/local/cuda-%s", facts->cuda);
    tensorflow->build_kind_known = is_cuda_build || cuda;
}

/* 60100 is ROCm 6.1. Its METADATA names NVIDIA's wheels all the same. */
static void read_rocm_version(struct arena *arena, struct tensorflow *tensorflow)
{
    struct framework *facts = &tensorflow->installation.facts;
    const char *stated_number = macro(arena, tensorflow, "TF_ROCM_VERSION");
    unsigned long number = stated_number ? strtoul(stated_number, NULL, 10) : 0;
    facts->gpu_build = tensorflow->build_kind_known = true;
    facts->vendor = VENDOR_AMD;
    facts->rocm = number ? str_format(arena, "%lu.%lu", number / 10000, number / 100 % 100) : NULL;
    facts->cuda_extra = NULL;
    facts->extra_brings = (string_list){0};
}

static void find_extensions(struct host *host, struct tensorflow *tensorflow)
{
    const char *folder = tensorflow->installation.facts.folder;
    const char *guard = path_join(host->arena, folder, "python/platform/_pywrap_cpu_feature_guard.so");
    if (host_exists(host, guard) ||
        str_has(framework_file(host, &tensorflow->installation.facts, "python/platform/self_check.py"),
                "import _pywrap_cpu_feature_guard"))
        list_add(host->arena, &tensorflow->extensions, guard);
    list_add(host->arena, &tensorflow->extensions,
             path_join(host->arena, folder, "python/_pywrap_tensorflow_internal.so"));
}

struct installation *tensorflow_read(struct host *host, const struct python *python, const char *package)
{
    struct arena *arena = host->arena;
    const char *site = path_folder(arena, package);
    /* From 1.15 to 2.1 the package only forwards to tensorflow_core. */
    const char *core = path_join(arena, site, "tensorflow_core");
    bool forwards = !host_exists(host, path_join(arena, package, "python/platform/build_info.py")) &&
                    host_is_folder(host, path_join(arena, core, "python"));
    if (!host_is_folder(host, package) || !(forwards || host_is_folder(host, path_join(arena, package, "python"))))
        return NULL;
    struct tensorflow *tensorflow =
        NEW(arena, struct tensorflow, .installation.facts.folder = forwards ? core : package);
    if (python->windows_tag)
        tensorflow->installation.start_gpu = tensorflow_start_on_windows;
    else
        tensorflow->installation.load = tensorflow_load;
    tensorflow->installation.facts.installed = packages_in(host, python, site);
    tensorflow->header = read_headers(host, tensorflow);
    tensorflow->build_info = framework_file(host, &tensorflow->installation.facts, "python/platform/build_info.py");
    read_version(host, tensorflow);
    if (str_eq(text_word_after(arena, tensorflow->build_info, "is_rocm_build"), "True"))
        read_rocm_version(arena, tensorflow);
    else
        read_cuda_versions(host, python, tensorflow);
    if (python->windows_tag && framework_package(&tensorflow->installation.facts, "tensorflow-directml"))
        tensorflow->installation.facts.other_gpu_api = "DirectML";
    find_extensions(host, tensorflow);
    return &tensorflow->installation;
}
