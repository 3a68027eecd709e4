/* Causes where no copy that the loader met will do. */
#include "base/path.h"
#include "facts/soname.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/install.h"
#include "rules/loader/causes.h"
#include "rules/loader/library_plan.h"
#include "rules/supply.h"
#include "rules/wording.h"

enum { MOST_COPIES = 2 };

void cite_unusable_copies(const struct rule_context *context, struct finding *finding, const struct request *request)
{
    size_t cited = 0;
    copy_list copies = query_copies(context, request->name);
    EACH (copy, &copies)
        if (copy->match == COPY_EXACT && copy->detail && !copy->on_search_path && cited++ < MOST_COPIES)
            evidence_add_file(context, finding, copy->path, EVIDENCE_NOT, "%s: it %s", copy->path, copy->detail);
}

static void cite_own_search(const struct rule_context *context, struct finding *finding, const request_list *requests)
{
    const struct queries *queries = context->target->queries;
    EACH (request, requests)
        cite_unusable_copies(context, finding, request);
    if (context->facts->log_context)
        return;
    if (!queries->search_stopped_at) {
        evidence_add(context->arena, &finding->evidence, EVIDENCE_FOUND,
                     "no usable copy in %zu likely folders; --search DIR adds a place", queries->folders_searched);
        return;
    }
    evidence_add(context->arena, &finding->evidence, EVIDENCE_FOUND,
                 "no usable copy in %zu likely folders, but the search was cut short in %s; --search DIR adds a place",
                 queries->folders_searched, queries->search_stopped_at);
    kinds_add_once(context->arena, &finding->candidates, FINDING_LIBRARY_OFF_PATH);
    string_list command = command_of(context->arena, "find", queries->search_stopped_at);
    list_add(context->arena, &command, "-name");
    list_add(context->arena, &command,
             str_format(context->arena, "%s.so*", soname_stem(context->arena, path_name(requests->items[0]->name))));
    unknown_add(context, "whether a copy lies where the search was cut short", command, false);
}

void explain_missing(const struct rule_context *context, const request_list *requests)
{
    struct finding *finding = start_not_found(context, FINDING_LIBRARY_MISSING, requests, "not found");
    cite_own_search(context, finding, requests);
    if (requests->items[0]->asked == ASKED_PRELOAD)
        fix_add_advice(context, finding, "correct it in %s, or take it out", requests->items[0]->purpose);
    else if (!advise_any_ffmpeg(context, finding, requests->items[0]))
        advise_install(context, finding, &finding->libraries);
}

static const char *release_in_words(struct arena *arena, const char *soname)
{
    string_list releases = soname_cuda_releases(arena, soname);
    if (str_starts(soname, "libamdhip64.so."))
        return str_format(arena, " (ROCm %s)", soname_version(soname));
    if (releases.count < 2)
        return releases.count ? str_format(arena, " (CUDA %s)", releases.items[0]) : "";
    return str_format(arena, " (CUDA %s to %s)", releases.items[0], list_last(&releases));
}

static const char *name_of_other_version(struct arena *arena, const struct copy *copy, const struct request *request)
{
    const char *name = copy->soname ? copy->soname : path_name(copy->path);
    if (copy->is_presumed)
        return copy->release ? copy->release : name;
    if (copy->release)
        return str_format(arena, "%s of version %s", name, copy->release);
    return str_eq(name, request->name) ? str_format(arena, "%s of another CUDA", name) : name;
}

static void cite_other_versions(const struct rule_context *context, struct finding *finding,
                                const request_list *requests)
{
    struct arena *arena = context->arena;
    string_list folders = {0};
    EACH (request, requests) {
        const struct copy *copy = find_copy(context, request->name, COPY_OTHER_VERSION, COPY_USABLE);
        if (copy)
            strings_add_once(arena, &folders, copy->folder);
    }
    EACH (folder, &folders) {
        string_list names = {0};
        EACH (request, requests) {
            copy_list copies = query_copies(context, request->name);
            EACH (copy, &copies)
                if (copy->match == COPY_OTHER_VERSION && copy->state == COPY_USABLE && str_eq(copy->folder, folder))
                    strings_add_once(arena, &names, name_of_other_version(arena, copy, request));
        }
        evidence_add_file(context, finding, *folder ? folder : NULL, EVIDENCE_FOUND, "only %s%s%s%s",
                          strings_phrase(arena, &names, 4),
                          names.count == 1 || str_starts(names.items[0], "libcudart") ||
                                  str_starts(names.items[0], "libamdhip64")
                              ? release_in_words(arena, names.items[0])
                              : "",
                          *folder ? " in " : "", folder);
    }
}

void explain_wrong_version(const struct rule_context *context, const request_list *requests)
{
    const char *cause = "installed only in another version";
    EACH (request, requests) /* ROCm's libraries come here together, if its HIP is of another release */
        if (!find_copy(context, request->name, COPY_OTHER_VERSION, COPY_USABLE))
            cause = "needed, and the ROCm that is installed is another release";
    struct finding *finding = start_not_found(context, FINDING_LIBRARY_WRONG_VERSION, requests, cause);
    cite_other_versions(context, finding, requests);
    if (context->target->queries->search_stopped_at)
        cite_own_search(context, finding, requests);
    evidence_add(context->arena, &finding->evidence, EVIDENCE_AVOID,
                 "linking one version's name to another's file: that hides the mismatch until something crashes");
    advise_install(context, finding, &finding->libraries);
    if (soname_cuda_package(context->arena, finding->libraries.items[0]))
        offer_other_release(context, finding, true, NULL);
}

void explain_wrong_architecture(const struct rule_context *context, const request_list *requests)
{
    const char *cause =
        str_format(context->arena, "found only for an architecture other than %s", context->load->machine);
    struct finding *finding = start_not_found(context, FINDING_WRONG_ARCHITECTURE, requests, cause);
    struct goal goal = goal_of_requests(context, requests);
    EACH (request, requests)
        cite_unusable_copies(context, finding, request);
    if (!wants_fixes(context, finding) || library_plan_offer(context, finding, &goal).copies.count)
        return;
    fix_add_advice(context, finding, "install a build of it for %s", context->load->machine);
    if (!str_has(goal.libraries.items[0], "/") && str_eq(context->load->machine, "i386"))
        advise_install(context, finding, &finding->libraries);
}

void explain_wrong_libc(const struct rule_context *context, const request_list *requests)
{
    const struct request *request = requests->items[0];
    bool on_musl = str_eq(context->load->libc, "musl");
    const char *built = request->requester ? words_for_object(request->requester) : request->name;
    struct finding *finding =
        finding_add_failure(context, FINDING_WRONG_LIBC, request, "%s is built for %s, but is loaded by %s", built,
                            on_musl ? "glibc" : "musl", context->load->libc);
    cite_needs(context, finding, requests);
    if (request_refusal(request))
        cite_attempt(context, finding, request_refusal(request));
    advise_other_libc(context, finding);
}

void advise_other_libc(const struct rule_context *context, struct finding *finding)
{
    const char *advice = "use a build for glibc, such as a manylinux wheel";
    if (str_eq(context->load->libc, "musl"))
        advice = "use a build for musl, such as a musllinux wheel, or an image with glibc; gcompat covers only part of "
                 "glibc";
    fix_add_advice(context, finding, "%s", advice);
}

void advise_chmod(const struct rule_context *context, struct finding *finding, const struct attempt *attempt)
{
    const char *barrier = attempt->barrier;
    if (str_eq(barrier, "/root") || str_eq(path_folder(context->arena, barrier), "/home"))
        fix_add_advice(context, finding,
                       "it is in another user's home folder: run it as that user, or install it in a shared place");
    else
        fix_add_command(context, finding, "give the permission, as the owner or as root",
                        command_of(context->arena, attempt->barrier_is_file ? "chmod a+r" : "chmod a+x", barrier),
                        !attempt->barrier_is_ours);
}

void explain_denied(const struct rule_context *context, const request_list *requests)
{
    const struct attempt *attempt = request_attempt(requests->items[0], OUTCOME_DENIED);
    struct finding *finding =
        start_not_found(context, FINDING_ACCESS_DENIED, requests, "not accessible for lack of permission");
    struct goal goal = goal_of_requests(context, requests);
    if (!attempt->barrier_is_file) {
        list_add(context->arena, &finding->candidates, FINDING_LIBRARY_MISSING);
        unknown_add(context, str_format(context->arena, "whether %s is really there", attempt->path),
                    command_of(context->arena, "sudo ls -l", attempt->path), false);
    }
    if (wants_fixes(context, finding) && context->load->libc && !str_has(requests->items[0]->name, "/"))
        library_plan_offer(context, finding, &goal);
    string_list barriers = {0};
    EACH (request, requests) {
        attempt = request_attempt(request, OUTCOME_DENIED);
        if (!strings_have(&barriers, attempt->barrier))
            advise_chmod(context, finding, attempt);
        list_add(context->arena, &barriers, attempt->barrier);
    }
}
