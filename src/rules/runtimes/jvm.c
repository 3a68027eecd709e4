/* Which JVM is meant, and a JAVA_HOME that leads to none. */
#include "base/path.h"
#include "rules/loader/causes.h"
#include "rules/loader/windows/dlls.h"
#include "rules/plans.h"
#include "rules/proof.h"
#include "rules/wording.h"

enum { MOST_LISTED = 6 };

static const char *jvm_library(const struct rule_context *context)
{
    return facts_os(context->facts)->jvm_library;
}

static void cite_jvms(const struct rule_context *context, struct finding *finding)
{
    const struct jvms *jvms = context->target->jvms;
    if (jvms->java_home && !jvms->home_has_jvm)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "JAVA_HOME=%s, below which there is no %s",
                     jvms->java_home, jvm_library(context));
    for (size_t i = 0; i < jvms->installed.count && i < MOST_LISTED; i++)
        evidence_add_file(context, finding, jvms->installed.items[i]->library, EVIDENCE_FOUND, "%s (%s)",
                          jvms->installed.items[i]->library, jvms->installed.items[i]->machine);
    if (!jvms->installed.count)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_FOUND, "no JVM in the usual places");
}

static void offer_jvm(const struct rule_context *context, struct finding *finding)
{
    const struct jvms *jvms = context->target->jvms;
    const char *variable = facts_os(context->facts)->library_variable;
    EACH (jvm, &jvms->installed) {
        action_list actions = {0};
        if (jvms->by_jpype)
            action_add(context->arena, &actions, ACTION_SET, "JAVA_HOME", jvm->home);
        else
            action_add(context->arena, &actions, ACTION_PREPEND, variable, path_folder(context->arena, jvm->library));
        struct simulation simulation =
            str_eq(jvm->machine, context->load->machine) ? proof_try(context, &actions) : (struct simulation){0};
        if (simulation.load && load_find(simulation.load, jvms->by_jpype ? jvm->library : jvm_library(context)) &&
            proof_holds(context, &(struct goal){.need = NEED_START}, simulation)) {
            fix_add(context, finding,
                    jvms->by_jpype
                        ? "set JAVA_HOME, in this shell"
                        : str_format(context->arena,
                                     "put its folder on %s, in this shell; the loader does not read JAVA_HOME",
                                     variable),
                    actions, false);
            if (jvms->by_jpype && context->load->is_windows)
                fix_add_command(context, finding, "set it for every shell that you open from now on",
                                command_of(context->arena, "setx JAVA_HOME", jvm->home), false);
            return;
        }
    }
    struct install_site site = install_site_of(context);
    package_plan plan = {0};
    struct package_step *step = plan_add(context->arena, &plan, ECOSYSTEM_SYSTEM, PACKAGE_INSTALL);
    step->only_adds = true;
    step_add_software(context->arena, &site, step, "java");
    fix_add_plan(
        context, finding,
        str_format(context->arena, "install a Java runtime for %s%s, then run whyload again",
                   context->load->is_windows ? words_for_process_machine(context->load) : context->load->machine,
                   context->load->is_windows ? "" : " (conda-forge's openjdk needs no root)"),
        &plan);
}

/* JPype's own choice on Windows: the file of JAVA_HOME or of the registry. */
static struct finding *explain_choice(const struct rule_context *context, const struct request *request,
                                      const struct attempt *foreign)
{
    const struct jvms *jvms = context->target->jvms;
    struct finding *finding =
        foreign ? finding_add_failure(context, FINDING_WRONG_ARCHITECTURE, request, "%s %s, but Python for %s",
                                      jvms->chosen, foreign->detail, words_for_process_machine(context->load))
                : finding_add_failure(context, FINDING_JVM_NOT_FOUND, request,
                                      "the registry names %s, which does not exist", jvms->chosen);
    list_add(context->arena, &finding->libraries, jvm_library(context));
    if (jvms->home_has_jvm)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "JAVA_HOME=%s", jvms->java_home);
    return finding;
}

/* A drive alone has no registry, and that may name a JVM that suits. */
static void doubt_registry(const struct rule_context *context, struct finding *finding)
{
    if (!context->load->is_windows || !context->facts->system.is_image || !context->target->jvms->by_jpype)
        return;
    EACH (jvm, &context->target->jvms->installed) {
        if (str_eq(jvm->machine, context->load->machine)) {
            finding->severity = SEVERITY_WARNING;
            finding_set_loss(finding, "unless the registry names one, JPype will not start a JVM");
            unknown_add(context, "whether the registry names a JVM: only whyload.exe on that machine can read it",
                        command_of(context->arena, "whyload check -m", context->target->label), true);
            return;
        }
    }
}

void explain_jvm(const struct rule_context *context, const request_list *requests)
{
    const struct attempt *foreign = request_attempt(requests->items[0], OUTCOME_OTHER_MACHINE);
    const char *cause = foreign
                            ? str_format(context->arena, "for another architecture than this program, which is for %s",
                                         context->load->machine)
                            : "not on the loader's path";
    struct finding *finding =
        context->load->is_windows && str_eq(requests->items[0]->name, context->target->jvms->chosen)
            ? explain_choice(context, requests->items[0], foreign)
            : start_not_found(context, foreign ? FINDING_WRONG_ARCHITECTURE : FINDING_JVM_NOT_FOUND, requests, cause);
    if (context->target->jvms->by_jpype)
        finding->loss = "JPype will not start a JVM";
    if (context->facts->log_context) /* it does not tell which JVMs there are */
        return;
    cite_jvms(context, finding);
    offer_jvm(context, finding);
    doubt_registry(context, finding);
}

void rule_jpype(const struct rule_context *context)
{
    const struct jvms *jvms = context->target->jvms;
    if (!jvms || !jvms->by_jpype ||
        (jvms->chosen && (!jvms->java_home || jvms->home_has_jvm || !load_find(context->load, jvms->chosen))))
        return;
    struct finding *finding = jvms->chosen
                                  ? finding_add(context, FINDING_JVM_NOT_FOUND, SEVERITY_WARNING,
                                                "JAVA_HOME leads to no JVM, so JPype silently takes %s", jvms->chosen)
                                  : finding_add(context, FINDING_JVM_NOT_FOUND, SEVERITY_ERROR,
                                                "its search finds no %s", jvm_library(context));
    if (!jvms->chosen)
        finding->loss = "JPype will not start a JVM";
    if (!jvms->chosen && context->load->is_windows)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SEARCHED,
                     "JAVA_HOME%s, and the registry's keys for a JRE in HKLM\\SOFTWARE\\JavaSoft; never PATH",
                     jvms->java_home ? "" : " (not set)");
    else if (!jvms->chosen)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SEARCHED,
                     "JAVA_HOME%s, the home of /usr/bin/java, and the first Java folder in /usr/lib/jvm, /usr/java or "
                     "/opt/sun; never PATH",
                     jvms->java_home ? "" : " (not set)");
    cite_jvms(context, finding);
    offer_jvm(context, finding);
    doubt_registry(context, finding);
}

void rule_windows_pair(const struct rule_context *context)
{
    const struct windows_pair *pair = context->target->windows;
    if (str_eq(pair->host_machine, pair->library_machine)) {
        struct summary *summary = NEW(context->arena, struct summary,
                                      .title = str_format(context->arena, "%s and %s are both for %s",
                                                          context->target->title, pair->host, pair->host_machine));
        evidence_add(context->arena, &summary->evidence, EVIDENCE_NOTE,
                     "of Windows files, only the architecture is checked");
        list_add(context->arena, &context->diagnosis->summaries, summary);
        return;
    }
    struct finding *finding = finding_add(context, FINDING_WRONG_ARCHITECTURE, SEVERITY_ERROR,
                                          "%s will not load: it is for %s, but %s is for %s", context->target->title,
                                          pair->library_machine, pair->host, pair->host_machine);
    list_add(context->arena, &finding->libraries, context->target->label);
    bool is_jvm = str_eq(path_name(context->target->label), "jvm.dll");
    fix_add_advice(context, finding,
                   is_jvm ? "install a Java for %s, and point JAVA_HOME at it; one in Program Files (x86) is 32-bit"
                          : "use a build of it for %s",
                   pair->host_machine);
    fix_add_advice(context, finding, "use a build of %s for %s", path_name(pair->host), pair->library_machine);
}
