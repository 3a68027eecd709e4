/* Cites the lines behind a finding, and lists what the log leaves undecided. */
#include "base/path.h"
#include "facts/soname.h"
#include "facts/tables.h"
#include "packages/system_packages.h"
#include "rules/log/cures.h"
#include "rules/log/log.h"

enum { MOST_CANDIDATES = 4, MOST_LIBRARIES_CITED = 2 };

void cite_match(const struct rule_context *context, evidence_list *evidence, const struct log_match *match)
{
    if (!match || !match->line)
        return;
    size_t place = 0;
    for (; place < evidence->count && evidence->items[place]->quote; place++)
        if (evidence->items[place]->line == match->line && evidence->items[place]->file == match->file &&
            str_has(evidence->items[place]->quote, match->quote))
            return;
    struct evidence *line = evidence_add(context->arena, evidence, EVIDENCE_LINE, "%zu: %s%s", match->line,
                                         match->quote, match->repeats ? " (repeated below)" : "");
    line->file = match->file;
    line->line = match->line;
    line->quote = match->quote;
    memmove(evidence->items + place + 1, evidence->items + place,
            (evidence->count - 1 - place) * sizeof *evidence->items);
    evidence->items[place] = line;
}

void add_candidate(const struct rule_context *context, struct finding *finding, enum finding_kind kind)
{
    if (kind != finding->kind && finding->candidates.count < MOST_CANDIDATES)
        kinds_add_once(context->arena, &finding->candidates, kind);
}

void add_candidates(const struct rule_context *context, struct finding *finding, const enum finding_kind *kinds)
{
    for (; *kinds != FINDING_NONE; kinds++)
        add_candidate(context, finding, *kinds);
}

static void put_first(evidence_list *evidence, const struct log_match *match)
{
    for (size_t i = evidence->count; i-- > 1;) {
        struct evidence *line = evidence->items[i];
        if (line->quote && line->line == match->line) {
            evidence->items[i] = evidence->items[i - 1];
            evidence->items[i - 1] = line;
        }
    }
}

/* Returns whether a line says that one of them fails. */
static bool cite_libraries(const struct rule_context *context, struct finding *finding)
{
    size_t cited = 0;
    EACH (name, &finding->libraries) {
        const struct log_match *failure = log_source(context->facts->log_context, path_name(name));
        if (!failure || cited++ >= MOST_LIBRARIES_CITED)
            continue;
        cite_match(context, &finding->evidence, failure);
        if (cited == 1)
            put_first(&finding->evidence, failure);
    }
    bool is_about_copies = kind_traits(finding->kind)->is_not_found || finding_in_family(finding, FAMILY_LIBRARY) ||
                           finding_in_family(finding, FAMILY_ENVIRONMENT);
    copy_list copies = cited && is_about_copies ? query_copies(context, finding->libraries.items[0]) : (copy_list){0};
    size_t shown = 0;
    EACH (copy, &copies)
        if ((copy->match == COPY_OTHER_VERSION) == (finding->kind == FINDING_LIBRARY_WRONG_VERSION) &&
            shown++ < MOST_LIBRARIES_CITED)
            cite_match(context, &finding->evidence, copy->from_log);
    return cited > 0;
}

/* The file whose loading fails, where the text names one that a command can. */
static const char *failing_file(const struct rule_context *context, const struct finding *finding, const char *name)
{
    const struct log_match *wrapper = log_match_about(context->facts->log_context, "through", name);
    const struct log_match *failure = log_source(context->facts->log_context, name);
    if (wrapper && str_eq(wrapper->tag, "program") && *path_name(wrapper->other) && *wrapper->other != '-')
        return wrapper->other;
    EACH (unbound, &context->load->unbound)
        if (unbound->order == finding->order && str_has(unbound->needer->path, "/"))
            return unbound->needer->path;
    return failure && str_has(failure->subject, "/") ? failure->subject : NULL;
}

/* All at once, since two Pythons may have half of them each. */
static string_list check_of_modules(const struct rule_context *context)
{
    enum { MOST_WORDS = 8 };
    string_list command = command_of(context->arena, "whyload check", NULL);
    EACH (fault, &context->target->imports.faults) {
        const char *module = str_until(context->arena, fault->name, ".");
        if (command.count < MOST_WORDS && (command.count == 2 || !strings_have(&command, module))) {
            list_add(context->arena, &command, "-m");
            list_add(context->arena, &command, module);
        }
    }
    return command;
}

static string_list command_that_decides(const struct rule_context *context, const struct finding *finding)
{
    struct arena *arena = context->arena;
    const struct log_context *log_context = context->facts->log_context;
    const char *name = finding->libraries.count ? path_name(finding->libraries.items[0]) : NULL;
    if (finding_in_family(finding, FAMILY_PYTHON) && context->target->imports.faults.count &&
        platform_runs_whyload(&log_context->platform))
        return check_of_modules(context);
    if (!platform_may_be_linux(&log_context->platform))
        return question_for_platform(context, finding);
    if (finding_in_family(finding, FAMILY_DRIVER) || finding->kind == FINDING_CONTAINER_NO_GPU || !name)
        return command_of(arena, "nvidia-smi", NULL);
    const char *launcher = log_context->launcher ? log_context->launcher->tag : NULL;
    bool is_modelled = str_eq(launcher, "sudo") || str_eq(launcher, "cron") || str_eq(launcher, "systemd");
    const char *check = is_modelled ? str_format(arena, "whyload check --as %s", launcher) : "whyload check";
    const char *file = failing_file(context, finding, name);
    if (!file && context->target->framework && soname_cuda_package(arena, name) && finding->gpu_only)
        return command_of(arena, str_format(arena, "%s -m", check), context->target->framework->module);
    return command_of(arena, check, file ? file : name);
}

static bool is_settled(const struct rule_context *context, const struct finding *finding)
{
    bool is_common = finding->libraries.count && library_is_often_absent(context->arena, finding->libraries.items[0]);
    return finding->basis == BASIS_OBSERVED ||
           (finding->kind == FINDING_SYMBOL_VERSION_MISSING && str_starts(finding->symbol_version, "GLIBC_")) ||
           (is_common && finding->kind == FINDING_LIBRARY_MISSING) ||
           (finding->kind == FINDING_CONTAINER_NO_GPU && context->facts->log_context->lacks_gpu_flag);
}

/* A name without a version is more often a missing link, and CUDA's installers do run ldconfig. */
static void leave_missing_open(const struct rule_context *context, struct finding *finding)
{
    const char *name = finding->libraries.count ? path_name(finding->libraries.items[0]) : "";
    bool is_cached = *name && !soname_cuda_package(context->arena, name);
    add_candidate(context, finding, str_ends(name, ".so") ? FINDING_LINK_MISSING : FINDING_LIBRARY_WRONG_VERSION);
    add_candidates(context, finding,
                   is_cached ? KINDS(FINDING_CACHE_STALE, FINDING_ENV_DROPPED)
                             : KINDS(FINDING_ENV_DROPPED, FINDING_LIBRARY_WRONG_VERSION, FINDING_LINK_MISSING));
}

static void complete(const struct rule_context *context, struct finding *finding)
{
    const struct finding_traits *traits = kind_traits(finding->kind);
    bool is_reported = finding->evidence.count && finding->evidence.items[0]->quote;
    is_reported |= cite_libraries(context, finding);
    if (!is_settled(context, finding))
        add_candidates(context, finding, traits->log_alternatives);
    if (finding->kind == FINDING_LIBRARY_MISSING && !is_settled(context, finding) &&
        platform_may_be_linux(facts_platform(context->facts)))
        leave_missing_open(context, finding);
    string_list words = str_words(context->arena, traits->log_topics, " ");
    EACH (topic, &words)
        cite_match(context, &finding->evidence, log_source(context->facts->log_context, topic));
    if (is_reported && finding->basis != BASIS_OBSERVED)
        finding->basis = BASIS_INFERRED;
    if (finding->candidates.count && !finding->decider.count)
        finding->decider = command_that_decides(context, finding);
    if (!finding->fixes.count && finding->severity != SEVERITY_NOTE)
        advise_as_for_symptom(context, finding);
    if (finding->kind == FINDING_GPU_ARCH_UNSUPPORTED)
        finding->libraries.count = 0; /* a stand-in for the whole build */
}

static enum finding_rank rank_of(const struct finding *finding)
{
    enum finding_rank rank = kind_traits(finding->kind)->rank;
    if (finding->basis == BASIS_PREDICTED)
        return RANK_PREDICTED;
    if (!finding->gpu_only && rank != RANK_LATE)
        return RANK_DEFAULT;
    return rank == RANK_DRIVER ? RANK_DRIVER : RANK_LATE;
}

void rule_log_evidence(const struct rule_context *context)
{
    EACH (finding, &context->diagnosis->findings) {
        complete(context, finding);
        finding->order = rank_of(finding) * (SIZE_MAX / 4) + finding->order / 4;
    }
}

static void ask_what_decides(const struct rule_context *context)
{
    EACH (finding, &context->diagnosis->findings) {
        if (finding->candidates.count && finding->severity != SEVERITY_NOTE) {
            unknown_add(context, "the exact cause from this text; check on the machine that printed it",
                        finding->decider, false);
            return;
        }
    }
}

/* Harmless lines may have the word "error" too. */
static const struct log_match *unexplained_error(const struct rule_context *context)
{
    const struct log_match *error = log_first_match(context->facts->log_context, "some-error");
    EACH (finding, &context->diagnosis->findings)
        EACH (line, &finding->evidence)
            if (error && line->line == error->line)
                return NULL;
    return error;
}

void rule_log_verdict(const struct rule_context *context)
{
    const struct log_context *log_context = context->facts->log_context;
    const finding_list *findings = &context->diagnosis->findings;
    const struct log_match *other = log_first_match(log_context, "other-error");
    const struct log_match *works = log_first_match(log_context, "gpu-works");
    other = other || works ? other : unexplained_error(context);
    ask_what_decides(context);
    if (findings->count && findings->items[0]->severity != SEVERITY_NOTE)
        return;
    if (other || (!findings->count && !works)) {
        const char *what = other ? str_format(context->arena,
                                              "what failed: the error at line %zu is not one that whyload knows, and "
                                              "may have nothing to do with loading",
                                              other->line)
                                 : "what failed: there is nothing here that whyload knows";
        const char *command = platform_runs_whyload(&log_context->platform) ? "whyload run -- COMMAND" : NULL;
        unknown_add(context, what, str_words(context->arena, command, " "), true);
        return;
    }
    struct summary *summary =
        NEW(context->arena, struct summary,
            .title = works ? "nothing here is broken, and the GPU is in use" : "nothing here is broken");
    cite_match(context, &summary->evidence, works);
    list_add(context->arena, &context->diagnosis->summaries, summary);
}
