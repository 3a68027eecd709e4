/* A log by itself. Nothing here may need the host: `make portable` links it without one. */
#include "explain/explain.h"

#include "rules/rules.h"

static struct analysis judge_log(struct arena *arena, const struct facts *known, struct stated_os os,
                                 const struct log *log)
{
    log_facts_list sections = log_facts_by_section(log, known, os);
    struct analysis analysis = {.facts = *sections.items[0], .diagnosis = rules_judge_log(arena, sections.items[0])};
    for (size_t i = 1; i < sections.count; i++) {
        struct diagnosis section = rules_judge_log(arena, sections.items[i]);
        rules_add_section(arena, &analysis.diagnosis, &section);
    }
    return analysis;
}

struct analysis explain_log(struct arena *arena, const struct analysis_request *request, const struct log *log)
{
    const struct facts known = {.arguments = request->arguments, .gpu = analyse_assumed_gpu(request)};
    struct analysis analysis = judge_log(arena, &known, request->os, log);
    analysis.facts.targets.count = 0; /* its objects are stand-ins, not files to be listed */
    return analysis;
}

void explain_join(struct arena *arena, struct analysis *analysis, const struct log *log)
{
    struct analysis from_log = judge_log(arena, &analysis->facts, (struct stated_os){0}, log);
    rules_join(arena, &analysis->facts, &analysis->diagnosis, &from_log.diagnosis);
}
