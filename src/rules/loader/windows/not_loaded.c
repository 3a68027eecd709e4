/* DLLs that Windows does not find, or will not take. */
#include "base/letter_case.h"
#include "base/path.h"
#include "rules/install.h"
#include "rules/loader/windows/dlls.h"
#include "rules/wording.h"

#include <ctype.h>

enum { MOST_CITED = 4 };

static const struct attempt *bad_file_of(const struct request *request)
{
    const struct attempt *refusal = request_refusal(request);
    return refusal ? refusal : request_attempt(request, OUTCOME_OTHER_MACHINE);
}

static void advise_on_bad_file(const struct rule_context *context, struct finding *finding, const struct attempt *bad)
{
    const struct object *program = context->load->program;
    if (bad->outcome == OUTCOME_OTHER_MACHINE) {
        fix_add_advice(context, finding, "get a build of %s for %s", path_name(bad->path),
                       words_for_process_machine(context->load));
        if (program && (context->target->python || context->target->is_library))
            fix_add_advice(context, finding, "use a %s of the same architecture as that file",
                           words_for_object(program));
    } else if (bad->outcome == OUTCOME_DENIED) {
        fix_add_question(context, finding, "ask its owner for the right to read and execute it; this shows who has it",
                         command_of(context->arena, "icacls", bad->path));
    } else if (bad->outcome == OUTCOME_PASSED_OVER) {
        fix_add_advice(context, finding, "give the DLL's full path, and flags that go together");
    } else if (bad->content == CONTENT_LFS_POINTER) {
        fix_add_command(context, finding, "fetch the real file, in its checkout",
                        command_of(context->arena, "git lfs pull", NULL), false);
    } else if (is_in_windows_folder(context, bad->path)) {
        fix_add_advice(context, finding,
                       "if it is a part of Windows, run `sfc /scannow` as an administrator; if it is not, install what "
                       "it comes with again. Never take a DLL from a download site");
    } else {
        advise_reinstall(context, finding, bad->path);
    }
}

static void explain_bad_file(const struct rule_context *context, const struct request *request)
{
    const struct attempt *bad = bad_file_of(request);
    request_list only = {.items = &request, .count = 1};
    bool is_target = request == context->load->target && !bad->folder;
    struct finding *finding = start_refused(context, request, bad, is_target, words_for_process_machine(context->load));
    struct goal goal = goal_of_requests(context, &only);
    if (bad->folder && wants_fixes(context, finding)) {
        offer_dll_folders(context, finding, &goal, request);
        if (bad->outcome != OUTCOME_DENIED)
            offer_dll_set_aside(context, finding, &goal, request->name, bad->path);
    }
    if (!finding->fixes.count && is_of_current_vc_runtime(context, request->name))
        advise_vc_runtime(context, finding, request->name);
    advise_on_bad_file(context, finding, bad);
}

static void cite_copies(const struct rule_context *context, struct finding *finding, const request_list *requests)
{
    size_t limit = finding->evidence.count + MOST_CITED;
    EACH (request, requests) {
        copy_list copies = query_copies(context, request->name);
        EACH (copy, &copies) {
            const char *remark = copy->match == COPY_EXACT ? copy->detail : "is another version";
            if (finding->evidence.count < limit)
                evidence_add_file(context, finding, copy->path, EVIDENCE_FOUND, "%s%s%s", copy->path,
                                  remark ? ", which " : "", remark ? remark : "");
        }
    }
}

static void advise_on_absent(const struct rule_context *context, struct finding *finding, const struct request *request)
{
    if (path_is_absolute(request->name))
        advise_reinstall(context, finding, request->name);
    else
        fix_add_advice(context, finding,
                       "install what %s comes with, for %s; never take a DLL from a download site. If it is on this "
                       "machine, --search FOLDER finds it",
                       request->name, words_for_process_machine(context->load));
    if (!context->load->program && request->requester)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_NOTE,
                     "the program that loads it may bring that DLL along; name the program with --host");
}

static void explain_dll_off_path(const struct rule_context *context, const request_list *requests)
{
    const struct request *first = requests->items[0];
    bool is_on_path = first->ignores_path && find_copy(context, first->name, COPY_EXACT, COPY_USABLE)->on_search_path;
    struct finding *finding = start_not_found(context, FINDING_LIBRARY_OFF_PATH, requests,
                                              is_on_path ? "only on PATH, which is not searched for this load"
                                                         : "on this machine, but not where Windows looks");
    struct goal goal = goal_of_requests(context, requests);
    const struct framework *framework = context->target->framework;
    bool are_cudas = true;
    EACH (request, requests)
        are_cudas &= is_cuda_dll_for_gpu(context, request);
    if (!wants_fixes(context, finding))
        return;
    if (offer_dll_folders(context, finding, &goal, first)) {
        if (are_cudas && framework && framework->needs_call)
            fix_add_advice(context, finding,
                           "call %s before you make a session; if your script does so, give whyload the script",
                           framework->needs_call);
        return;
    }
    cite_copies(context, finding, requests);
    if (are_cudas)
        advise_cuda_dlls(context, finding, requests);
    else
        fix_add_advice(context, finding, "install what %s comes with again: no copy that is here is enough by itself",
                       first->name);
}

static void explain_cuda_missing(const struct rule_context *context, const request_list *requests)
{
    bool has_others = true;
    EACH (request, requests)
        has_others = has_others && find_copy(context, request->name, COPY_OTHER_VERSION, COPY_USABLE);
    struct finding *finding =
        start_not_found(context, has_others ? FINDING_LIBRARY_WRONG_VERSION : FINDING_LIBRARY_MISSING, requests,
                        has_others ? "here only in another version" : "not found");
    cite_copies(context, finding, requests);
    advise_cuda_dlls(context, finding, requests);
}

static void explain_unusable(const struct rule_context *context, const request_list *requests, enum finding_kind kind,
                             const char *cause)
{
    struct finding *finding = start_not_found(context, kind, requests, cause);
    cite_copies(context, finding, requests);
    advise_on_absent(context, finding, requests->items[0]);
}

static void explain_dll_missing(const struct rule_context *context, const request_list *requests)
{
    explain_unusable(context, requests, FINDING_LIBRARY_MISSING, "not found");
}

static void explain_dll_version(const struct rule_context *context, const request_list *requests)
{
    explain_unusable(context, requests, FINDING_LIBRARY_WRONG_VERSION, "here only in another version");
}

static void explain_dll_machine(const struct rule_context *context, const request_list *requests)
{
    explain_unusable(context, requests, FINDING_WRONG_ARCHITECTURE,
                     str_format(context->arena, "here only for another architecture than %s",
                                words_for_process_machine(context->load)));
}

static void explain_nvidia_dll(const struct rule_context *context, const request_list *requests)
{
    struct finding *finding =
        start_not_found(context, FINDING_DRIVER_MISSING, requests, "not found: NVIDIA's driver is not installed");
    fix_add_advice(context, finding, "install the driver for the GPU, from https://www.nvidia.com/drivers");
}

/* python311.dll, but not python3.dll, which every release has. */
static bool is_of_one_python(const char *name)
{
    const char *rest = case_after(name, "python");
    return rest && isdigit((unsigned char)rest[0]) && isdigit((unsigned char)rest[1]);
}

static bool runs_python(const struct load *load)
{
    EACH (object, &load->objects)
        if (load->program && object->request->requester == load->program && is_of_one_python(object->name))
            return true;
    return false;
}

static void explain_other_python(const struct rule_context *context, const request_list *requests)
{
    const struct request *first = requests->items[0];
    struct finding *finding =
        finding_add_failure(context, FINDING_PYTHON_ABI_MISMATCH, first, "%s is built for another Python, and needs %s",
                            words_for_object(first->requester), first->name);
    cite_needs(context, finding, requests);
    fix_add_advice(context, finding,
                   "install the wheel that is built for this Python, or build it again in this environment");
}

static void explain_need_of_host(const struct rule_context *context, const request_list *requests)
{
    const char *name = requests->items[0]->name;
    string_list command = command_of(context->arena, "whyload check --host", case_ends(name, ".exe") ? name : "python");
    list_add(context->arena, &command, context->target->label);
    unknown_add(context,
                str_format(context->arena, "whether %s loads: it needs %s, which comes with the program that loads it",
                           context->target->title, name),
                command, requests->items[0]->need == NEED_START);
}

static bool is_for_host(const struct load *load, const struct request *request)
{
    const char *name = request->name;
    return !load->program && request->requester &&
           (case_ends(name, ".exe") || is_of_one_python(name) || case_eq(name, "python3.dll"));
}

static explain_cause *cause_of(const struct rule_context *context, const struct request *request)
{
    const char *name = request->name;
    if (path_is_absolute(name))
        return explain_dll_missing;
    if (is_for_host(context->load, request))
        return explain_need_of_host;
    if (is_of_one_python(name) && request->requester && runs_python(context->load))
        return explain_other_python;
    if (case_eq(name, "nvcuda.dll") || case_eq(name, "nvml.dll"))
        return explain_nvidia_dll;
    if (cause_in_vc_runtime(context, name)) /* another program's copy may be old, and is no cure */
        return cause_in_vc_runtime(context, name);
    if (find_copy(context, name, COPY_EXACT, COPY_USABLE))
        return explain_dll_off_path;
    if (is_cuda_dll_for_gpu(context, request))
        return explain_cuda_missing;
    if (case_after(name, "libomp140"))
        return explain_llvm_openmp;
    if (find_copy(context, name, COPY_EXACT, COPY_OTHER_MACHINE))
        return explain_dll_machine;
    return find_copy(context, name, COPY_OTHER_VERSION, COPY_USABLE) ? explain_dll_version : explain_dll_missing;
}

struct group {
    explain_cause *explain;
    request_list requests;
};

static bool belongs_in(const struct group *group, explain_cause *explain, const struct request *request)
{
    const struct request *first = group->requests.items[0];
    return group->explain == explain && first->need == request->need && first->ignores_path == request->ignores_path;
}

void rule_dlls_failed(const struct rule_context *context, const request_list *failed)
{
    LIST(struct group *) groups = {0};
    bool needs_host = false; /* which may then supply the other DLLs too */
    EACH (request, failed)
        needs_host |= is_for_host(context->load, request) && request->need == NEED_START;
    EACH (request, failed) {
        if (context->target->jvms && request_is_for(request, "jvm.dll") && !request->ignores_path &&
            !request_refusal(request)) {
            explain_jvm(context, &(request_list){.items = &request, .count = 1});
            continue;
        }
        if (bad_file_of(request)) {
            explain_bad_file(context, request);
            continue;
        }
        if (needs_host && !is_for_host(context->load, request))
            continue;
        explain_cause *explain = cause_of(context, request);
        struct group *home = NULL;
        EACH (group, &groups)
            home = belongs_in(group, explain, request) ? group : home;
        if (!home) {
            home = NEW(context->arena, struct group, .explain = explain);
            list_add(context->arena, &groups, home);
        }
        list_add(context->arena, &home->requests, request);
    }
    EACH (group, &groups)
        group->explain(context, &group->requests);
}
