/* The Visual C++ runtime. One package serves every release from 2015 on, whose DLLs have "140" in their names. Each
 * older release has its own. The debug DLLs, whose number is followed by "d", come only with Visual Studio. */
#include "base/letter_case.h"
#include "base/path.h"
#include "rules/loader/windows/dlls.h"
#include "rules/plans.h"
#include "rules/wording.h"

#include <stdlib.h>

enum { CURRENT_NUMBER = 140 };

struct runtime_dll {
    long number;
    const char *year; /* as winget spells it; null if the DLL is of no runtime */
    bool is_debug;
};

static struct runtime_dll runtime_dll_of(struct arena *arena, const char *file)
{
    static const char *const years[] = {
        [8] = "2005", [9] = "2008", [10] = "2010", [11] = "2012", [12] = "2013", [14] = "2015+"};
    const char *name = case_fold(arena, file);
    if (str_eq(name, "ucrtbased.dll"))
        return (struct runtime_dll){.number = CURRENT_NUMBER, .year = years[CURRENT_NUMBER / 10], .is_debug = true};
    const char *stem = str_until(arena, name, "0123456789");
    char *rest = NULL;
    long number = strtol(name + strlen(stem), &rest, 10);
    if (!*stem || !str_has_word("msvcp msvcr vcruntime vcomp vcamp concrt vccorlib mfc mfcm", stem) || number % 10 ||
        number > CURRENT_NUMBER || !str_ends(rest, ".dll") || *rest == '-') /* a wheel's own copy has a hash there */
        return (struct runtime_dll){0};
    bool is_debug = *rest == 'd' || str_eq(rest, "ud.dll") || str_eq(rest, "_1d.dll") || str_eq(rest, "_2d.dll");
    return (struct runtime_dll){.number = number, .year = years[number / 10], .is_debug = is_debug};
}

bool is_of_current_vc_runtime(const struct rule_context *context, const char *name)
{
    struct runtime_dll dll = runtime_dll_of(context->arena, name);
    return dll.number == CURRENT_NUMBER && !dll.is_debug;
}

void advise_vc_runtime(const struct rule_context *context, struct finding *finding, const char *name)
{
    struct arena *arena = context->arena;
    struct runtime_dll dll = runtime_dll_of(arena, name);
    const char *machine = context->load->machine;
    const char *kind = str_eq(machine, "i386") ? "x86" : str_eq(machine, "aarch64") ? "arm64" : "x64";
    bool is_current = dll.number == CURRENT_NUMBER;
    package_plan plan = {0};
    struct package_step *step = plan_add(arena, &plan, ECOSYSTEM_SYSTEM, PACKAGE_INSTALL);
    step_add(arena, step, str_format(arena, "Microsoft.VCRedist.%s.%s", dll.year, kind), NULL);
    fix_add_plan(context, finding,
                 str_format(arena, "install the %s%s Visual C++ runtime for %s", is_current ? "newest" : "",
                            is_current ? "" : dll.year, kind),
                 &plan);
    if (is_current)
        fix_add_advice(context, finding,
                       "without winget, run Microsoft's https://aka.ms/vs/17/release/vc_redist.%s.exe", kind);
    else
        fix_add_advice(
            context, finding,
            "without winget, get it from https://learn.microsoft.com/cpp/windows/latest-supported-vc-redist");
}

static void advise_condas_runtime(const struct rule_context *context, struct finding *finding)
{
    /* Then the DLL is not the one that conda installed. conda may find the requirement met, and change nothing. */
    if (context->target->python->conda_runtime_is_new)
        return;
    fix_add_install(context, finding, "install conda's own Visual C++ runtime, which Windows finds before the system's",
                    ECOSYSTEM_CONDA, "vs2015_runtime>=14.40");
}

static bool is_in_conda(const struct rule_context *context)
{
    return context->target->python && context->target->python->conda;
}

static void explain_vc_runtime(const struct rule_context *context, const request_list *requests)
{
    struct finding *finding = start_not_found(context, FINDING_LIBRARY_MISSING, requests,
                                              "not found: the Visual C++ runtime is not installed, or is too old");
    string_list years = {0};
    EACH (request, requests) {
        const char *year = runtime_dll_of(context->arena, request->name).year;
        const struct copy *other = find_copy(context, request->name, COPY_EXACT, COPY_OTHER_MACHINE);
        if (strings_have(&years, year))
            continue;
        list_add(context->arena, &years, year);
        if (other)
            evidence_add_file(context, finding, other->path, EVIDENCE_FOUND, "%s, which %s", other->path,
                              other->detail);
        advise_vc_runtime(context, finding, request->name);
    }
    if (is_in_conda(context) && is_of_current_vc_runtime(context, requests->items[0]->name))
        advise_condas_runtime(context, finding);
}

static void explain_debug_runtime(const struct rule_context *context, const request_list *requests)
{
    const struct object *needer = requests->items[0]->requester;
    struct finding *finding = start_not_found(context, FINDING_LIBRARY_MISSING, requests,
                                              "not found: only Visual Studio has the debug runtime");
    fix_add_advice(context, finding, "use a release build of %s: no redistributable has these DLLs",
                   needer ? words_for_object(needer) : "the program");
}

explain_cause *cause_in_vc_runtime(const struct rule_context *context, const char *name)
{
    struct runtime_dll dll = runtime_dll_of(context->arena, name);
    return !dll.year ? NULL : dll.is_debug ? explain_debug_runtime : explain_vc_runtime;
}

void explain_llvm_openmp(const struct rule_context *context, const request_list *requests)
{
    struct arena *arena = context->arena;
    const struct object *needer = requests->items[0]->requester;
    struct finding *finding = start_not_found(context, FINDING_LIBRARY_MISSING, requests, "not found");
    evidence_add(
        arena, &finding->evidence, EVIDENCE_NOTE,
        "it comes with Visual Studio, and is in no redistributable: installing the Visual C++ runtime will not help");
    fix_add_advice(context, finding, "use a build of %s that does not need it, or that brings it along",
                   needer ? words_for_object(needer) : "the program");
    fix_add_advice(context, finding,
                   "install Visual Studio's Build Tools for C++; never take a DLL from a download site");
}

static struct finding *start_old_runtime(const struct rule_context *context, const unbound_list *unbound)
{
    struct arena *arena = context->arena;
    const struct unbound *first = unbound->items[0];
    const struct object *runtime = first->provider;
    string_list needers = {0};
    EACH (one, unbound)
        strings_add_once(arena, &needers, words_for_object(one->needer));
    struct finding *finding =
        finding_add_unbound(context, FINDING_LIBRARY_WRONG_VERSION, first, "%s%s%s is too old for %s",
                            words_for_object(runtime), runtime->file_version ? " " : "",
                            runtime->file_version ? runtime->file_version : "", words_for_object(first->needer));
    if (first->kind == UNBOUND_OLD_RUNTIME)
        evidence_add(
            arena, &finding->evidence, EVIDENCE_NEEDS,
            "%s or newer, for %s: with an older one, the first lock of a std::mutex crashes, often as error 1114",
            first->version, strings_phrase(arena, &needers, 3));
    else
        evidence_add(arena, &finding->evidence, EVIDENCE_NEEDS, "%s, for %s", first->symbol,
                     words_for_object(first->needer));
    cite_winning_dll(context, finding, runtime);
    return finding;
}

void explain_old_vc_runtime(const struct rule_context *context, const unbound_list *unbound)
{
    const struct object *runtime = unbound->items[0]->provider;
    const struct python *python = context->target->python;
    struct finding *finding = start_old_runtime(context, unbound);
    const char *folder = path_folder(context->arena, runtime->real_path);
    if (paths_have(&context->load->default_folders, folder)) {
        advise_vc_runtime(context, finding, runtime->soname);
        return;
    }
    bool is_pythons = python && (path_equal(folder, python->prefix) ||
                                 path_equal(folder, path_join(context->arena, python->prefix, "Library/bin")));
    if (is_pythons && python->conda)
        advise_condas_runtime(context, finding);
    struct goal goal = {.need = unbound->items[0]->need, .unbound = *unbound};
    if (offer_dll_set_aside(context, finding, &goal, runtime->soname, runtime->path)) {
        finding->kind = FINDING_LIBRARY_SHADOWED;
        if (python && runtime->via != VIA_PROGRAM_FOLDER && !is_pythons)
            fix_add_advice(context, finding,
                           "import the package that needs the newer one before the one that brings %s", folder);
        return;
    }
    if (runtime->via != VIA_PATH && runtime->via != VIA_CURRENT_FOLDER && runtime->via != VIA_SYSTEM_FOLDER)
        evidence_add(
            context->arena, &finding->evidence, EVIDENCE_NOTE,
            "Windows has no newer copy to fall back on. After the runtime is installed, this one must still be "
            "renamed: run whyload again for the command");
    advise_vc_runtime(context, finding, runtime->soname);
}
