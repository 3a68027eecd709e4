/* The loader's messages, as the requests and attempts that led to them. */
#include "base/letter_case.h"
#include "base/limit.h"
#include "base/path.h"
#include "base/version.h"
#include "explain/facts/builder.h"
#include "facts/soname.h"
#include "packages/debian.h"

static const struct log_match *wrapper_of(const struct log_facts_builder *builder, const struct log_match *match)
{
    const struct log_match *through =
        match->subject ? log_match_about(builder->log_context, "through", match->subject) : NULL;
    return through ? through : match;
}

static enum need need_of(const struct log_facts_builder *builder, const char *name, const struct log_match *through)
{
    const char *wrapper = through->tag;
    bool is_tensorrts = str_has(name, "nvinfer") || str_has(through->other, "nvinfer");
    bool for_tensorflow = str_eq(wrapper, "tensorflow");
    bool is_nccl_plugin = str_starts(name, "libnccl-") && builder_has(builder, "nccl-plugin");
    if (is_nccl_plugin || str_starts(name, "libnccl-net") || (for_tensorflow && is_tensorrts))
        return NEED_NONE;
    if (str_eq(wrapper, "optional") || str_eq(wrapper, "preload") || (for_tensorflow && str_has(name, "cupti")))
        return NEED_WANTED;
    return for_tensorflow || str_eq(wrapper, "cudnn") || str_eq(wrapper, "provider") ? NEED_GPU : NEED_START;
}

enum need builder_need(const struct log_facts_builder *builder, const struct log_match *failure)
{
    return need_of(builder, path_name(failure->subject), wrapper_of(builder, failure));
}

/* cuDNN 9 tries its full version first, which no file has. */
static const char *name_asked(struct arena *arena, const struct log_match *match)
{
    if (!match->subject)
        return str_format(arena, "lib%s.so", match->word);
    const char *name = path_name(match->subject);
    if (str_starts(name, "libcudnn") && version_at_least(soname_version(name), "9"))
        return str_format(arena, "%s.so.%s", soname_stem(arena, name), version_prefix(arena, soname_version(name), 1));
    return name;
}

static bool is_known(const struct log_facts_builder *builder, const char *name)
{
    EACH (request, &builder->load->requests)
        if (request_failed(request) && str_eq(request->name, name))
            return true;
    return builder->load->requests.count && limit_reached(LIMIT_LOG_FAULTS, builder->load->requests.count - 1);
}

/* Null if that name has failed already. */
static struct request *add_request(struct log_facts_builder *builder, const struct log_match *match)
{
    const char *name = name_asked(builder->arena, match);
    const struct log_match *wrapper = wrapper_of(builder, match);
    if (is_known(builder, name) || (soname_is_driver(name) && builder_has(builder, "host-no-driver")))
        return NULL;
    struct request *request = NEW(builder->arena, struct request, .order = match->order, .name = name,
                                  .asked = ASKED_NEEDED, .need = need_of(builder, name, wrapper));
    const char *asker = wrapper->other ? wrapper->other : match->other;
    if (asker && !str_eq(path_name(asker), name))
        request->requester = NEW(builder->arena, struct object, .name = asker, .path = asker, .tidy_path = asker,
                                 .real_path = asker, .request = builder->load->target);
    if (str_eq(wrapper->tag, "preload"))
        *request = (struct request){.order = match->order,
                                    .name = name,
                                    .requester = NULL,
                                    .asked = ASKED_PRELOAD,
                                    .need = NEED_WANTED,
                                    .purpose = "LD_PRELOAD"};
    if (request->need == NEED_NONE && str_eq(wrapper->tag, "tensorflow"))
        request->purpose = "TensorRT";
    if (str_eq(wrapper->tag, "cudnn"))
        request->purpose = "cuDNN starts";
    list_add(builder->arena, &builder->load->requests, request);
    builder_cite(builder, name, match);
    return request;
}

static struct attempt *add_attempt(struct log_facts_builder *builder, struct request *request, const char *path,
                                   enum outcome outcome, const char *detail)
{
    struct attempt *attempt = NEW(builder->arena, struct attempt, .via = VIA_DIRECT, .path = path, .real_path = path,
                                  .outcome = outcome, .detail = detail);
    list_add(builder->arena, &request->attempts, attempt);
    return attempt;
}

static void add_refusal(struct log_facts_builder *builder, const struct log_match *match)
{
    static const struct {
        const char *tag;
        enum outcome outcome;
        const char *detail;
    } reasons[] = {
        {.tag = "denied", .outcome = OUTCOME_DENIED, .detail = "may not be read by this user"},
        {.tag = "noexec",
         .outcome = OUTCOME_NOEXEC_MOUNT,
         .detail = "cannot be mapped to run, as happens on a noexec mount"},
        {.tag = "short",
         .outcome = OUTCOME_CORRUPT,
         .detail = "is empty, cut off, or a link that was copied as a file"},
        {.tag = "header", .outcome = OUTCOME_CORRUPT, .detail = "is not a library for Linux"},
        {.tag = "stack", .outcome = OUTCOME_EXEC_STACK, .detail = "asks for an executable stack"},
        {.tag = "machine", .outcome = OUTCOME_OTHER_MACHINE, .detail = "is built for another processor"},
        {.tag = "class", .outcome = OUTCOME_OTHER_MACHINE, .detail = "is built for 32 bits"},
    };
    struct request *request = add_request(builder, match);
    size_t i = 0;
    while (i + 1 < COUNT(reasons) && !str_eq(reasons[i].tag, match->tag))
        i++;
    if (!request)
        return;
    bool is_wide = str_eq(match->version, "64");
    struct attempt *attempt = add_attempt(builder, request, match->subject, reasons[i].outcome,
                                          is_wide ? "is built for 64 bits" : reasons[i].detail);
    attempt->fatal = true;
    attempt->barrier_is_file = attempt->outcome == OUTCOME_DENIED;
    attempt->barrier = attempt->barrier_is_file ? match->subject : NULL;
    if (is_wide)
        builder->load->machine = str_eq(builder->load->machine, "x86-64") ? "i386" : "arm";
}

static bool names_x86(const char *text)
{
    return str_has(text, "x86_64") || str_has(text, "x86-64") || str_has(text, "amd64") || str_has(text, "x64");
}

/* A 32-bit program that misses a library of which the text shows a 64-bit copy. */
static const struct log_match *narrow_program(const struct log_facts_builder *builder, const struct log_match *failure)
{
    const struct log_match *program = log_match_about(builder->log_context, "file-kind", builder->load->program->name);
    const struct log_match *copy = log_match_about(builder->log_context, "file", failure->subject);
    bool is_wide = copy && (names_x86(copy->subject) || str_has(copy->subject, "/lib64/"));
    return program && str_eq(program->version, "32") && is_wide ? program : NULL;
}

/* glibc says "No such file" of a library for another processor. */
static const struct log_match *sign_of_other_machine(const struct log_facts_builder *builder,
                                                     const struct log_match *failure)
{
    bool on_x86 = str_eq(builder->load->machine, "x86-64");
    const struct log_match *kind = log_match_about(builder->log_context, "file-kind", failure->subject);
    if (builder_has(builder, "foreign"))
        return builder_match(builder, "foreign");
    if (kind && (names_x86(kind->word) != on_x86 || str_eq(kind->version, "32")))
        return kind;
    if (narrow_program(builder, failure))
        return narrow_program(builder, failure);
    return !on_x86 && names_x86(failure->subject) ? builder_match(builder, "machine") : NULL;
}

static bool is_listed(const struct log_facts_builder *builder, const char *file)
{
    return log_match_about(builder->log_context, "file", file) || log_match_about(builder->log_context, "link", file);
}

/* A listing that has another file of the library would have had this one too. */
static bool is_gone(const struct log_facts_builder *builder, const char *file)
{
    log_match_list files = log_matches(builder->log_context, "file");
    bool has_sibling = false;
    EACH (other, &files)
        has_sibling |= soname_same_family(path_name(file), path_name(other->subject)) &&
                       soname_version(other->subject) && !log_match_about(builder->log_context, "link", other->subject);
    return log_match_about(builder->log_context, "absent", file) || (has_sibling && !is_listed(builder, file));
}

static const struct log_match *broken_link_to(const struct log_facts_builder *builder, const char *name)
{
    log_match_list links = log_matches(builder->log_context, "link");
    EACH (link, &links)
        if (str_eq(path_name(link->other), name)
                ? !is_listed(builder, name)
                : str_eq(path_name(link->subject), name) && is_gone(builder, link->other))
            return link;
    const struct log_match *absent = log_match_about(builder->log_context, "absent", name);
    return absent && str_eq(absent->tag, "link") ? absent : NULL;
}

static void add_not_found(struct log_facts_builder *builder, const struct log_match *match)
{
    if (match->subject && log_match_about(builder->log_context, "excused", match->subject))
        return;
    bool is_for_windows = str_ends(match->subject, ".dll") && builder->log_context->platform.os == OS_LINUX &&
                          log_match_tagged(builder->log_context, "named-missing", "ctypes");
    if (builder_leaves_to_platform(builder, match) || is_for_windows)
        return;
    struct request *request = add_request(builder, match);
    if (!request || !match->subject)
        return;
    const struct log_match *foreign = sign_of_other_machine(builder, match);
    const struct log_match *link = broken_link_to(builder, request->name);
    if (foreign)
        add_attempt(builder, request, match->subject, OUTCOME_OTHER_MACHINE, "is built for another processor");
    else if (link)
        add_attempt(builder, request, link->subject, OUTCOME_BROKEN_LINK, "is a link to a file that is gone");
    builder_cite(builder, "refusal", foreign ? foreign : link);
}

/* A wrapper's message counts by itself only if the loader's reason is cut off, or is in an unknown language. */
static bool stands_alone(const struct log_facts_builder *builder, const struct log_match *wrapper)
{
    static const char *const kinds[] = {"no-symbol", "no-version", "static-tls", "policy", "no-memory"};
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (log_match_about(builder->log_context, kinds[i], wrapper->subject))
            return false;
    return true;
}

/* A program that fails to bind a plugin goes on to try it in other folders. */
static bool is_second_try(const struct log_facts_builder *builder, const struct log_match *match)
{
    return str_has(match->subject, "/") && builder_has(builder, "no-version no-symbol") &&
           log_match_about(builder->log_context, "file", match->subject);
}

/* ctypes and cffi take "GLU" for libGLU.so of any version, and GTK's "pango-1.0-0" is libpango-1.0.so.0. */
static const char *soname_of_stem(struct arena *arena, const char *given)
{
    if (str_has(given, ".so"))
        return given;
    char *stem = str_format(arena, "%s", str_starts(given, "lib") ? given + strlen("lib") : given);
    char *dash = strrchr(stem, '-');
    if (!dash || !version_is_valid(dash + 1) || strchr(dash, '.'))
        return str_format(arena, "lib%s.so", stem);
    *dash = '\0';
    return str_format(arena, "lib%s.so.%s", stem, dash + 1);
}

static const char *soname_in_debian(struct arena *arena, const char *name)
{
    return debian_find_library(arena, name, str_ends(name, ".so"), NULL).soname;
}

/* A package tries one name for each system, so the first that Debian knows stands for all. */
static void add_sought_by_ctypes(struct log_facts_builder *builder)
{
    log_match_list matches = log_matches(builder->log_context, "named-missing");
    EACH (match, &matches) {
        if (!str_eq(match->tag, "ctypes"))
            continue;
        const char *name = soname_of_stem(builder->arena, match->subject);
        if (!soname_in_debian(builder->arena, name)) /* a message may give the project's name, as "PortAudio" is */
            name = case_fold(builder->arena, name);
        const char *soname = soname_in_debian(builder->arena, name);
        if (!soname)
            continue;
        struct log_match *failure = arena_copy(builder->arena, match, sizeof *match);
        failure->subject = soname;
        if (!builder->load->requests.count)
            add_not_found(builder, failure);
        EACH (request, &builder->load->requests) /* the plain name was only its last resort */
            if (str_eq(request->name, name))
                ((struct request *)request)->name = soname;
        builder_cite(builder, soname, failure);
        return;
    }
}

void build_load(struct log_facts_builder *builder)
{
    log_match_list refused = log_matches(builder->log_context, "refused");
    log_match_list not_found = log_matches(builder->log_context, "not-found");
    log_match_list wrappers = log_matches(builder->log_context, "through");
    EACH (match, &refused)
        if (!builder_leaves_to_platform(builder, match))
            add_refusal(builder, match);
    EACH (match, &not_found)
        if (!str_eq(match->tag, "said") && !is_second_try(builder, match))
            add_not_found(builder, match);
    EACH (match, &wrappers)
        if (stands_alone(builder, match))
            add_not_found(builder, match);
    log_match_list cuda_dlls = log_matches(builder->log_context, "cuda-dll");
    EACH (match, &cuda_dlls)
        add_not_found(builder, match);
    if (platform_may_be_linux(&builder->log_context->platform))
        add_sought_by_ctypes(builder);
    bool has_messages = builder->load->requests.count || builder_has(builder, "failed-load dyld-reason") ||
                        builder_has(builder, "no-version no-symbol static-tls nccl-plugin tensorrt gpu-works no-jvm");
    EACH (match, &not_found)
        if (!has_messages)
            add_not_found(builder, match);
}
