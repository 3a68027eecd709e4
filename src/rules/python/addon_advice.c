/* An add-on for another PyTorch, in a log. That often shows neither's version, nor where the add-on came from. */
#include "facts/addons.h"
#include "packages/index.h"
#include "packages/releases.h"
#include "rules/plans.h"
#include "rules/python/packages.h"

/* "PyTorch 2.4.1 and CUDA 12.4" */
static const char *words_for_torch(struct arena *arena, const struct packages *packages)
{
    return str_format(arena, "%s%s%s%s", packages->torch->version ? "PyTorch " : "the installed PyTorch",
                      packages->torch->version ? packages->torch->version : "",
                      packages->torch_cuda ? " and CUDA " : "", packages->torch_cuda ? packages->torch_cuda : "");
}

static bool has_release_for_torch(const struct rule_context *context, const char *name)
{
    const struct packages *packages = context->target->packages;
    const struct torch_build torch = {.version = packages->torch->version,
                                      .cuda = packages->torch_cuda,
                                      .python = context->target->python->version,
                                      .on_windows = facts_on_windows(context->facts)};
    struct addon_choice choice = addon_for_torch(context->arena, name, &torch, true);
    return choice.answer == ADDON_EXACT || choice.answer == ADDON_BEYOND_TABLE;
}

void advise_addon_in_log(const struct rule_context *context, struct finding *finding, const struct distribution *addon)
{
    struct arena *arena = context->arena;
    const struct packages *packages = context->target->packages;
    const char *name = addon->package.name;
    const struct row *row = addon_row(arena, name);
    const char *torch = words_for_torch(arena, packages);
    bool is_listed = row && packages->torch->version && has_release_for_torch(context, name);
    if (is_listed) {
        advise_for_torch(context, finding, addon);
        return;
    }
    if (str_eq(row_get(row, "way"), "rebuild") && platform_may_be_linux(facts_platform(context->facts))) {
        package_plan plan = plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_REBUILD, name);
        fix_add_plan(context, finding, str_format(arena, "rebuild it against %s, which needs that CUDA's nvcc", torch),
                     &plan);
    }
    if (row_get(row, "advice"))
        fix_add_advice(context, finding, "%s%s%s", row_get(row, "advice"),
                       packages->torch->version ? "; yours is " : "", packages->torch->version ? torch : "");
    else if (!row)
        fix_add_advice(context, finding,
                       "rebuild %s against %s: delete its build folder, or its folder in ~/.cache/torch_extensions, "
                       "and reinstall it with --no-build-isolation --no-cache-dir",
                       name, torch);
    else if (!packages->torch->version && index_of_version(arena, name, "0+cpu"))
        fix_add_advice(
            context, finding,
            "reinstall torch and %s together, in one command and from one index, so that their releases match", name);
    fix_add_advice(context, finding, "install a wheel of %s that is built for %s", name, torch);
}
