/* Which framework it is, and which CUDA and cuDNN it is built for. */
#include "base/path.h"
#include "base/version.h"
#include "explain/facts/builder.h"
#include "facts/release_match.h"
#include "facts/soname.h"
#include "facts/tables.h"

#include <stdlib.h>

static const char *module_of(const struct log_facts_builder *builder)
{
    const struct log_context *log_context = builder->log_context;
    const struct log_match *speaker = builder_match(builder, "speaks");
    if (log_match_tagged(log_context, "through", "program"))
        return NULL;
    if (log_match_tagged(log_context, "through", "tensorflow") || builder_has(builder, "dlopen-some no-cudart"))
        return "tensorflow";
    if (log_match_tagged(log_context, "through", "provider") ||
        log_match_about(log_context, "failed-load", "onnxruntime_providers_cuda.dll"))
        return "onnxruntime";
    if (builder_has(builder, "torch-old-driver code-list capability-range") ||
        log_match_tagged(log_context, "cpu-build", "torch"))
        return "torch";
    if (builder_has(builder, "cudnn-pair"))
        return log_match_tagged(log_context, "cudnn-pair", "torch") ? "torch" : speaker ? speaker->tag : "tensorflow";
    speaker = speaker ? speaker : builder_match(builder, "framework");
    return speaker ? speaker->tag : NULL;
}

/* A number beside its name is often that of CUDA, Python, an image or a compute capability. */
static bool could_be_release(struct arena *arena, const char *module, const char *version)
{
    table rows = table_load(arena, TABLE_RELEASES);
    unsigned long newest = 0;
    EACH (row, &rows)
        if (str_eq(row_get(row, "framework"), module))
            newest = strtoul(row_get(row, "version"), NULL, 10);
    return str_has(version, ".") && !version_at_least(version, str_format(arena, "%lu.3", newest + 1));
}

const struct log_match *builder_release_named(const struct log_facts_builder *builder, const char *module)
{
    const struct log_match *found = NULL;
    log_match_list matches = log_matches(builder->log_context, "framework");
    EACH (match, &matches) {
        if (!str_eq(match->tag, module) || !could_be_release(builder->arena, module, match->version))
            continue;
        if (found && !version_within(match->version, version_prefix(builder->arena, found->version, 2)))
            return NULL;
        found = found && (found->wanted || !match->wanted) ? found : match;
    }
    return found;
}

void name_framework(struct log_facts_builder *builder)
{
    const char *module = module_of(builder);
    /* Those whose TensorFlow finds no GPU often add that PyTorch does. */
    if (str_eq(module, "torch") && builder_has(builder, "asks-tensorflow") && builder_has(builder, "no-gpu") &&
        !builder_has(builder, "other-error cpu-build cpu-variant"))
        module = "tensorflow";
    static const char *const kinds[] = {"no-driver", "no-device", "needs-gpu"};
    for (size_t i = 0; i < COUNT(kinds); i++)
        module = log_match_tagged(builder->log_context, kinds[i], "torch") ? "torch" : module;
    if (!module && builder_has(builder, "names-tensorflow") && !builder_has(builder, "names-other"))
        module = "tensorflow";
    if (!module)
        return;
    builder_set_condition(builder, str_format(builder->arena, "uses-%s", module), true);
    const char *last = framework_descriptor(module)->last_windows_gpu;
    const struct log_match *release = last ? builder_release_named(builder, module) : NULL;
    if (release)
        builder_set_condition(builder,
                              version_at_least(last, version_prefix(builder->arena, release->version, 2))
                                  ? "has-windows-gpu"
                                  : "past-windows-gpu",
                              true);
}

/* No build for CUDA, and no library, would help. */
static bool is_without_cuda(const struct log_facts_builder *builder)
{
    EACH (symptom, &builder->platform_symptoms)
        if (symptom->causes.items[0] == FINDING_PLATFORM_UNSUPPORTED ||
            symptom->causes.items[0] == FINDING_WRONG_GPU_VENDOR)
            return true;
    return !platform_may_run_cuda(&builder->log_context->platform);
}

/* "118" and "11.8" are both 11.8. */
static const char *dotted_cuda(struct arena *arena, const char *tag)
{
    size_t length = tag ? strlen(tag) : 0;
    if (!length || strchr(tag, '.') || (length == 2 && *tag == '1'))
        return tag;
    return str_format(arena, "%.*s.%c", (int)length - 1, tag, tag[length - 1]);
}

/* Narrows the releases to those that have this library too. */
static void narrow(struct log_facts_builder *builder, string_list *releases, const struct log_match *match)
{
    string_list own =
        match && match->subject ? builder_releases_with(builder->arena, path_name(match->subject)) : (string_list){0};
    string_list both = {0};
    EACH (release, &own)
        if (!releases->count || strings_have(releases, release))
            list_add(builder->arena, &both, release);
    if (both.count && both.count != releases->count)
        map_put(builder->arena, &builder->log_context->sources, "cuda", (void *)match);
    *releases = both.count ? both : *releases;
}

static string_list releases_by_sonames(struct log_facts_builder *builder)
{
    string_list releases = {0};
    log_match_list opened = log_matches(builder->log_context, "opened");
    EACH (request, &builder->load->requests)
        if (request_failed(request) && request->need <= NEED_GPU)
            narrow(builder, &releases, log_source(builder->log_context, request->name));
    EACH (match, &opened)
        narrow(builder, &releases, match);
    return releases;
}

static const char *cuda_of_build(struct log_facts_builder *builder, const char *module, const struct log_match *release)
{
    const struct log_match *stated = str_eq(module, "torch") ? builder_match(builder, "torch-cuda") : NULL;
    const char *cuda = dotted_cuda(builder->arena, release && release->wanted ? release->wanted
                                                   : stated                   ? stated->version
                                                                              : NULL);
    if (cuda && version_in_range(cuda, "7-30")) {
        builder_cite(builder, "cuda", release && release->wanted ? release : stated);
        return cuda;
    }
    bool fails = builder->log_context->has_fault || builder_has(builder, "kernel-fails");
    if (!release || !str_eq(module, "tensorflow") || !fails || builder_has(builder, "container"))
        return NULL;
    builder_cite(builder, "cuda", release);
    return row_get(release_row(builder->arena, module, release->version), "cuda");
}

/* Library names are more reliable than statements. If they fit several releases, the build decides. */
static void find_cuda(struct log_facts_builder *builder, const char *module, const struct log_match *release)
{
    string_list releases = releases_by_sonames(builder);
    const char *built = cuda_of_build(builder, module, release);
    builder->cuda_is_shown = releases.count > 0;
    builder->cuda = releases.count && !strings_have(&releases, built) ? releases.items[0] : built;
    log_match_list toolkits = builder_toolkits(builder);
    if (!builder->cuda && toolkits.count == 1 &&
        builder_has(builder, "insufficient ptx-refused no-code compiler-lacks-gpu") &&
        !framework_descriptor(module)->pins_cuda) {
        builder->cuda = version_prefix(builder->arena, toolkits.items[0]->version, 2);
        builder_cite(builder, "cuda", toolkits.items[0]);
    }
}

/* 7104 is 7.1.4, and 90100 is 9.1.0. */
static const char *dotted_cudnn(struct arena *arena, const char *version)
{
    unsigned long number = strtoul(version, NULL, 10);
    unsigned long unit = number < 10000 ? 1000 : 10000;
    return number < 1000 ? version : str_format(arena, "%lu.%lu.%lu", number / unit, number % unit / 100, number % 100);
}

static void read_cudnn(struct log_facts_builder *builder, struct framework *framework)
{
    const struct log_match *pair = builder_match(builder, "cudnn-pair");
    if (!pair)
        return;
    const char *loaded = dotted_cudnn(builder->arena, pair->version);
    bool is_dll = builder->log_context->platform.os == OS_WINDOWS;
    const char *major = version_prefix(builder->arena, loaded, 1);
    const char *soname = str_format(builder->arena, "libcudnn.so.%s", major);
    const char *name = is_dll ? str_format(builder->arena, "cudnn64_%s.dll", major) : soname;
    struct object *cudnn = builder_object(builder, name, NEED_GPU, pair->order);
    cudnn->soname = soname; /* by which the rules know it */
    framework->cudnn = version_prefix(builder->arena, dotted_cudnn(builder->arena, pair->wanted), 2);
    framework->cudnn_exactly = str_eq(pair->tag, "exactly");
    builder_cuda_file(builder, cudnn)->version = loaded;
}

static void read_variant(struct log_facts_builder *builder, struct framework *framework)
{
    const struct log_match *variant = builder_match(builder, "cpu-variant");
    bool wants_gpu =
        builder_has(builder, "cpu-build no-gpu needs-gpu jax-on-cpu") ||
        (builder_has(builder, "smi") && !builder->log_context->has_fault && !builder_has(builder, "other-error"));
    framework->gpu_build = !variant || !wants_gpu || builder_has(builder, "gpu-works") || is_without_cuda(builder);
    framework->why_no_gpu = "the name of a build for the CPU alone";
    builder_cite(builder, "variant", variant);
}

static bool names_lost_library(const struct log_facts_builder *builder)
{
    EACH (request, &builder->load->requests)
        if (request_failed(request) && request->need <= NEED_GPU)
            return true;
    return false;
}

/* Newer releases do not name the library that they miss. If no toolkit in the text has their CUDA runtime, assume that
 * it is the missing one. */
static void add_unnamed_runtime(struct log_facts_builder *builder)
{
    static const char *const kinds[] = {"dlopen-some", "no-cudart", "dll-missing"};
    table rows = table_load(builder->arena, TABLE_CUDA_SONAMES);
    const char *version = row_get(table_find(&rows, "cuda", builder->cuda), "cudart");
    log_match_list toolkits = builder_toolkits(builder);
    const struct log_match *sign = NULL;
    for (size_t i = 0; i < COUNT(kinds) && !sign; i++)
        sign = builder_match(builder, kinds[i]);
    if (!sign || !version || !toolkits.count || names_lost_library(builder) ||
        builder_has(builder, "gpu-works cuda-wheels"))
        return;
    EACH (toolkit, &toolkits)
        if (version_at_least(version, "11")
                ? version_same_major(toolkit->version, version)
                : version_within(version, version_prefix(builder->arena, toolkit->version, 2)))
            return;
    const char *name = str_format(builder->arena, "libcudart.so.%s", version);
    if (builder->log_context->platform.os == OS_WINDOWS) {
        string_list parts = str_words(builder->arena, version, ".");
        name = str_format(builder->arena, "cudart64_%s.dll", strings_join(builder->arena, &parts, ""));
    }
    list_add(builder->arena, &builder->load->requests,
             NEW(builder->arena, struct request, .order = sign->order, .name = name, .asked = ASKED_DLOPEN,
                 .need = NEED_GPU));
    builder_cite(builder, name, sign);
}

void build_framework(struct log_facts_builder *builder)
{
    struct arena *arena = builder->arena;
    const char *module = module_of(builder);
    const struct log_match *release = module ? builder_release_named(builder, module) : NULL;
    find_cuda(builder, module, release);
    if (!module)
        return;
    struct framework *framework =
        NEW(arena, struct framework, .module = module, .version = release ? release->version : NULL,
            .folder = path_join(arena, "site-packages", module), .cuda = builder->cuda);
    if (str_eq(module, "tensorflow") && !is_without_cuda(builder))
        add_unnamed_runtime(builder);
    read_cudnn(builder, framework);
    read_variant(builder, framework);
    builder->target->framework = framework;
    builder->target->label = module;
    builder->target->title =
        release ? str_format(arena, "%s %s", framework_title(module), release->version) : framework_title(module);
}
