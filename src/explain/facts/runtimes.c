/* Python's imports, the JVM, the profilers and SystemTap. */
#include "base/limit.h"
#include "base/path.h"
#include "base/version.h"
#include "explain/facts/builder.h"
#include "facts/framework_descriptor.h"

#include <strings.h>

static void read_python_version(struct log_facts_builder *builder)
{
    log_match_list versions = log_matches(builder->log_context, "python");
    EACH (match, &versions) {
        if (!builder->python->version && version_in_range(match->version, "2.4-3.30") && str_has(match->version, ".")) {
            builder->python->version = version_prefix(builder->arena, match->version, 2);
            builder_cite(builder, "python", match);
        }
    }
}

/* A package's name and its module's differ in case and in dashes. pip adds "-1.0" to it. */
static bool names_module(const char *package, const char *module)
{
    for (; *module; package++, module++)
        if (strncasecmp(package, module, 1) != 0 && !(*package == '-' && *module == '_'))
            return false;
    return !*package || (*package == '-' && version_is_valid((char[]){package[1], 0}));
}

static bool provides_module(const char *package, const char *module)
{
    static const char *const renamed[][2] = {{"cv2", "opencv"},           {"sklearn", "scikit-learn"},
                                             {"skimage", "scikit-image"}, {"PIL", "pillow"},
                                             {"yaml", "pyyaml"},          {"jpype", "jpype1"}};
    for (size_t i = 0; i < COUNT(renamed); i++)
        if (str_eq(module, renamed[i][0]) && !strncasecmp(package, renamed[i][1], strlen(renamed[i][1])))
            return true;
    const char *gpu_package = framework_descriptor(module)->gpu_package;
    return gpu_package && !strncasecmp(package, gpu_package, strlen(gpu_package));
}

static const struct log_match *sign_of_package(const struct log_facts_builder *builder, const char *module)
{
    static const char *const kinds[] = {"installed", "package"};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        log_match_list matches = log_matches(builder->log_context, kinds[i]);
        EACH (match, &matches)
            if (names_module(match->subject ? match->subject : match->word, module) ||
                provides_module(match->subject ? match->subject : match->word, module))
                return match;
    }
    return NULL;
}

/* "I have installed it" speaks of the module; "I have installed CUDA" does not. */
static const struct log_match *claim_of_install(const struct log_facts_builder *builder)
{
    static const char *const others[] = {"cuda",   "cudnn",  "nvidia", "driver", "conda",
                                         "python", "ubuntu", "docker", "wsl"};
    log_match_list claims = log_matches(builder->log_context, "says-installed");
    EACH (claim, &claims) {
        bool is_other = false;
        for (size_t i = 0; claim->word && i < COUNT(others); i++)
            is_other |= strcasestr(claim->word, others[i]) && !str_has(claim->word, "-python");
        if (!is_other)
            return claim;
    }
    return NULL;
}

static const struct log_match *extension_of(const struct log_facts_builder *builder, const char *module)
{
    const char *dot = strrchr(module, '.');
    const char *start = str_format(builder->arena, "%s.", dot ? dot + 1 : module);
    log_match_list files = log_matches(builder->log_context, "file");
    EACH (file, &files)
        if (str_starts(path_name(file->subject), start))
            return file;
    return NULL;
}

/* "3.8" for x.cpython-38-x86_64-linux-gnu.so and x.cp38-win_amd64.pyd. */
static const char *python_of_extension(struct arena *arena, const char *path)
{
    const char *tag = strstr(path_name(path), ".cp");
    const char *digits = tag ? version_prefix(arena, tag + strcspn(tag, "0123456789"), 1) : NULL;
    return digits && digits[1] ? str_format(arena, "%c.%s", *digits, digits + 1) : NULL;
}

static struct import_fault *fault_of(struct log_facts_builder *builder, const struct log_match *match)
{
    struct arena *arena = builder->arena;
    struct import_fault *fault = NEW(arena, struct import_fault, .name = str_until(arena, match->subject, "/"));
    const struct log_match *extension = extension_of(builder, fault->name);
    const char *built_for = extension ? python_of_extension(arena, extension->subject) : NULL;
    const struct log_match *sign =
        extension || strchr(fault->name, '.') ? extension : sign_of_package(builder, fault->name);
    if (!sign && !strchr(fault->name, '.'))
        sign = claim_of_install(builder);
    if (!sign && builder->log_context->launcher && builder_has(builder, "works-elsewhere"))
        sign = builder_match(builder, "works-elsewhere");
    if (built_for && builder->python->version && !str_eq(built_for, builder->python->version))
        *fault = (struct import_fault){.name = fault->name, .other_build = extension->subject, .built_for = built_for};
    else if (sign)
        list_add(arena, &fault->elsewhere, "somewhere, by the text");
    builder_cite(builder, "elsewhere", sign);
    builder_cite(builder, fault->name, match);
    return fault;
}

/* A loader failure often appears again as a missing private module. A line without "Error" comes from an optional
 * probe. */
static bool is_side_effect(const struct log_facts_builder *builder, const struct log_match *match)
{
    bool has_other =
        builder->load->unbound.count || builder_has(builder, "failed-load load-reason dyld-reason extension-absent");
    EACH (request, &builder->load->requests)
        has_other |= request_failed(request) && request->need == NEED_START;
    if (match->tag)
        return has_other || builder_has(builder, "other-error goes-on");
    return has_other && (*match->subject == '_' || str_has(match->subject, "."));
}

static void read_imports(struct log_facts_builder *builder)
{
    log_match_list matches = log_matches(builder->log_context, "no-module");
    import_fault_list *faults = &builder->target->imports.faults;
    struct map packages = {0}; /* each gets one finding, however many lines name it */
    EACH (match, &matches)
        if (!is_side_effect(builder, match) && !builder_leaves_to_platform(builder, match) &&
            map_add(builder->arena, &packages, str_until(builder->arena, match->subject, "./")) &&
            !limit_reached(LIMIT_LOG_MODULES, faults->count))
            list_add(builder->arena, faults, fault_of(builder, match));
}

/* Windows keeps 32-bit programs in "Program Files (x86)", and a Python is 64-bit unless it says otherwise. */
static void read_jvm(struct log_facts_builder *builder)
{
    bool is_narrow_python = builder_has(builder, "python-32");
    const struct log_match *java = builder_match(builder, is_narrow_python ? "java-x64" : "java-x86");
    if (java && builder_has(builder, "no-jvm wrong-machine") &&
        !builder_has(builder, is_narrow_python ? "java-x86" : "java-x64")) {
        builder->target->windows = NEW(builder->arena, struct windows_pair, .host = "Python",
                                       .host_machine = is_narrow_python ? "i386" : "x86-64",
                                       .library_machine = is_narrow_python ? "x86-64" : "i386");
        builder->target->label = builder->target->title = "jvm.dll";
        builder_cite(builder, "refusal", java);
    }
    if (log_source(builder->log_context, "libjvm.so"))
        builder->target->jvms = arena_alloc(builder->arena, sizeof *builder->target->jvms);
}

static void read_profiler(struct log_facts_builder *builder)
{
    const struct log_match *refusal = builder_match(builder, "profiler-gpu");
    bool is_restricted = builder_has(builder, "counters") && builder->log_context->platform.os != OS_WINDOWS;
    if (is_restricted || (refusal && refusal->tag))
        builder->target->profiler = NEW(builder->arena, struct profiler, .tool = is_restricted ? "ncu" : "nvprof",
                                        .counters_are_restricted = is_restricted);
}

static void read_kernel(struct log_facts_builder *builder)
{
    const struct log_match *release = builder_match(builder, "kernel");
    const struct log_match *distribution = builder_distribution_named(builder);
    if (!release || !version_in_range(release->word, "2-20") || !str_has(release->word, "-") ||
        !builder_has(builder, "kernel-build kernel-debuginfo"))
        return;
    struct kernel *kernel = NEW(builder->arena, struct kernel, .release = release->word);
    if (str_has(release->word, ".el") || str_has(release->word, ".fc"))
        kernel->distribution = "rhel";
    else if (str_ends(release->word, "-generic") || (distribution && str_eq(distribution->tag, "Ubuntu")))
        kernel->distribution = "ubuntu";
    else if (distribution && str_eq(distribution->tag, "Debian"))
        kernel->distribution = "debian";
    builder->target->kernel = kernel;
    builder_cite(builder, "kernel", release);
}

void build_runtimes(struct log_facts_builder *builder)
{
    read_python_version(builder);
    read_imports(builder);
    read_jvm(builder);
    read_profiler(builder);
    read_kernel(builder);
}
