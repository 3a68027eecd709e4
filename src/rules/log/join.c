/* A log's findings and a machine's, as one diagnosis. */
#include "base/path.h"
#include "rules/rules.h"

static bool share_library(const struct finding *a, const struct finding *b)
{
    EACH (one, &a->libraries)
        EACH (other, &b->libraries)
            if (str_eq(path_name(one), path_name(other)))
                return true;
    return false;
}

static bool is_same_fault(const struct finding *live, const struct finding *from_log)
{
    if ((live->severity == SEVERITY_NOTE) != (from_log->severity == SEVERITY_NOTE))
        return false;
    if (from_log->severity != SEVERITY_NOTE && from_log->libraries.count && live->libraries.count)
        return share_library(live, from_log) ||
               (from_log->gpu_only && !finding_in_family(from_log, FAMILY_LIBRARY) &&
                !finding_in_family(from_log, FAMILY_LINK) && live->kind == from_log->kind);
    return live->kind == from_log->kind || kinds_have(&from_log->candidates, live->kind);
}

/* Windows does not say which DLL is at fault. The machine does, if it finds one that stops a target of the log's. */
static bool settles(const struct facts *facts, const struct finding *live, const struct finding *from_log)
{
    bool is_open = finding_in_family(from_log, FAMILY_LIBRARY) && from_log->candidates.count &&
                   !from_log->libraries.count && !from_log->gpu_only;
    bool stops_load = live->severity == SEVERITY_ERROR && !live->gpu_only &&
                      (live->libraries.count || live->kind == FINDING_PACKAGE_DAMAGED);
    EACH (target, &facts->targets)
        if (is_open && stops_load && target->is_named && strings_have(&live->targets, target->label))
            return true;
    return false;
}

/* The log shows what happened, and the machine only what may happen. So the worse of the two is kept. */
static void add_quotes(struct arena *arena, struct finding *live, const struct finding *from_log)
{
    evidence_list all = {0};
    EACH (line, &from_log->evidence)
        if (line->quote)
            list_add(arena, &all, line);
    EACH (line, &live->evidence)
        list_add(arena, &all, line);
    live->evidence = all;
    if (from_log->basis == BASIS_PREDICTED)
        return;
    live->basis = BASIS_OBSERVED;
    if (from_log->severity < live->severity) {
        live->severity = from_log->severity;
        finding_copy_loss(live, from_log);
    }
}

/* What the machine loads today is not missing, whatever the log's own guess was. */
static void cite_machine(struct arena *arena, const struct facts *facts, struct finding *from_log)
{
    bool is_guess = from_log->kind == FINDING_LIBRARY_MISSING || from_log->kind == FINDING_LIBRARY_WRONG_VERSION;
    EACH (target, &facts->targets) {
        const struct object *object =
            from_log->libraries.count ? load_find(target->load, from_log->libraries.items[0]) : NULL;
        if (!object || !(is_guess || from_log->kind == FINDING_LIBRARY_OFF_PATH ||
                         finding_in_family(from_log, FAMILY_ENVIRONMENT)))
            continue;
        evidence_add(arena, &from_log->evidence, EVIDENCE_HERE, "%s loads now, from %s", object->name,
                     object->tidy_path)
            ->file = object->path;
        if (finding_in_family(from_log, FAMILY_ENVIRONMENT))
            return;
        *from_log = (struct finding){
            .kind = FINDING_ENV_DROPPED,
            .severity = from_log->severity,
            .loss = from_log->loss,
            .cause = "what it missed loads here, so that run had another environment, or it has been fixed since",
            .targets = from_log->targets,
            .libraries = from_log->libraries,
            .loss_kind = from_log->loss_kind,
            .evidence = from_log->evidence,
            .gpu_only = from_log->gpu_only,
            .basis = BASIS_INFERRED};
        list_add(
            arena, &from_log->fixes,
            NEW(arena, struct fix,
                .summary =
                    "run it again; if it still fails, give its launcher this shell's variables, which `whyload env` "
                    "prints"));
        return;
    }
}

static void add_once(struct arena *arena, finding_list *findings, struct finding *finding)
{
    EACH (other, findings)
        if (other == finding)
            return;
    list_add(arena, findings, finding);
}

void rules_join(struct arena *arena, const struct facts *facts, struct diagnosis *live,
                const struct diagnosis *from_log)
{
    finding_list rest = live->findings;
    finding_list all = {0};
    bool is_open = false;
    EACH (finding, &from_log->findings) {
        struct finding *twin = NULL;
        EACH (own, &rest)
            twin = !twin && (is_same_fault(own, finding) || settles(facts, own, finding)) ? own : twin;
        if (twin)
            add_quotes(arena, twin, finding);
        else
            cite_machine(arena, facts, finding);
        bool is_new = !twin && finding->basis != BASIS_PREDICTED; /* the machine predicts better */
        is_open |= is_new && finding->candidates.count;
        if (twin || is_new)
            add_once(arena, &all, twin ? twin : finding);
    }
    EACH (finding, &rest)
        add_once(arena, &all, finding);
    EACH (unknown, &from_log->unknowns)
        if (is_open && !unknown->decides)
            list_add(arena, &live->unknowns, unknown);
    live->findings = all;
    rules_conclude(live);
    /* A machine that looks healthy does not explain an error that the log shows. */
    bool is_unexplained = live->verdict != VERDICT_BROKEN && from_log->verdict == VERDICT_UNKNOWN;
    EACH (unknown, &from_log->unknowns)
        if (is_unexplained && unknown->decides)
            list_add(arena, &live->unknowns, unknown);
    rules_conclude(live);
    if (live->verdict == VERDICT_BROKEN || is_unexplained)
        live->summaries.count = 0;
}
