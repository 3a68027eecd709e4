/* What goes wrong only with Python on Windows. */
#include "base/letter_case.h"
#include "base/path.h"
#include "base/table.h"
#include "facts/embed.h"
#include "rules/python/import_errors.h"
#include "rules/python/packages.h"

EMBED(data_wheels_lacking, "wheels-lacking.tsv");

static bool names_library(const struct finding *finding, const char *name)
{
    EACH (library, &finding->libraries)
        if (case_eq(library, name))
            return true;
    return false;
}

/* If one has been added since there were that many. */
static void put_new_fix_first(struct finding *finding, size_t before)
{
    if (finding->fixes.count == before)
        return;
    const struct fix *last = list_last(&finding->fixes);
    for (size_t i = finding->fixes.count - 1; i > 0; i--)
        finding->fixes.items[i] = finding->fixes.items[i - 1];
    finding->fixes.items[0] = last;
}

static void advise_mended_release(const struct rule_context *context, struct finding *finding)
{
    struct arena *arena = context->arena;
    table rows = table_parse(arena, data_wheels_lacking);
    EACH (distribution, &context->target->packages->distributions) {
        const struct package *package = &distribution->package;
        EACH (row, &rows) {
            const char *build = str_after(package->version, row_get(row, "version"));
            if (!str_eq(package->name, row_get(row, "package")) || !build || (*build && *build != '+') ||
                !names_library(finding, row_get(row, "library")))
                continue;
            size_t before = finding->fixes.count;
            advise_requirement(context, finding, distribution,
                               str_format(arena, "install %s %s: the wheel of %s was published without that DLL",
                                          package->name, row_get(row, "mended"), row_get(row, "version")),
                               str_format(arena, "%s==%s%s", package->name, row_get(row, "mended"), build));
            put_new_fix_first(finding, before);
        }
    }
}

static void advise_own_machine(const struct rule_context *context, struct finding *finding)
{
    package_plan plan = {0};
    EACH (distribution, &context->target->packages->distributions)
        if (distribution->is_for_other_machine)
            plan_restoring(context, &plan, distribution);
    size_t before = finding->fixes.count;
    if (plan.count)
        fix_add_plan(context, finding, "install the same releases again, in the wheels for this Python", &plan);
    put_new_fix_first(finding, before);
}

void advise_windows_wheels(const struct rule_context *context, struct finding *finding)
{
    if (!context->target->packages || !context->load->is_windows)
        return;
    if (kind_traits(finding->kind)->is_not_found)
        advise_mended_release(context, finding);
    else if (finding->kind == FINDING_WRONG_ARCHITECTURE)
        advise_own_machine(context, finding);
}

/* The launcher then prints "No Python at". */
void explain_lost_base(const struct rule_context *context)
{
    struct arena *arena = context->arena;
    const struct python *python = context->target->python;
    struct finding *finding =
        finding_add(context, FINDING_LINK_BROKEN, SEVERITY_ERROR, "the environment's Python is gone");
    const char *config = path_join(arena, python->prefix, "pyvenv.cfg");
    evidence_add_file(context, finding, config, EVIDENCE_NEEDS, "%s, which %s names, and which does not exist",
                      python->base_program, config);
    fix_add_advice(context, finding,
                   "install that Python again; or if the same release is in another folder now, put that after "
                   "`home =` in %s",
                   config);
    fix_add_advice(context, finding, "recreate %s, and install its packages again", python->prefix);
}

void cite_path_file(const struct rule_context *context, struct finding *finding)
{
    const struct python *python = context->target->python;
    if (!python->path_file)
        return;
    evidence_add_file(context, finding, python->path_file, EVIDENCE_NOTE,
                      "%s sets that path, so PYTHONPATH and the script's own folder do not count", python->path_file);
    if (python->lacks_site)
        fix_add_advice(context, finding, "add the line `import site` to %s, so that it finds what pip installs",
                       python->path_file);
}
