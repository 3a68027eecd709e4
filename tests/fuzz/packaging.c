/* What describes a Python package: METADATA, RECORD, requirements, markers and versions. */
#include "formats/python/metadata.h"
#include "formats/python/pep440.h"
#include "formats/python/pep508.h"
#include "formats/python/record.h"
#include "harness.h"
#include "packages/operand.h"

static void try_as_operand(struct arena *arena, const char *text)
{
    package_plan plan = {0};
    struct package_step *step = plan_add(arena, &plan, ECOSYSTEM_PYPI, PACKAGE_INSTALL);
    step_add_requirement(arena, step, text);
    const char *word = wanted_as_requirement(arena, step->packages.items[0]);
    require(!step_has_plain_operands(arena, step) || (!strchr("-.", *word) && !strpbrk(word, "/\\:@; \n")),
            "an installer gets no option, URL or path");
}

static void try_requirement(struct arena *arena, const char *text, const char *version)
{
    try_as_operand(arena, text);
    const struct requirement *requirement = pep508_parse(arena, text);
    if (!requirement)
        return;
    use_text(requirement->name);
    require(!pep440_parse(arena, version) || pep440_fit(arena, version, requirement->specifiers) != PEP440_INVALID,
            "a requirement's specifiers can judge any version");
    struct map variables = {0};
    map_put(arena, &variables, "python_version", "3.11");
    map_put(arena, &variables, "extra", "");
    if (requirement->marker)
        pep508_evaluate(arena, requirement->marker, &variables);
}

static void try_versions(struct arena *arena, const char *first, const char *second)
{
    const struct pep440 *a = pep440_parse(arena, first);
    const struct pep440 *b = pep440_parse(arena, second);
    require(!a || pep440_compare(a, a) == 0, "a version equals itself");
    require(!a || !b || (pep440_compare(a, b) < 0) == (pep440_compare(b, a) > 0), "the order is the same both ways");
}

void fuzz(struct arena *arena, struct bytes input)
{
    struct metadata metadata = metadata_read(arena, input);
    try_versions(arena, metadata.name, metadata.version);
    EACH (requirement, &metadata.requirements)
        try_requirement(arena, requirement, metadata.version ? metadata.version : "1");
    struct record record = record_read(arena, input);
    EACH (row, &record.rows) {
        require(*row->path, "a row has a path");
        use_text(row->path);
        use_text(row->hash);
    }
    string_list tops = record_tops(arena, input);
    use_texts(&tops);
    conda_record_lists(arena, input, "lib/a.py");
    conda_record_parse(arena, input);
}
