/* Files that the kernel or the loader reaches, and will not take. */
#include "base/path.h"
#include "rules/install.h"
#include "rules/loader/causes.h"
#include "rules/loader/library_plan.h"
#include "rules/wording.h"

static enum finding_kind kind_of(const struct attempt *attempt)
{
    switch (attempt->outcome) {
    case OUTCOME_DENIED:
    case OUTCOME_NOT_EXECUTABLE:
    case OUTCOME_NOEXEC_MOUNT:
        return FINDING_ACCESS_DENIED;
    case OUTCOME_OTHER_MACHINE:
        return FINDING_WRONG_ARCHITECTURE;
    case OUTCOME_EXEC_STACK:
        return FINDING_EXEC_STACK_REFUSED;
    case OUTCOME_BROKEN_LINK:
        return FINDING_LINK_BROKEN;
    case OUTCOME_PASSED_OVER:
        return FINDING_LIBRARY_OFF_PATH;
    default:
        return FINDING_FILE_CORRUPT;
    }
}

static void advise_on_stack(const struct rule_context *context, struct finding *finding, const char *path)
{
    evidence_add(context->arena, &finding->evidence, EVIDENCE_NOTE,
                 "from 2.41 on, glibc no longer grants that to dlopen%s%s",
                 context->load->libc_version ? "; this is glibc " : "",
                 context->load->libc_version ? context->load->libc_version : "");
    fix_add_advice(context, finding,
                   "update it: few libraries really need such a stack, and newer builds rarely ask for one");
    fix_add_command(context, finding, "clear the request in the file, with patchelf 0.18 or newer",
                    command_of(context->arena, "patchelf --clear-execstack", path), false);
}

static void advise_on_content(const struct rule_context *context, struct finding *finding,
                              const struct attempt *attempt)
{
    struct arena *arena = context->arena;
    bool is_script = attempt->content == CONTENT_BAD_SHEBANG || attempt->content == CONTENT_MARKED_SCRIPT;
    if (is_script)
        evidence_add(arena, &finding->evidence, EVIDENCE_NOTE,
                     "a shell falls back to running it as a shell script; any other launcher fails");
    if (attempt->content == CONTENT_MARKED_SCRIPT)
        fix_add_command(context, finding, "remove the mark",
                        command_of(arena, "sed -i 1s/^\\xef\\xbb\\xbf//", attempt->real_path), false);
    else if (is_script)
        fix_add_advice(context, finding, "name a program in its #! line");
    else if (attempt->content == CONTENT_LFS_POINTER)
        fix_add_command(context, finding, "fetch the real file, in its checkout",
                        command_of(arena, "git lfs pull", NULL), false);
    else if (attempt->content == CONTENT_LINKER_SCRIPT)
        fix_add_question(context, finding, "ask for the library by its name with a version, which that file gives",
                         command_of(arena, "cat", attempt->path));
    else
        advise_reinstall(context, finding, attempt->path[0] == '/' ? path_fold(arena, attempt->path) : attempt->path);
}

static void advise(const struct rule_context *context, struct finding *finding, const struct attempt *attempt)
{
    struct arena *arena = context->arena;
    if (attempt->barrier)
        advise_chmod(context, finding, attempt);
    else if (attempt->outcome == OUTCOME_NOEXEC_MOUNT)
        fix_add_question(
            context, finding,
            "move it to another file system (for a file in /tmp, set TMPDIR); this shows the mount, which is "
            "best left as it is",
            command_of(arena, "findmnt -T", attempt->path));
    else if (attempt->outcome == OUTCOME_OTHER_MACHINE)
        fix_add_advice(context, finding, "get a build of it for %s", context->load->machine);
    else if (attempt->outcome == OUTCOME_EXEC_STACK)
        advise_on_stack(context, finding, attempt->real_path);
    else if (attempt->outcome == OUTCOME_BROKEN_LINK)
        fix_add_advice(context, finding, "%s",
                       context->target->is_module
                           ? "recreate the environment: the Python that it was made from is gone"
                           : "install what the link led to, or point it at what has taken its place");
    else
        advise_on_content(context, finding, attempt);
}

static bool offer_way_round(const struct rule_context *context, struct finding *finding, const struct goal *goal,
                            const char *summary, action_list actions)
{
    struct simulation simulation = proof_try(context, &actions);
    const struct object *next =
        proof_holds(context, goal, simulation) ? load_find(simulation.load, goal->libraries.items[0]) : NULL;
    if (!next)
        return false;
    evidence_add_file(context, finding, next->real_path, EVIDENCE_FOUND,
                      "a good copy, %s, which the loader never reaches", next->real_path);
    fix_add(context, finding, summary, actions, simulation.needs_root);
    return true;
}

/* The search ends at the bad file, although a good one may lie beside it, come later or lie elsewhere. */
static void offer_other_copy(const struct rule_context *context, struct finding *finding, const request_list *only)
{
    const struct request *request = only->items[0];
    const struct attempt *bad = list_last(&request->attempts);
    const struct copy *beside = find_copy(context, request->name, COPY_UNLINKED, COPY_USABLE);
    struct goal goal = goal_of_requests(context, only);
    action_list aside = {0};
    action_add(context->arena, &aside, ACTION_SET_ASIDE, bad->path, NULL);
    action_list relink = aside;
    if (beside && beside->on_search_path && bad->outcome == OUTCOME_CORRUPT) {
        action_add(context->arena, &relink, ACTION_LINK, bad->path, path_name(beside->path));
        if (offer_way_round(context, finding, &goal, "replace the bad file with a link to it", relink))
            return;
    }
    if (bad->via == VIA_ENV && offer_way_round(context, finding, &goal, "take that folder out of LD_LIBRARY_PATH",
                                               without_entry(context, "LD_LIBRARY_PATH", bad->folder)))
        return;
    if (!offer_way_round(context, finding, &goal, "move that file out of the way", aside))
        library_plan_offer(context, finding, &goal);
}

struct finding *start_refused(const struct rule_context *context, const struct request *request,
                              const struct attempt *attempt, bool is_target, const char *machine)
{
    const char *subject = is_target ? "" : str_format(context->arena, "%s ", path_name(attempt->path));
    const char *wanted =
        attempt->outcome == OUTCOME_OTHER_MACHINE ? str_format(context->arena, ", not for %s", machine) : "";
    struct finding *finding =
        finding_add_failure(context, kind_of(attempt), request, "%s%s%s", subject, attempt->detail, wanted);
    cite_needs(context, finding, &(request_list){.items = &request, .count = 1});
    if (is_target)
        finding_blame_target(context, finding);
    else
        cite_attempt(context, finding, attempt);
    return finding;
}

void rule_refused(const struct rule_context *context, const struct request *request)
{
    const struct attempt *attempt = list_last(&request->attempts);
    request_list only = {.items = &request, .count = 1};
    if (str_eq(request->name, "libc.so") && request->asked == ASKED_NEEDED) {
        explain_wrong_libc(context, &only);
        return;
    }
    bool is_target = str_eq(attempt->path, context->target->label);
    struct finding *finding = start_refused(context, request, attempt, is_target, context->load->machine);
    if (attempt->via >= VIA_RPATH && wants_fixes(context, finding))
        offer_other_copy(context, finding, &only);
    advise(context, finding, attempt);
}

/* With no host, a library is loaded as a program's dependency would be. Most are in fact opened with dlopen. */
void rule_executable_stack(const struct rule_context *context)
{
    if (context->load->program || !context->load->dlopen_refuses_executable_stack)
        return;
    EACH (object, &context->load->objects) {
        if (!object->wants_executable_stack || object->via == VIA_INTERPRETER)
            continue;
        struct finding *finding = finding_add(context, FINDING_EXEC_STACK_REFUSED, SEVERITY_WARNING,
                                              "%s cannot be opened with dlopen: %s asks for an executable stack",
                                              context->target->title, words_for_object(object));
        list_add(context->arena, &finding->libraries, object->name);
        advise_on_stack(context, finding, object->real_path);
    }
}
