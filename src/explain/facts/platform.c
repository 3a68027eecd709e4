/* The operating system, the GPU's vendor and the kind of Python. A program's message outranks a path, and a path
 * outranks what people say. */
#include "base/path.h"
#include "explain/facts/builder.h"
#include "facts/gpu_vendor.h"

static const char *const os_tags[] = {[OS_LINUX] = "Linux", [OS_WINDOWS] = "Windows", [OS_MACOS] = "macOS"};

static enum os os_of_library(const char *name)
{
    if (strcasestr(name, ".dll") || strcasestr(name, ".pyd"))
        return OS_WINDOWS;
    return str_has(name, ".so") ? OS_LINUX : OS_UNKNOWN;
}

/* Each system's loader has its own wording. In a forum thread, the first failure is the original poster's. */
static enum os os_of_loader(const struct log_facts_builder *builder)
{
    static const struct {
        const char *kinds;
        enum os os; /* unknown where only the library's name tells */
    } loaders[] = {
        {.kinds = "not-found through opened", .os = OS_UNKNOWN},
        {.kinds = "refused no-symbol no-version static-tls some-version some-library no-interpreter", .os = OS_LINUX},
        {.kinds = "kfd-denied kfd-absent kernel-build kernel-debuginfo driver-mismatch", .os = OS_LINUX},
        {.kinds = "load-reason no-vc-runtime", .os = OS_WINDOWS},
        {.kinds = "dyld-reason gatekeeper killed-for-signature bad-cpu-type app-needs-macos", .os = OS_MACOS},
    };
    const struct log_match *first = NULL;
    log_match_list loads = log_matches(builder->log_context, "failed-load");
    EACH (load, &loads)
        first = first || !load->tag ? first : load;
    enum os os = !first ? OS_UNKNOWN : str_eq(first->tag, "dyld-missing") ? OS_MACOS : OS_WINDOWS;
    for (size_t i = 0; i < COUNT(loaders); i++) {
        string_list kinds = str_words(builder->arena, loaders[i].kinds, " ");
        EACH (kind, &kinds) {
            const struct log_match *match = builder_match(builder, kind);
            enum os own = match && !loaders[i].os && match->subject ? os_of_library(match->subject) : loaders[i].os;
            bool is_retold = match && str_eq(match->tag, "said") && own == OS_LINUX; /* macOS has .so files too */
            if (match && own && !is_retold && (!first || match->order < first->order)) {
                first = match;
                os = own;
            }
        }
    }
    return os;
}

/* A bit for each system that has a sign of this kind. */
static unsigned systems_shown(const struct log_facts_builder *builder, const char *kind)
{
    unsigned systems = 0;
    for (enum os os = OS_LINUX; os <= OS_MACOS; os++)
        systems |= log_match_tagged(builder->log_context, kind, os_tags[os]) ? 1U << os : 0;
    return systems;
}

static enum os only_system(unsigned systems)
{
    for (enum os os = OS_LINUX; os <= OS_MACOS; os++)
        if (systems == 1U << os)
            return os;
    return OS_UNKNOWN;
}

/* The signs are not sought inside a message, which may have the only path. */
static bool has_message_with_drive(const struct log_facts_builder *builder)
{
    string_list kinds = map_keys(builder->arena, &builder->log_context->matches);
    EACH (kind, &kinds) {
        log_match_list matches = log_matches(builder->log_context, kind);
        EACH (match, &matches)
            if (match->subject && path_is_windows(match->subject))
                return true;
    }
    return false;
}

static enum os os_shown(const struct log_facts_builder *builder)
{
    enum os os = os_of_loader(builder);
    os = os ? os : builder->log_context->stated_os.os; /* who says Windows may be in WSL or a container */
    unsigned systems = systems_shown(builder, "os-home");
    os = os ? os : only_system(systems);
    if (!os && builder_has(builder, "wsl wsl-ldconfig container container-run"))
        return OS_LINUX; /* the other signs are of its host */
    static const char *const kinds[] = {"os-path", "os-word"};
    for (size_t i = 0; !os && i < COUNT(kinds); i++) {
        unsigned shown = systems_shown(builder, kinds[i]);
        systems = !systems ? shown : systems & shown ? systems & shown : systems;
        os = only_system(systems);
    }
    return !os && !systems && has_message_with_drive(builder) ? OS_WINDOWS : os;
}

static enum gpu_vendor build_vendor_shown(const struct log_facts_builder *builder)
{
    if (log_match_tagged(builder->log_context, "build", "AMD") ||
        builder_has(
            builder,
            "hip-no-device hip-no-code hip-no-image hip-unknown-gpu hip-fault hsa-resources kfd-denied kfd-absent"))
        return VENDOR_AMD;
    if (log_match_tagged(builder->log_context, "build", "Intel") ||
        (builder_has(builder, "no-xpu") && !builder_has(builder, "cuda-build cpu-variant")))
        return VENDOR_INTEL;
    return builder_has(builder, "cuda-build cuda-wheels") ? VENDOR_NVIDIA : VENDOR_UNKNOWN;
}

/* Beside a GeForce, another GPU is usually the integrated one, unless the build is for it. */
static enum gpu_vendor gpu_vendor_shown(const struct log_facts_builder *builder, const struct platform *platform)
{
    const struct log_context *log_context = builder->log_context;
    bool has_amd = log_match_tagged(log_context, "card", "AMD") || builder_has(builder, "gfx");
    bool has_intel = log_match_tagged(log_context, "card", "Intel");
    const struct gpu *known = &builder->facts->gpu;
    if (platform->os == OS_MACOS)
        return VENDOR_APPLE;
    if (gpu_has_any(builder->known_gpu, VENDOR_AMD) &&
        (platform->build_vendor == VENDOR_AMD || gpu_vendor_here(builder->known_gpu) == VENDOR_AMD))
        return VENDOR_AMD;
    if (known->sign || known->assumed_driver || known->assumed_devices)
        return VENDOR_NVIDIA;
    if ((has_amd && platform->build_vendor == VENDOR_AMD) || (has_intel && platform->build_vendor == VENDOR_INTEL))
        return platform->build_vendor;
    if (log_match_tagged(log_context, "card", "NVIDIA") ||
        builder_has(builder, "smi driver-works code-list torch-old-driver driver-mismatch no-module-running"))
        return VENDOR_NVIDIA;
    if (has_amd || has_intel)
        return has_amd ? VENDOR_AMD : VENDOR_INTEL;
    return platform->build_vendor == VENDOR_NVIDIA ? VENDOR_UNKNOWN : platform->build_vendor;
}

/* The path goes into commands, in a shell that may be unknown. */
static bool is_plain(const char *path)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:";
    return *path && !path[strspn(path, plain)] && !str_has(path, "...");
}

static bool is_plain_path(const char *path)
{
    return is_plain(path) && str_starts(path + 1, ":/");
}

static const char *with_backslashes(struct arena *arena, const char *path)
{
    string_list parts = str_split(arena, path, "/");
    return strings_join(arena, &parts, "\\");
}

static string_list python_prefixes(const struct log_facts_builder *builder)
{
    string_list prefixes = {0};
    log_match_list loads = log_matches(builder->log_context, "failed-load");
    log_match_list named = log_matches(builder->log_context, "python-prefix");
    EACH (load, &loads) {
        const char *end = load->subject ? strcasestr(load->subject, "/Lib/site-packages/") : NULL;
        if (end)
            list_add(builder->arena, &prefixes, str_copy(builder->arena, load->subject, (size_t)(end - load->subject)));
    }
    EACH (match, &named)
        list_add(builder->arena, &prefixes, match->subject);
    return prefixes;
}

/* On Windows people seldom activate an application's environment, so plain `python` would be another one. */
static void read_python(struct log_facts_builder *builder, struct platform *platform)
{
    struct arena *arena = builder->arena;
    string_list prefixes = platform->os == OS_WINDOWS ? python_prefixes(builder) : (string_list){0};
    const char *embedded = NULL;
    const char *venv = NULL;
    EACH (prefix, &prefixes) {
        if (strcasestr(path_name(prefix), "embed"))
            embedded = prefix;
        if (!venv && str_has_word("venv .venv", path_name(prefix)) && !str_has(prefix, "/envs/"))
            venv = prefix;
    }
    platform->has_embedded_python = embedded != NULL;
    if (embedded && !is_plain_path(embedded)) /* as seen from the application's folder */
        embedded = is_plain(path_name(embedded)) ? str_format(arena, "./%s", path_name(embedded)) : NULL;
    if (embedded)
        builder->python->program = with_backslashes(arena, path_join(arena, embedded, "python.exe"));
    else if (venv && is_plain_path(venv))
        builder->python->program = with_backslashes(arena, path_join(arena, venv, "Scripts/python.exe"));
}

/* The tables test these by name, as they test the kinds of message. */
static void name_conditions(struct log_facts_builder *builder, const struct platform *platform)
{
    static const char *const systems[] = {"on-unknown", "on-linux", "on-windows", "on-macos"};
    static const char *const gpus[] = {"unknown-gpu", "nvidia-gpu", "amd-gpu", "intel-gpu", "apple-gpu"};
    static const char *const builds[] = {"unknown-build", "nvidia-build", "amd-build", "intel-build"};
    builder_set_condition(builder, systems[platform->os], true);
    builder_set_condition(builder, gpus[platform->gpu_vendor], true);
    builder_set_condition(builder, builds[platform->build_vendor], true);
    builder_set_condition(builder, "wsl",
                          builder->log_context->stated_os.is_wsl && platform->os == OS_LINUX &&
                              !builder_has(builder, "wsl"));
    builder_set_condition(builder, "off-linux", !platform_may_be_linux(platform));
    builder_set_condition(builder, "other-gpu", !platform_may_run_cuda(platform));
    builder_set_condition(builder, "own-build",
                          platform->gpu_vendor == platform->build_vendor && !platform_may_run_cuda(platform));
    builder_set_condition(builder, "embedded-python", platform->has_embedded_python);
    builder_set_condition(builder, "hosted-notebook", platform->notebook == NOTEBOOK_HOSTED);
}

static void cite_platform(struct log_facts_builder *builder, const struct platform *platform)
{
    static const char *const cards[VENDOR_APPLE + 1] = {
        [VENDOR_NVIDIA] = "NVIDIA", [VENDOR_AMD] = "AMD", [VENDOR_INTEL] = "Intel"};
    static const char *const kinds[] = {"os-word", "os-home", "os-path"};
    for (size_t i = 0; i < COUNT(kinds); i++)
        builder_cite(builder, "os", log_match_tagged(builder->log_context, kinds[i], os_tags[platform->os]));
    builder_cite(builder, "card",
                 platform->gpu_vendor == VENDOR_APPLE
                     ? log_source(builder->log_context, "os")
                     : log_match_tagged(builder->log_context, "card", cards[platform->gpu_vendor]));
}

void build_platform(struct log_facts_builder *builder)
{
    struct platform *platform = &builder->log_context->platform;
    platform->os = os_shown(builder);
    if (platform->os == OS_WINDOWS)
        platform->shell = builder_has(builder, "powershell") ? SHELL_POWERSHELL : SHELL_CMD;
    platform->build_vendor = build_vendor_shown(builder);
    platform->gpu_vendor = gpu_vendor_shown(builder, platform);
    if (log_match_tagged(builder->log_context, "notebook", "hosted") && platform_may_be_linux(platform))
        platform->notebook = NOTEBOOK_HOSTED;
    else if (builder_has(builder, "notebook"))
        platform->notebook = NOTEBOOK_LOCAL;
    cite_platform(builder, platform);
    read_python(builder, platform);
    name_conditions(builder, platform);
    if (platform->gpu_vendor == VENDOR_AMD)
        build_amd_target(builder);
    name_framework(builder);
    build_failed_loads(builder);
}
