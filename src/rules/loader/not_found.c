#include "base/path.h"
#include "facts/hip_code.h"
#include "facts/soname.h"
#include "rules/install.h"
#include "rules/loader/causes.h"
#include "rules/log/log.h"
#include "rules/proof.h"
#include "rules/wording.h"

enum { MOST_CITED = 6 };

const struct copy *find_copy(const struct rule_context *context, const char *name, enum copy_match match,
                             enum copy_state state)
{
    copy_list copies = query_copies(context, name);
    EACH (copy, &copies)
        if (copy->match == match && copy->state == state)
            return copy;
    return NULL;
}

bool wants_fixes(const struct rule_context *context, const struct finding *finding)
{
    return !finding->gpu_only || context_expects_gpu(context);
}

static bool is_remarkable(const struct attempt *attempt)
{
    bool merely_absent = attempt->outcome == OUTCOME_ABSENT || attempt->outcome == OUTCOME_NO_FOLDER;
    return attempt->path && (!merely_absent || attempt->ends_list || !attempt->folder);
}

struct finding *start_not_found(const struct rule_context *context, enum finding_kind kind,
                                const request_list *requests, const char *cause)
{
    string_list names = goal_of_requests(context, requests).libraries;
    const struct request *first = requests->items[0];
    struct finding *finding =
        finding_add_failure(context, kind, first, "%s %s", words_for_libraries_are(context->arena, &names), cause);
    cite_needs(context, finding, requests);
    cite_search(context, finding, first);
    size_t limit = finding->evidence.count + MOST_CITED;
    EACH (request, requests)
        EACH (attempt, &request->attempts)
            if (is_remarkable(attempt) && finding->evidence.count < limit)
                cite_attempt(context, finding, attempt);
    return finding;
}

/* The log whose hints count for this request, or null. A preload, and libcuda.so under WSL, have their usual causes. */
static const struct log_context *hints_for(const struct rule_context *context, const struct request *request)
{
    bool is_wsl_link = str_eq(request->name, "libcuda.so") && context->facts->system.is_wsl;
    return request->asked == ASKED_PRELOAD || is_wsl_link ? NULL : context->facts->log_context;
}

static bool wants_other_libc(const struct rule_context *context, const struct request *request)
{
    if (str_eq(context->load->libc, "musl"))
        return str_starts(request->name, "ld-linux") ||
               (hints_for(context, request) &&
                str_has("libresolv.so.2 libcrypt.so.1 libnsl.so.1 libc.so.6", request->name));
    return str_starts(request->name, "libc.musl-") ||
           (str_eq(request->name, "libc.so") && request->asked == ASKED_NEEDED);
}

static bool is_denied_file(const struct attempt *attempt)
{
    return attempt && attempt->barrier_is_file;
}

/* A file that the loader tried is better evidence than a copy elsewhere. */
static explain_cause *cause_on_the_path(const struct rule_context *context, const struct request *request)
{
    if (context->target->jvms && request_is_for(request, "libjvm.so") && !request_attempt(request, OUTCOME_BROKEN_LINK))
        return explain_jvm;
    if (wants_other_libc(context, request))
        return explain_wrong_libc;
    if (request_attempt(request, OUTCOME_SECURE_MODE))
        return explain_env_dropped;
    if (is_denied_file(request_attempt(request, OUTCOME_DENIED)))
        return explain_denied;
    if (request_attempt(request, OUTCOME_BROKEN_LINK))
        return explain_link_broken;
    if (request_list_cutter(request) && request_list_cutter(request)->via == VIA_ENV)
        return explain_list_cut;
    return request_attempt(request, OUTCOME_OTHER_MACHINE) ? explain_wrong_architecture : NULL;
}

static bool ldconfig_would_find(const struct rule_context *context, const struct request *request)
{
    const struct log_context *hints = hints_for(context, request);
    const struct copy *exact = find_copy(context, request->name, COPY_EXACT, COPY_USABLE);
    if (hints && exact && exact->in_ld_so_conf && !log_first_match(hints, "ran-ldconfig"))
        return true;
    action_list actions = {0};
    action_add(context->arena, &actions, ACTION_LDCONFIG, NULL, NULL);
    copy_list copies = query_copies(context, request->name);
    EACH (copy, &copies) {
        if (copy->in_ld_so_conf && copy->match == COPY_EXACT && copy->state == COPY_USABLE) {
            const struct load *after = proof_try(context, &actions).load;
            return after && load_find(after, request->name);
        }
    }
    return false;
}

/* What `ldd` has found, it may have found by a variable that only the terminal has. */
static bool is_listed_on_path(const struct copy *copy)
{
    return copy->on_search_path && copy->from_log && !copy->is_presumed && !str_eq(copy->from_log->tag, "loaded");
}

/* Null unless a log says that the user has built what may well be this library. */
static explain_cause *cause_in_own_build(const struct rule_context *context, const struct request *request)
{
    const struct log_context *hints = hints_for(context, request);
    if (!hints || !is_unheard_of(context, request) || soname_cuda_package(context->arena, request->name) ||
        soname_is_driver(request->name))
        return NULL;
    if (log_first_match(hints, "made-install"))
        return log_first_match(hints, "ran-ldconfig") ? NULL : explain_unlisted_install;
    return hints->names_program && log_first_match(hints, "built-here") ? explain_build_tree : NULL;
}

/* Null unless a good copy exists, or a log hints at one. */
static explain_cause *cause_elsewhere(const struct rule_context *context, const struct request *request)
{
    const struct log_context *hints = hints_for(context, request);
    const struct copy *exact = find_copy(context, request->name, COPY_EXACT, COPY_USABLE);
    const struct copy *unlinked = find_copy(context, request->name, COPY_UNLINKED, COPY_USABLE);
    if (str_eq(request->name, "libcuda.so") && context->facts->system.is_wsl &&
        load_find(context->load, "libcuda.so.1"))
        return explain_wsl_link;
    if (pinned_wheel_of(context, request->name)) /* a copy from another CUDA or environment is no cure */
        return NULL;
    if (hints && exact && is_listed_on_path(exact))
        return explain_listed_in_vain;
    if (ldconfig_would_find(context, request))
        return explain_cache_stale;
    if (hints && (exact ? exact->is_presumed : is_unheard_of(context, request) && log_first_match(hints, "is-there")))
        return explain_presumed;
    if (unlinked && (!exact || unlinked->on_search_path || unlinked->in_ld_so_conf))
        return hints && !exact && unlinked->is_presumed ? explain_presumed_link : explain_link_missing;
    if (exact)
        return explain_off_path;
    return cause_in_own_build(context, request);
}

static explain_cause *cause_of_absence(const struct rule_context *context, const struct request *request)
{
    if (soname_is_driver(request->name) || str_eq(request->name, "libcuda.so"))
        return explain_driver_missing;
    if (request_attempt(request, OUTCOME_DENIED))
        return explain_denied;
    if (find_copy(context, request->name, COPY_EXACT, COPY_OTHER_MACHINE))
        return explain_wrong_architecture;
    return find_copy(context, request->name, COPY_OTHER_VERSION, COPY_USABLE) ? explain_wrong_version : explain_missing;
}

/* ROCm's libraries work only with those of their own release, although many keep their soname. */
static bool has_other_rocm(const struct rule_context *context, const request_list *requests)
{
    EACH (request, requests)
        if (str_starts(request->name, "libamdhip64.so.") && !context->facts->log_context &&
            !cause_on_the_path(context, request) && !cause_elsewhere(context, request))
            return cause_of_absence(context, request) == explain_wrong_version;
    return false;
}

struct group {
    explain_cause *explain;
    request_list requests;
};

/* What stops the import and what stops the GPU are one finding, unless the second is going to fold into a note. */
static bool costs_alike(const struct rule_context *context, const struct request *a, const struct request *b)
{
    return a->need == b->need || (a->need <= NEED_GPU && b->need <= NEED_GPU && context_expects_gpu(context));
}

void rule_not_found(const struct rule_context *context, const request_list *requests)
{
    LIST(struct group *) groups = {0};
    bool is_other_rocm = has_other_rocm(context, requests);
    EACH (request, requests) {
        explain_cause *explain = is_other_rocm && soname_is_rocm(context->arena, request->name)
                                     ? explain_wrong_version
                                     : cause_on_the_path(context, request);
        explain = explain || !hints_for(context, request) ? explain : cause_in_logged_variables(context, request);
        explain = explain ? explain : cause_elsewhere(context, request);
        explain = explain ? explain : cause_of_absence(context, request);
        struct group *home = NULL;
        EACH (group, &groups)
            if (group->explain == explain && costs_alike(context, group->requests.items[0], request))
                home = group;
        if (!home) {
            home = NEW(context->arena, struct group, .explain = explain);
            list_add(context->arena, &groups, home);
        }
        list_add(context->arena, &home->requests, request);
    }
    EACH (group, &groups)
        group->explain(context, &group->requests);
}
