#include "rules/environment/launch.h"

#include "base/path.h"
#include "facts/faults.h"
#include "facts/launchers.h"
#include "facts/variables.h"

const char *words_for_setter(struct arena *arena, const struct setter *setter)
{
    return setter->line ? str_format(arena, "%s line %zu", setter->file, setter->line) : setter->file;
}

static const char *words_for_fate(struct arena *arena, const struct setter *setter)
{
    if (setter->unread_since)
        return str_format(arena, ", but that is not read: %s", setter->unread_since);
    if (setter->lacks_export)
        return ", but without `export`, so no program gets it";
    if (setter->is_too_early)
        return ", but it uses a variable that only a later line sets";
    if (setter->guard_line)
        return str_format(arena,
                          ", below the guard at line %zu of .bashrc, where a shell that is not interactive stops",
                          setter->guard_line);
    if (setter->is_for_terminals)
        return ", which only an interactive shell reads";
    return setter->is_unsure ? ", under a condition that was not tried" : "";
}

void cite_setter(const struct rule_context *context, struct finding *finding, const struct setter *setter)
{
    struct arena *arena = context->arena;
    if (!setter)
        return;
    EACH (cited, &finding->evidence)
        if (str_eq(cited->file, setter->file) && cited->line == setter->line)
            return;
    evidence_add_file(
        context, finding, setter->file, EVIDENCE_SET, "%s in %s%s%s", setter->variable, words_for_setter(arena, setter),
        setter->module ? str_format(arena, " (module %s)", setter->module) : "", words_for_fate(arena, setter));
    list_last(&finding->evidence)->line = setter->line;
}

/* The files that the finding cites, their folders, and the entries that it calls odd. */
static struct map folders_cited(struct arena *arena, const struct finding *finding)
{
    struct map folders = {0};
    EACH (line, &finding->evidence) {
        if (line->file) {
            map_add(arena, &folders, line->file);
            map_add(arena, &folders, path_folder(arena, line->file));
        }
        if (line->search_entry)
            map_add(arena, &folders, line->search_entry);
    }
    return folders;
}

static bool is_among(struct arena *arena, const struct map *folders, const char *entry)
{
    return map_get(folders, path_without_end_slashes(arena, entry)) != NULL;
}

static const char *value_of(const struct rule_context *context, const struct launch *launch, const char *name)
{
    EACH (assignment, &launch->values)
        if (str_eq(str_until(context->arena, assignment, "="), name))
            return strchr(assignment, '=') + 1;
    return NULL;
}

/* The lines that put a folder of the finding on the path, or meant to. */
static void trace_finding(const struct rule_context *context, const struct launch *launch, struct finding *finding)
{
    const char *const variables[] = {"LD_LIBRARY_PATH", "LD_PRELOAD",
                                     amd_reads_variable(finding->variable) ? finding->variable
                                                                           : "CUDA_VISIBLE_DEVICES"};
    struct arena *arena = context->arena;
    struct map cited = folders_cited(arena, finding);
    for (size_t i = 0; i < COUNT(variables); i++) {
        struct setter_index index = setter_index_new(arena, &launch->setters, variables[i]);
        const struct setter *last = NULL;
        const char *value = value_of(context, launch, variables[i]);
        string_list entries = str_split(arena, value, variable_is_list(variables[i]) ? ":" : "");
        EACH (entry, &entries) {
            if (variable_is_list(variables[i]) ? !is_among(arena, &cited, entry)
                                               : !str_eq(finding->variable, variables[i]))
                continue;
            const struct setter *setter = setter_index_find(arena, &index, entry);
            cite_setter(context, finding, setter == last ? NULL : setter);
            last = setter ? setter : last;
        }
    }
    EACH (setter, &launch->setters)
        EACH (entry, &setter->added)
            if (finding->kind == FINDING_LIBRARY_OFF_PATH && is_among(arena, &cited, entry) &&
                (str_eq(setter->variable, "LD_LIBRARY_PATH") || !variable_bears_on_loading(setter->variable)))
                cite_setter(context, finding, setter);
}

static struct finding *finding_on_name(const struct rule_context *context, const char *name)
{
    EACH (finding, &context->diagnosis->findings)
        if (finding->kind == FINDING_ENV_SUSPECT && str_eq(finding->variable, name))
            return finding;
    return NULL;
}

static bool is_cited(const struct rule_context *context, const struct setter *setter)
{
    EACH (finding, &context->diagnosis->findings)
        EACH (line, &finding->evidence)
            if (str_eq(line->file, setter->file) && line->line == setter->line)
                return true;
    return false;
}

static void check_slip(const struct rule_context *context, const struct launch *launch, const struct setter *setter)
{
    const char *name = setter->variable;
    const char *place = words_for_setter(context->arena, setter);
    bool is_misspelt = !variable_bears_on_loading(name);
    struct finding *finding = is_misspelt ? finding_on_name(context, name) : NULL;
    if (is_misspelt && !finding && setter->added.count && (!setter->unread_since || is_cited(context, setter))) {
        finding =
            finding_add(context, FINDING_ENV_SUSPECT, is_cited(context, setter) ? SEVERITY_WARNING : SEVERITY_NOTE,
                        "%s is set in %s, but the loader reads only LD_LIBRARY_PATH", name, place);
        finding->variable = name;
        fix_add_advice(context, finding, "correct the name there");
    } else if (str_eq(name, "LD_LIBRARY_PATH") && setter->lacks_export && !setter->unread_since &&
               !value_of(context, launch, name) && !is_cited(context, setter)) {
        finding =
            finding_add(context, FINDING_ENV_SUSPECT, SEVERITY_NOTE, "%s is set in %s, but not exported", name, place);
        fix_add_advice(context, finding, "put `export` at the start of that line");
    }
    if (finding)
        cite_setter(context, finding, setter);
}

static void put_first(const struct rule_context *context, struct finding *finding, size_t from)
{
    __typeof__(finding->fixes) fixes = {0};
    for (size_t i = 0; i < finding->fixes.count; i++)
        list_add(context->arena, &fixes, finding->fixes.items[(from + i) % finding->fixes.count]);
    finding->fixes = fixes;
}

static void offer_modules(const struct rule_context *context, const struct launch *launch, struct finding *finding)
{
    struct arena *arena = context->arena;
    string_list faults = faults_of_finding(arena, finding);
    size_t first = finding->fixes.count;
    EACH (offer, &launch->offers) {
        size_t left = faults_without(arena, &faults, &offer->cured).count;
        if (left == faults.count)
            continue;
        const char *which = faults.count == 1 ? "it"
                            : left            ? str_format(arena, "%zu of them", faults.count - left)
                                              : "them";
        fix_add_command(context, finding, str_format(arena, "load the module that supplies %s", which),
                        command_of(arena, "module load", offer->module), false);
        evidence_add_file(context, finding, offer->file, EVIDENCE_MODULE, "%s puts %s on the path", offer->module,
                          which);
    }
    put_first(context, finding, first);
}

static void note_required_variable(const struct rule_context *context, const struct launch *launch,
                                   const struct required_variable *required_variable)
{
    struct arena *arena = context->arena;
    string_list places = {0};
    EACH (name, &required_variable->lacking)
        list_add(arena, &places, launcher_named(name) ? launcher_named(name)->where : name);
    list_add(arena, &places, "in an IDE or notebook that was not started from this shell");
    const char *title = required_variable->target;
    EACH (target, &context->facts->targets)
        title = str_eq(target->label, required_variable->target) ? target->title : title;
    struct finding *note = finding_add(context, FINDING_ENV_DROPPED, SEVERITY_NOTE, "%s loads only thanks to %s", title,
                                       required_variable->variable);
    note->targets = str_split(arena, required_variable->target, "");
    evidence_add(arena, &note->evidence, EVIDENCE_USES, "%s", strings_phrase(arena, &required_variable->entries, 3));
    EACH (entry, &required_variable->entries)
        cite_setter(context, note, setter_of(arena, &launch->setters, required_variable->variable, entry));
    evidence_add(arena, &note->evidence, EVIDENCE_FAILS, "%s", strings_phrase(arena, &places, places.count));
    fix_add_advice(context, note,
                   "`whyload env` writes the variable for those, and `whyload fix --as cron` removes the need for it");
}

static void note_doubt(const struct rule_context *context, const struct launch *launch)
{
    const char *command = str_eq(launch->launcher, "sudo")   ? "sudo env"
                          : str_eq(launch->launcher, "cron") ? "crontab -l"
                                                             : "ssh localhost env";
    unknown_add(context, launch->unsure, str_words(context->arena, command, " "), launch->unsure_decides);
    if (launch->unsure_decides && context->diagnosis->verdict == VERDICT_OK)
        context->diagnosis->verdict = VERDICT_UNKNOWN;
}

static void warn_of_other_python(const struct rule_context *context, const struct launch *launch)
{
    const struct launcher *launcher = launcher_named(launch->launcher);
    struct finding *finding =
        finding_add(context, FINDING_ENV_DROPPED, SEVERITY_WARNING, "%s, Python is %s, and not your %s",
                    launcher ? launcher->where : "there", launch->other_python, launch->own_python);
    fix_add_advice(context, finding, "start %s by its full path; --python checks that one", launch->own_python);
}

static void order_by_severity(struct arena *arena, finding_list *findings)
{
    finding_list ordered = {0};
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
        EACH (finding, findings)
            if (finding->severity == severity)
                list_add(arena, &ordered, finding);
    *findings = ordered;
}

void rules_judge_launch(struct arena *arena, const struct facts *facts, struct diagnosis *diagnosis)
{
    const struct launch *launch = facts->environment ? facts->environment->launch : NULL;
    const struct rule_context *context = &(struct rule_context){.arena = arena, .facts = facts, .diagnosis = diagnosis};
    if (!launch)
        return;
    EACH (finding, &diagnosis->findings) {
        trace_finding(context, launch, finding);
        offer_modules(context, launch, finding);
    }
    if (launch->lost.count)
        rule_lost_variables(context, launch);
    EACH (setter, &launch->setters)
        check_slip(context, launch, setter);
    EACH (required_variable, &launch->required_variables)
        note_required_variable(context, launch, required_variable);
    if (launch->own_python && launch->other_python)
        warn_of_other_python(context, launch);
    if (launch->unsure)
        note_doubt(context, launch);
    order_by_severity(arena, &diagnosis->findings);
}
