/* The releases that the text says are installed, and the copies of a library that they would have. */
#include "base/path.h"
#include "base/version.h"
#include "explain/facts/builder.h"
#include "facts/release_match.h"
#include "facts/soname.h"

enum { MOST_COPIES = 16 };

static bool is_toolkit(const struct log_match *match)
{
    return version_in_range(match->version, "7-15") && strlen(match->version) < sizeof "10.0.130.1";
}

static log_match_list toolkits_tagged(const struct log_facts_builder *builder, const char *tags)
{
    log_match_list chosen = {0};
    string_list seen = {0};
    log_match_list matches = log_matches(builder->log_context, "toolkit");
    EACH (match, &matches) {
        const char *release = version_prefix(builder->arena, match->version, 2);
        if (str_has(tags, match->tag) && is_toolkit(match) && !strings_have(&seen, release)) {
            list_add(builder->arena, &chosen, match);
            list_add(builder->arena, &seen, release);
        }
    }
    return chosen;
}

log_match_list builder_toolkits(const struct log_facts_builder *builder)
{
    static const char *const ranks[] = {"tool package", "said", "folder"};
    log_match_list toolkits = {0};
    for (size_t i = 0; i < COUNT(ranks) && !toolkits.count; i++)
        toolkits = toolkits_tagged(builder, ranks[i]);
    return toolkits;
}

string_list builder_releases_with(struct arena *arena, const char *name)
{
    name = soname_of_dll(arena, name);
    string_list releases = soname_cuda_releases(arena, name);
    const char *version = soname_version(name);
    bool is_toolkits =
        (soname_cuda_package(arena, name) && !str_starts(name, "libcudnn") && !str_starts(name, "libnccl")) ||
        str_starts(name, "libnpp") || str_starts(name, "libnvjpeg");
    if (!releases.count && is_toolkits && version_in_range(version, "5-15"))
        list_add(arena, &releases, version_prefix(arena, version, 2));
    return releases;
}

static void presume(struct log_facts_builder *builder, copy_list *copies, const struct log_match *sign,
                    const char *name, enum copy_match match, const char *release)
{
    list_add(builder->arena, copies,
             NEW(builder->arena, struct copy, .path = name, .folder = "", .real_path = name, .soname = name,
                 .match = match, .release = release, .from_log = sign, .is_presumed = true));
}

static bool has_release(const string_list *releases, const char *toolkit)
{
    EACH (release, releases)
        if (version_within(release, toolkit) || version_within(toolkit, release))
            return true;
    return false;
}

/* Any folder of the right release counts; of the wrong ones, only the most reliable statements. */
static void add_from_toolkits(struct log_facts_builder *builder, copy_list *copies, const char *name)
{
    string_list releases = builder_releases_with(builder->arena, name);
    log_match_list toolkits = releases.count ? builder_toolkits(builder) : (log_match_list){0};
    log_match_list folders = releases.count ? toolkits_tagged(builder, "folder") : (log_match_list){0};
    EACH (toolkit, &toolkits) {
        const char *release = version_prefix(builder->arena, toolkit->version, 2);
        presume(builder, copies, toolkit, name, has_release(&releases, release) ? COPY_EXACT : COPY_OTHER_VERSION,
                str_format(builder->arena, "CUDA %s", release));
    }
    EACH (folder, &folders) {
        const char *release = version_prefix(builder->arena, folder->version, 2);
        if (has_release(&releases, release) && !log_match_tagged(builder->log_context, "path", "process"))
            presume(builder, copies, folder, name, COPY_EXACT, str_format(builder->arena, "CUDA %s", release));
    }
    log_match_list builds =
        releases.count && !copies->count ? log_matches(builder->log_context, "framework") : (log_match_list){0};
    EACH (build, &builds)
        if (build->wanted && !copies->count && strncmp(build->wanted, releases.items[0], 2) != 0)
            presume(builder, copies, build, name, COPY_OTHER_VERSION, "a build for another CUDA");
}

/* PyTorch's wheels bring a cuDNN along. */
static void add_from_torch(struct log_facts_builder *builder, copy_list *copies, const char *name)
{
    const struct log_match *torch = log_match_tagged(builder->log_context, "framework", "torch");
    const char *cudnn = torch ? row_get(release_row(builder->arena, "torch", torch->version), "cudnn") : NULL;
    if (cudnn && str_starts(name, "libcudnn") && soname_version(name) && version_at_least(torch->version, "2"))
        presume(builder, copies, torch, name,
                version_same_major(cudnn, soname_version(name)) ? COPY_EXACT : COPY_OTHER_VERSION,
                str_format(builder->arena, "PyTorch's cuDNN %s", cudnn));
}

static void add_from_cudnn(struct log_facts_builder *builder, copy_list *copies, const char *name)
{
    const char *soname = soname_of_dll(builder->arena, name);
    log_match_list stated =
        str_starts(soname, "libcudnn") ? log_matches(builder->log_context, "cudnn") : (log_match_list){0};
    EACH (cudnn, &stated) {
        bool suits = !soname_version(soname) || version_same_major(cudnn->version, soname_version(soname));
        if (version_in_range(cudnn->version, "5-10") && copies->count < MOST_COPIES)
            presume(builder, copies, cudnn, name, suits ? COPY_EXACT : COPY_OTHER_VERSION,
                    str_format(builder->arena, "cuDNN %s", cudnn->version));
    }
}

/* A program that asks for an unversioned CUDA library has usually loaded the versioned one already. */
static void add_numbered_twin(struct log_facts_builder *builder, copy_list *copies, const char *name)
{
    const struct log_match *failure = log_source(builder->log_context, name);
    const struct log_match *wrapper = log_match_about(builder->log_context, "through", name);
    bool is_late = (wrapper && str_eq(wrapper->tag, "cudnn")) ||
                   (failure && (str_eq(failure->tag, "linker") || str_has(failure->quote, "libcudnn"))) ||
                   builder_has(builder, "gpu-works smi");
    if (failure && is_late && (str_eq(name, "libcuda.so") || str_eq(name, "libnvrtc.so")))
        presume(builder, copies, NULL, name, COPY_UNLINKED, NULL);
}

static void add_from_python(struct log_facts_builder *builder, copy_list *copies, const char *name)
{
    const char *wanted = version_prefix(builder->arena, str_after(name, "libpython"), 2);
    const char *own = builder->python->version;
    if (!wanted || !own || version_within(own, wanted))
        return;
    builder_set_condition(builder, "other-libpython", true);
    presume(builder, copies, log_source(builder->log_context, "python"), name, COPY_OTHER_VERSION,
            str_format(builder->arena, "Python %s", own));
}

static void add_from_tensorrt(struct log_facts_builder *builder, copy_list *copies, const char *name)
{
    const struct log_match *stated = builder_match(builder, "tensorrt-release");
    bool is_its = str_starts(name, "libnvinfer") || str_starts(name, "libnvonnxparser");
    if (stated && is_its && soname_version(name) && version_in_range(stated->version, "4-20"))
        presume(builder, copies, stated, name,
                version_same_major(stated->version, soname_version(name)) ? COPY_EXACT : COPY_OTHER_VERSION,
                str_format(builder->arena, "TensorRT %s", stated->version));
}

/* nvidia-smi works only with a driver. In a log about a container, it may have been run on the host. */
static void add_from_driver(struct log_facts_builder *builder, copy_list *copies, const char *name)
{
    const struct log_match *works = builder_match(builder, "driver-works");
    if (works && str_eq(name, "libcuda.so.1") && !builder->facts->system.container)
        presume(builder, copies, works, name, COPY_EXACT, "a working driver");
}

static void add_from_distribution(struct log_facts_builder *builder, copy_list *copies, const char *name)
{
    const char *column = str_starts(name, "libssl.so.") || str_starts(name, "libcrypto.so.") ? "libssl"
                         : str_starts(name, "libffi.so.")                                    ? "libffi"
                                                                                             : NULL;
    const char *own = column ? row_get(builder_distribution(builder), column) : NULL;
    if (own && !str_eq(own, soname_version(name)))
        presume(builder, copies, builder_distribution_named(builder), name, COPY_OTHER_VERSION,
                str_format(builder->arena, "the distribution's %s.so.%s", soname_stem(builder->arena, name), own));
}

void builder_presume_copies(struct log_facts_builder *builder, copy_list *copies, const char *name)
{
    const struct log_match *opened = log_match_about(builder->log_context, "opened", name);
    if (opened)
        presume(builder, copies, opened, name, COPY_EXACT, "a run that opens it");
    if (!copies->count)
        add_numbered_twin(builder, copies, name);
    if (!copies->count) {
        add_from_toolkits(builder, copies, name);
        add_from_cudnn(builder, copies, name);
        add_from_python(builder, copies, name);
        add_from_tensorrt(builder, copies, name);
        add_from_driver(builder, copies, name);
        add_from_distribution(builder, copies, name);
    }
    if (!copies->count)
        add_from_torch(builder, copies, name);
}
