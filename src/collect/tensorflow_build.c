#include "base/path.h"
#include "base/version.h"
#include "collect/packages.h"
#include "collect/tensorflow.h"
#include "facts/tables.h"

#include <ctype.h>

static const char *read_file(struct host *host, const struct tensorflow *tensorflow, const char *name)
{
    const char *text = host_read_text(host, path_join(host->arena, tensorflow->facts.folder, name));
    return text ? text : "";
}

/* The word after a key, whatever quotes, commas and signs of C or Python lie between them. Null if it is empty. */
static const char *word_after(struct arena *arena, const char *text, const char *key)
{
    for (const char *at = strstr(text, key); at; at = strstr(at + 1, key)) {
        const char *rest = at + strlen(key);
        if (isalnum((unsigned char)*rest) || *rest == '_')
            continue;
        const char *word = str_until(arena, rest + strspn(rest, " \t\"',:="), " \t\r\n\"',)}");
        return *word ? word : NULL;
    }
    return NULL;
}

static const char *macro(struct arena *arena, const struct tensorflow *tensorflow, const char *name)
{
    const char *value = word_after(arena, tensorflow->header, str_format(arena, "#define %s", name));
    return version_is_valid(value) ? value : NULL;
}

static const char *release_cell(struct arena *arena, const struct tensorflow *tensorflow, const char *column)
{
    table releases = table_load(arena, TABLE_TENSORFLOW);
    return row_get(table_find(&releases, "version", tensorflow->release), column);
}

static const char *version_from(struct arena *arena, const struct tensorflow *tensorflow, const char *source)
{
    if (version_is_valid(source))
        return source;
    if (str_starts(source, "TF_"))
        return macro(arena, tensorflow, source);
    if (str_eq(source, "cudnn"))
        return version_prefix(arena, tensorflow->facts.cudnn, 1);
    if (str_eq(source, "tensorrt"))
        return release_cell(arena, tensorflow, source);
    table sonames = table_load(arena, TABLE_CUDA_SONAMES);
    return row_get(table_find(&sonames, "cuda", tensorflow->facts.cuda), source);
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
    const char *stated = word_after(arena, tensorflow->build_info, "is_tensorrt_build");
    return stated ? str_eq(stated, "True") : !tensorflow->facts.from_conda;
}

static const char *read_headers(struct host *host, const struct tensorflow *tensorflow)
{
    static const char *const names[] = {
        "include/third_party/gpus/cuda/cuda_config.h",
        "include/external/local_config_cuda/cuda/cuda/cuda_config.h",
        "include/third_party/tensorrt/tensorrt_config.h",
        "include/external/local_config_tensorrt/tensorrt/include/tensorrt_config.h",
        "include/tensorflow/core/public/version.h",
    };
    string_list texts = {0};
    for (size_t i = 0; i < COUNT(names); i++)
        list_add(host->arena, &texts, read_file(host, tensorflow, names[i]));
    return strings_join(host->arena, &texts, "\n");
}

static bool is_distribution(const char *name)
{
    static const char *const names[] = {"tensorflow",      "tensorflow-gpu",     "tensorflow-cpu",
                                        "tensorflow-base", "tensorflow-aarch64", "tensorflow-cpu-aws",
                                        "tensorflow-rocm", "nvidia-tensorflow",  "intel-tensorflow",
                                        "tf-nightly",      "tf-nightly-gpu",     "tf-nightly-cpu"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (str_eq(name, names[i]))
            return true;
    return false;
}

/* "Tag: cp311-cp311-…" gives 3.11. A build for the stable ABI, or for none, suits any. */
static const char *python_of_wheel(struct arena *arena, const char *wheel)
{
    string_list parts = str_split(arena, wheel ? word_after(arena, wheel, "Tag") : NULL, "-");
    const char *digits = parts.count > 1 ? version_prefix(arena, str_after(parts.items[1], "cp"), 1) : NULL;
    return digits && digits[1] ? str_format(arena, "%c.%s", digits[0], digits + 1) : NULL;
}

static void read_distribution(struct host *host, const char *site, struct framework *facts,
                              const struct package *package)
{
    struct arena *arena = host->arena;
    string_list words = str_split(arena, package->name, "-");
    const char *record =
        str_format(arena, "%s/%s-%s.dist-info", site, strings_join(arena, &words, "_"), package->version);
    facts->package = package;
    facts->version = package->version;
    facts->python = python_of_wheel(arena, host_read_text(host, path_join(arena, record, "WHEEL")));
    facts->from_conda =
        package->conda_build || str_starts(host_read_text(host, path_join(arena, record, "INSTALLER")), "conda");
    if (!facts->from_conda &&
        str_has(host_read_text(host, path_join(arena, record, "METADATA")), "Provides-Extra: and-cuda"))
        facts->cuda_extra = str_format(arena, "%s[and-cuda]==%s", package->name, package->version);
}

static void read_version(struct host *host, const char *site, struct tensorflow *tensorflow)
{
    struct arena *arena = host->arena;
    const char *major = macro(arena, tensorflow, "TF_MAJOR_VERSION");
    const char *minor = macro(arena, tensorflow, "TF_MINOR_VERSION");
    const char *own = major && minor ? str_format(arena, "%s.%s", major, minor) : NULL;
    /* Several distributions can have written to one folder; the header tells which came last. */
    EACH (package, &tensorflow->facts.installed)
        if (!tensorflow->facts.version && is_distribution(package->name) &&
            (!own || str_eq(version_prefix(arena, package->version, 2), own)))
            read_distribution(host, site, &tensorflow->facts, package);
    EACH (package, &tensorflow->facts.installed)
        if (tensorflow->facts.from_conda && package->conda_build && str_eq(package->name, "tensorflow-base"))
            tensorflow->facts.package = package;
    if (!tensorflow->facts.version)
        tensorflow->facts.version = own;
    tensorflow->release = version_prefix(arena, tensorflow->facts.version, 2);
}

static const char *stated(struct arena *arena, const struct tensorflow *tensorflow, const char *macro_name,
                          const char *key)
{
    const char *value = macro(arena, tensorflow, macro_name);
    if (!value)
        value = word_after(arena, tensorflow->build_info, key);
    return value ? value : word_after(arena, tensorflow->build_info, str_format(arena, "%s_number", key));
}

/* The build's own word, completed from the table where that agrees with it: cuDNN "8" becomes "8.6". */
static const char *refine(struct arena *arena, const char *own, const char *tabled)
{
    own = version_prefix(arena, own, 2);
    return !own || str_eq(own, version_prefix(arena, tabled, 1)) ? tabled : own;
}

static void read_cuda_versions(struct arena *arena, struct tensorflow *tensorflow)
{
    struct framework *facts = &tensorflow->facts;
    const char *cuda = stated(arena, tensorflow, "TF_CUDA_VERSION", "cuda_version");
    const char *is_cuda_build = word_after(arena, tensorflow->build_info, "is_cuda_build");
    facts->gpu_build = is_cuda_build ? str_eq(is_cuda_build, "True") : cuda != NULL;
    facts->cuda = refine(arena, cuda, release_cell(arena, tensorflow, "cuda"));
    facts->cudnn = refine(arena, stated(arena, tensorflow, "TF_CUDNN_VERSION", "cudnn_version"),
                          release_cell(arena, tensorflow, "cudnn"));
    tensorflow->build_kind_known = is_cuda_build || cuda;
}

static void find_extensions(struct host *host, struct tensorflow *tensorflow)
{
    const char *folder = tensorflow->facts.folder;
    const char *guard = path_join(host->arena, folder, "python/platform/_pywrap_cpu_feature_guard.so");
    if (host_exists(host, guard) ||
        str_has(read_file(host, tensorflow, "python/platform/self_check.py"), "import _pywrap_cpu_feature_guard"))
        list_add(host->arena, &tensorflow->extensions, guard);
    list_add(host->arena, &tensorflow->extensions,
             path_join(host->arena, folder, "python/_pywrap_tensorflow_internal.so"));
}

struct tensorflow *tensorflow_read(struct host *host, const struct python *python, const char *package)
{
    struct arena *arena = host->arena;
    const char *site = path_folder(arena, package);
    /* From 1.15 to 2.1 the package only forwards to tensorflow_core. */
    const char *core = path_join(arena, site, "tensorflow_core");
    bool forwards = !host_exists(host, path_join(arena, package, "python/platform/build_info.py")) &&
                    host_is_folder(host, path_join(arena, core, "python"));
    if (!host_is_folder(host, package) || !(forwards || host_is_folder(host, path_join(arena, package, "python"))))
        return NULL;
    struct tensorflow *tensorflow = NEW(arena, struct tensorflow, .facts.folder = forwards ? core : package);
    tensorflow->facts.installed = packages_in(host, python, site);
    tensorflow->header = read_headers(host, tensorflow);
    tensorflow->build_info = read_file(host, tensorflow, "python/platform/build_info.py");
    read_version(host, site, tensorflow);
    read_cuda_versions(arena, tensorflow);
    find_extensions(host, tensorflow);
    return tensorflow;
}
