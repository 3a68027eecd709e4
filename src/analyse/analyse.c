#include "analyse/analyse.h"

#include "analyse/inquirer.h"
#include "collect/environment.h"
#include "collect/system.h"
#include "rules/rules.h"

static bool uses_gpu(const struct target *target)
{
    EACH (request, &target->load->requests)
        if (request->need == NEED_GPU)
            return true;
    return target->framework != NULL;
}

static void add_target(struct collector *collector, const struct question *question, struct facts *facts,
                       struct subject *subject)
{
    subject_collect(collector, subject);
    subject->facts.inquiry = inquirer_new(collector, subject, &question->search);
    facts->gpu.matters |= !question->loader_only && uses_gpu(&subject->facts);
    list_add(collector->arena, &facts->targets, &subject->facts);
}

/* Returns whether they all exist. */
static bool add_named_targets(struct collector *collector, const struct question *question, struct facts *facts)
{
    EACH (named, &question->targets) {
        struct subject *subject = named->is_module ? subject_from_module(collector, named->name, question->python)
                                                   : subject_from_name(collector, named->name, question->host_program);
        if (!subject)
            return false;
        add_target(collector, question, facts, subject);
    }
    return true;
}

static bool add_machine(struct collector *collector, const struct question *question, struct facts *facts)
{
    facts->gpu.matters = true;
    struct subject *framework = subject_from_module(collector, "tensorflow", question->python);
    if (!framework && question->python)
        return false;
    if (framework && !framework->facts.module_missing) {
        framework->facts.is_named = false;
        add_target(collector, question, facts, framework);
    }
    facts->found_no_framework = !facts->targets.count;
    bool has_gpu_framework = framework && framework->tensorflow && framework->tensorflow->facts.gpu_build;
    if (!has_gpu_framework && (facts->gpu.demanded || system_gpu_sign(collector->host)))
        add_target(collector, question, facts, subject_from_name(collector, "libcuda.so.1", NULL));
    return true;
}

struct answer analyse(struct host *host, const struct question *question)
{
    struct arena *arena = host->arena;
    struct collector *collector = NEW(arena, struct collector, arena, catalog_new(arena), host, !question->loader_only);
    collector->options.skip_symbols = question->skip_symbols;
    if (question->driver)
        collector->options.assumed = str_words(arena, "libcuda.so.1 libnvidia-ml.so.1", " ");
    struct facts facts = {.arguments = question->arguments, .gpu.assumed_driver = question->driver};
    facts.gpu.demanded = question->driver || question->gpu || question->require_gpu;
    if (!(question->targets.count ? add_named_targets : add_machine)(collector, question, &facts))
        return (struct answer){.problem = collector->problem};
    facts.system = system_collect(host);
    if (facts.gpu.matters || host->root)
        facts.gpu.sign = system_gpu_sign(host);
    if (!question->loader_only)
        facts.environment = environment_collect(host);
    return (struct answer){.facts = facts, .diagnosis = rules_judge(arena, &facts)};
}
