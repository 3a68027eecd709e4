/* Modules that Python does not find, or finds only built for another Python. */
#include "base/path.h"
#include "facts/release_match.h"
#include "rules/install.h"
#include "rules/log/cures.h"
#include "rules/log/log.h"
#include "rules/python/import_errors.h"
#include "rules/python/packages.h"
#include "rules/supply.h"
#include "rules/wording.h"

enum { MOST_PLACES = 3 };

static void offer_remedy(const struct rule_context *context, struct finding *finding)
{
    struct arena *arena = context->arena;
    const struct python_remedy *remedy = context->target->remedy;
    bool is_own = str_eq(remedy->program, context->target->python->program);
    action_list actions = {0};
    if (remedy->folders.count)
        action_add(arena, &actions, ACTION_PREPEND, "PYTHONPATH", NULL)->values = remedy->folders;
    string_list modules = {0};
    EACH (target, &context->facts->targets)
        if (target->is_module && target->is_named)
            list_add(arena, &modules, target->label);
    string_list command = {0};
    list_add(arena, &command, remedy->program);
    list_add(arena, &command, "-c");
    list_add(arena, &command, str_format(arena, "import %s", strings_join(arena, &modules, ", ")));
    if (modules.count)
        action_add_command(arena, &actions, ACTION_RUN, command);
    fix_add(context, finding,
            is_own ? "extend PYTHONPATH; then all that was asked for imports"
                   : str_format(arena, "run %s%s; then all that was asked for imports", remedy->program,
                                remedy->folders.count ? ", with this PYTHONPATH" : " instead"),
            actions, false);
}

static bool is_standard(const struct rule_context *context, const struct import_fault *fault)
{
    static const char only_in_some[] = "tkinter Tkinter ensurepip winreg msvcrt winsound urllib2 distutils";
    bool by_standard =
        fault->importer && python_has_as_standard(context->arena, context->target->python, fault->importer);
    return fault->is_standard || by_standard || str_has_word(only_in_some, fault->name);
}

static bool is_only_for_unix(const struct rule_context *context, const struct import_fault *fault)
{
    return context->target->python->windows_tag &&
           str_has_word("fcntl grp posix pwd resource syslog termios _posixsubprocess _posixshmem", fault->name);
}

/* Which build of Python an extension module is for, where the release alone does not tell. */
static const char *words_for_build(struct arena *arena, const struct python *python, const struct import_fault *fault)
{
    const char *tag = python->windows_tag ? strrchr(path_name(fault->other_build), '-') : NULL;
    tag = tag ? str_until(arena, tag + 1, ".") : NULL;
    if (python->windows_tag && str_ends(fault->other_build, ".so"))
        return "one for Linux or macOS, not Windows";
    if (tag && fault->built_for && !str_eq(tag, python->windows_tag))
        return str_format(arena, "%s for %s, not %s for %s", fault->built_for, tag, python->version,
                          python->windows_tag);
    if (!python->windows_tag && str_ends(fault->other_build, ".pyd"))
        return "one for Windows, not Linux";
    return str_format(arena, "%s, not %s",
                      !fault->built_for                           ? "3"
                      : str_eq(fault->built_for, python->version) ? "one that differs in free threading"
                                                                  : fault->built_for,
                      python->version);
}

/* The installer then takes the wheel for the Python that runs it. */
static void advise_own_wheel(const struct rule_context *context, struct finding *finding,
                             const struct import_fault *fault)
{
    const struct packages *packages = context->target->packages;
    package_plan plan = {0};
    if (packages)
        EACH (distribution, &packages->distributions)
            if (!plan.count && strings_have(&distribution->objects, fault->other_build))
                plan_restoring(context, &plan, distribution);
    if (plan.count)
        fix_add_plan(context, finding, "install the same release again, for this Python", &plan);
    fix_add_advice(context, finding, "install or build %s again with %s", str_until(context->arena, fault->name, "."),
                   context->target->python->program);
}

static void advise_installing(const struct rule_context *context, struct finding *finding,
                              const struct import_fault *fault)
{
    struct arena *arena = context->arena;
    const char *name = fault->name;
    release_list releases = match_releases(arena, name, &(struct target_platform){0});
    if (releases.count && context->facts->log_context &&
        offer_cures(context, finding, str_format(arena, "install-%s", name), &(struct log_match){0}))
        return;
    if (is_standard(context, fault))
        fix_add_advice(
            context, finding,
            "it belongs to a standard library, so do not look for it on PyPI: use a Python that has it, or %s",
            context->target->python->windows_tag ? "choose Modify in its installer"
                                                 : "the distribution's package, such as python3-tk");
    else if (releases.count)
        fix_add_install(context, finding,
                        platform_may_be_linux(facts_platform(context->facts))
                            ? "install it; `whyload match` tells which release suits this machine"
                            : "install it",
                        ECOSYSTEM_PYPI, str_until(arena, row_get(releases.items[0]->row, "requirement"), "="));
    else if (!strchr(name, '.'))
        fix_add_advice(context, finding,
                       "install the package that has it, for %s; its name can differ from the module's",
                       context->target->python->program);
    else
        fix_add_advice(context, finding, "check the name, or install a release of %s that has it",
                       str_until(arena, name, "."));
}

static struct finding *start_finding(const struct rule_context *context, const struct import_fault *fault)
{
    const struct python *python = context->target->python;
    if (fault->other_build)
        return finding_add(context, FINDING_PYTHON_ABI_MISMATCH, SEVERITY_ERROR, "%s is built for another Python: %s",
                           fault->name, words_for_build(context->arena, python, fault));
    if (is_only_for_unix(context, fault))
        return finding_add(context, FINDING_PLATFORM_UNSUPPORTED, SEVERITY_ERROR, "Python on Windows has no %s",
                           fault->name);
    if (fault->elsewhere.count)
        return finding_add(context, FINDING_PYTHON_MODULE_OFF_PATH, SEVERITY_ERROR,
                           "%s is installed, but not where %s looks", fault->name, python->program);
    return finding_add(context, FINDING_PYTHON_MODULE_MISSING, SEVERITY_ERROR, "%s is not installed for %s",
                       fault->name, python->program);
}

static void advise_for_fault(const struct rule_context *context, struct finding *finding,
                             const struct import_fault *fault)
{
    struct arena *arena = context->arena;
    const struct target *target = context->target;
    if (target->remedy)
        offer_remedy(context, finding);
    if (target->remedy && target->remedy->folders.count && str_ends(list_last(&target->remedy->folders), "-packages"))
        evidence_add(arena, &finding->evidence, EVIDENCE_AVOID,
                     "keeping that PYTHONPATH for other work: all its packages come before the interpreter's own");
    if (context->facts->log_context && fault->elsewhere.count)
        fix_add_advice(context, finding, "run the Python that it was installed for, or put its folder on PYTHONPATH");
    if (fault->other_build)
        advise_own_wheel(context, finding, fault);
    else if (str_has_word("abaqus abaqusConstants caeModules odbAccess", fault->name))
        fix_add_advice(context, finding,
                       "it comes only with Abaqus: run the script with `abaqus python`, or `abaqus cae`, and put the "
                       "folder of its other modules on PYTHONPATH");
    else if (!advise_module_package(context, finding, fault->name))
        advise_installing(context, finding, fault);
    if (!fault->importer && str_ends(target->label, ".py"))
        fix_add_question(context, finding, "for a file, leave out -m",
                         command_of(arena, "whyload check", target->label));
    if (!fault->other_build && !fault->elsewhere.count && !context->facts->log_context)
        fix_add_advice(context, finding,
                       "if it is in another environment or folder, name that with --python or --search");
}

static void explain_fault(const struct rule_context *context, const struct import_fault *fault)
{
    struct arena *arena = context->arena;
    const struct target *target = context->target;
    struct finding *finding = start_finding(context, fault);
    if (context->facts->log_context) {
        cite_match(context, &finding->evidence, log_source(context->facts->log_context, fault->name));
        finding->order = log_source(context->facts->log_context, fault->name)->order;
    }
    if (fault->importer) {
        finding->loss = str_format(arena, "%s will not %s", words_for_victim(context, finding),
                                   target->is_module ? "import" : "start");
        evidence_add_file(context, finding, fault->importer, EVIDENCE_NEEDS, "%s, imported by %s, line %zu",
                          fault->name, fault->importer, fault->line);
        list_last(&finding->evidence)->line = fault->line;
    }
    cite_chain(context, finding, &fault->chain);
    if (is_only_for_unix(context, fault)) {
        fix_add_advice(context, finding,
                       "it is a part of Unix, and no package supplies it: run this in WSL, or look for a release that "
                       "supports Windows");
        return;
    }
    if (fault->other_build)
        evidence_add_file(context, finding, fault->other_build, EVIDENCE_FOUND, "%s", fault->other_build);
    else if (!strchr(fault->name, '.') && !context->facts->log_context)
        evidence_add(arena, &finding->evidence, EVIDENCE_SEARCHED, "the path of Python %s: %s", target->python->version,
                     strings_join(arena, &target->python->path, ", "));
    for (size_t i = 0; i < fault->elsewhere.count && i < MOST_PLACES && !context->facts->log_context; i++)
        evidence_add(arena, &finding->evidence, EVIDENCE_FOUND, "%s %s", fault->name, fault->elsewhere.items[i]);
    if (!fault->other_build && !strchr(fault->name, '.'))
        cite_path_file(context, finding);
    if (target->other_pip)
        evidence_add(arena, &finding->evidence, EVIDENCE_NOTE, "the pip on PATH belongs to another interpreter: %s",
                     target->other_pip);
    advise_for_fault(context, finding, fault);
}

void rule_imports(const struct rule_context *context)
{
    rule_import_errors(context);
    string_list packages = {0}; /* one that was built for another Python has many such modules */
    EACH (fault, &context->target->imports.faults) {
        const char *package = str_until(context->arena, fault->name, ".");
        if (!strings_have(&packages, package) && !strings_have(context->blamed, fault->name))
            (fault->lacking_in ? explain_lacking_name : explain_fault)(context, fault);
        list_add(context->arena, &packages, package);
    }
}
