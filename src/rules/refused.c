/* Files that the kernel or the loader reaches, and will not take. */
#include "base/path.h"
#include "rules/causes.h"
#include "rules/install.h"
#include "rules/supply.h"
#include "rules/wording.h"

static const char *id_of(const struct attempt *attempt)
{
    switch (attempt->outcome) {
    case OUTCOME_DENIED:
    case OUTCOME_NOT_EXECUTABLE:
    case OUTCOME_NOEXEC_MOUNT:
        return "access-denied";
    case OUTCOME_OTHER_MACHINE:
        return "wrong-architecture";
    case OUTCOME_EXEC_STACK:
        return "exec-stack-refused";
    case OUTCOME_BROKEN_LINK:
        return "link-broken";
    default:
        return "file-corrupt";
    }
}

static void advise_on_stack(const struct judge *judge, struct finding *finding, const char *path)
{
    evidence_add(judge->arena, &finding->evidence, "note",
                 "from 2.41 on, glibc no longer grants that to dlopen; this is glibc %s", judge->load->libc_version);
    judge_advise(judge, finding,
                 "update it: few libraries really need such a stack, and newer builds rarely ask for one",
                 (string_list){0}, false);
    judge_advise(judge, finding, "clear the request in the file, with patchelf 0.18 or newer",
                 command_of(judge->arena, "patchelf --clear-execstack", path), false);
}

static void advise(const struct judge *judge, struct finding *finding, const struct attempt *attempt)
{
    struct arena *arena = judge->arena;
    if (attempt->barrier)
        advise_chmod(judge, finding, attempt);
    else if (attempt->outcome == OUTCOME_NOEXEC_MOUNT)
        judge_advise(judge, finding,
                     "move it to another file system (for a file in /tmp, set TMPDIR); this shows the mount, which is "
                     "best left as it is",
                     command_of(arena, "findmnt -T", attempt->path), false);
    else if (attempt->outcome == OUTCOME_OTHER_MACHINE)
        judge_advise(judge, finding, str_format(arena, "get a build of it for %s", judge->load->machine),
                     (string_list){0}, false);
    else if (attempt->outcome == OUTCOME_EXEC_STACK)
        advise_on_stack(judge, finding, attempt->path);
    else if (str_has(attempt->detail, "byte-order mark"))
        judge_advise(judge, finding, "remove the mark",
                     command_of(arena, "sed -i 1s/^\\xef\\xbb\\xbf//", attempt->path), false);
    else if (str_has(attempt->detail, "Git LFS"))
        judge_advise(judge, finding, "fetch the real file, in its checkout", command_of(arena, "git lfs pull", NULL),
                     false);
    else
        advise_reinstall(judge, finding, attempt->path[0] == '/' ? path_fold(arena, attempt->path) : attempt->path);
}

/* The search ends at the bad file, although a good one may come later or lie elsewhere. */
static void offer_other_copy(const struct judge *judge, struct finding *finding, const request_list *only)
{
    const struct request *request = only->items[0];
    struct goal goal = goal_of_requests(judge, only);
    action_list actions = {0};
    action_add(judge->arena, &actions, ACTION_SET_ASIDE, list_last(&request->attempts)->path, NULL);
    struct trial trial = proof_try(judge, &actions);
    const struct object *next = proof_holds(judge, &goal, trial) ? load_find(trial.load, request->name) : NULL;
    if (!next) {
        supply_offer(judge, finding, &goal);
        return;
    }
    evidence_add(judge->arena, &finding->evidence, "found", "a good copy, %s, which the loader never reaches",
                 next->tidy_path)
        ->file = next->path;
    judge_offer(judge, finding, "take the bad file out of its way", actions, trial.needs_root);
}

void rule_refused(const struct judge *judge, const struct request *request)
{
    const struct attempt *attempt = list_last(&request->attempts);
    request_list only = {.items = &request, .count = 1};
    if (str_eq(request->name, "libc.so") && request->asked == ASKED_NEEDED) {
        explain_wrong_libc(judge, &only);
        return;
    }
    const char *subject = request->requester || attempt->via != VIA_TARGET ? path_name(attempt->path) : "it";
    const char *wanted =
        attempt->outcome == OUTCOME_OTHER_MACHINE ? str_format(judge->arena, ", not for %s", judge->load->machine) : "";
    struct finding *finding =
        judge_failure(judge, id_of(attempt), request, "%s %s%s", subject, attempt->detail, wanted);
    cite_needs(judge, finding, &only);
    cite_attempt(judge, finding, attempt);
    if (attempt->via >= VIA_RPATH && wants_fixes(judge, finding))
        offer_other_copy(judge, finding, &only);
    advise(judge, finding, attempt);
}

/* With no host, a library is loaded as a program's dependency would be. Most are in fact opened with dlopen. */
void rule_executable_stack(const struct judge *judge)
{
    if (judge->load->program || !judge->load->dlopen_refuses_executable_stack)
        return;
    EACH (object, &judge->load->objects) {
        if (!object->wants_executable_stack || object->via == VIA_INTERPRETER)
            continue;
        struct finding *finding = judge_finding(judge, "exec-stack-refused", SEVERITY_WARNING,
                                                "%s cannot be opened with dlopen: %s asks for an executable stack",
                                                judge->target->title, words_for_object(object));
        list_add(judge->arena, &finding->libraries, object->name);
        advise_on_stack(judge, finding, object->path);
    }
}
