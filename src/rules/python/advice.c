/* The commands that repair a package. */
#include "base/path.h"
#include "base/version.h"
#include "formats/python/pep440.h"
#include "packages/releases.h"
#include "rules/install.h"
#include "rules/python/packages.h"

#include <stdlib.h>

/* The folder is to be removed, so a record or a snapshot must not be able to name any other. */
static bool is_folder_of(struct arena *arena, const char *folder, const struct package *package)
{
    return package->version && package->conda_build &&
           str_eq(path_name(folder),
                  str_format(arena, "%s-%s-%s", package->name, package->version, package->conda_build));
}

bool plan_restoring(const struct rule_context *context, package_plan *plan, const struct distribution *distribution)
{
    if (!distribution->conda && distribution->source != SOURCE_INDEX)
        return false;
    bool by_conda = distribution->conda && context->target->python->conda;
    plan_add_reinstall(context->arena, plan, by_conda ? distribution->conda : &distribution->package);
    struct package_step *step = list_last(plan);
    step->cache_is_bad = distribution->cut_count > 0;
    if (by_conda && distribution->cut_copy && is_folder_of(context->arena, distribution->cut_copy, distribution->conda))
        step->cut_copy = distribution->cut_copy;
    return true;
}

void advise_restoring(const struct rule_context *context, struct finding *finding,
                      const struct distribution *distribution)
{
    package_plan plan = {0};
    if (plan_restoring(context, &plan, distribution))
        fix_add_plan(context, finding, "install the same release again", &plan);
    else
        fix_add_advice(context, finding,
                       "install it again from the file, folder or address that it came from, with "
                       "--force-reinstall --no-deps; its direct_url.json names that");
}

/* An installer would otherwise be free to replace it, and a build for the GPU with it. */
static void hold_if_used(const struct rule_context *context, struct package_step *step, const char *name)
{
    if (step->ecosystem != ECOSYSTEM_PYPI || str_eq(step->packages.items[0]->name, name))
        return;
    EACH (package, &context->target->packages->used) {
        if (str_eq(package->name, name) && pep440_parse(context->arena, package->version)) {
            step_hold(context->arena, step, name, package->version);
            return;
        }
    }
}

static package_plan plan_requirement(const struct rule_context *context, const struct distribution *distribution,
                                     const char *requirement)
{
    bool by_conda = distribution->conda && context->target->python->conda;
    package_plan plan = {0};
    struct package_step *step =
        plan_add(context->arena, &plan, by_conda ? ECOSYSTEM_CONDA : ECOSYSTEM_PYPI, PACKAGE_INSTALL);
    step_add_requirement(context->arena, step, requirement);
    if (by_conda && str_eq(step->packages.items[0]->name, distribution->package.name))
        step->packages.items[0]->name = distribution->conda->name;
    /* NVIDIA's wheels pin each other loosely, so their dependencies could leave torch's pins. */
    step->no_deps = !by_conda && str_starts(requirement, "nvidia-");
    hold_if_used(context, step, "torch");
    return plan;
}

void advise_requirement(const struct rule_context *context, struct finding *finding,
                        const struct distribution *distribution, const char *summary, const char *requirement)
{
    package_plan plan = plan_requirement(context, distribution, requirement);
    fix_add_plan(context, finding, summary, &plan);
}

void advise_for_jax(const struct rule_context *context, struct finding *finding, const struct distribution *jax,
                    const char *range)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    package_plan plan = plan_requirement(context, jax, str_format(arena, "jaxlib%s", range));
    const package_list installed = framework && !jax->conda ? framework->installed : (package_list){0};
    EACH (package, &installed)
        if (str_starts(package->name, "jax-cuda")) /* the plugins share jaxlib's version */
            step_add(arena, plan.items[0], package->name, range);
    fix_add_plan(context, finding, "install the jaxlib that goes with it", &plan);
}

/* The next major release would also change what the user's code relies on. */
static const char *range_for_numpy_2(struct arena *arena, const struct package *package, const char *first)
{
    bool keeps_major = version_same_major(package->version, first) && !version_within(first, "0");
    return keeps_major ? str_format(arena, "%s>=%s,<%ld", package->name, first, strtol(first, NULL, 10) + 1)
                       : str_format(arena, "%s>=%s", package->name, first);
}

void advise_for_numpy(const struct rule_context *context, struct finding *finding,
                      const struct distribution *distribution, const char *numpy)
{
    struct arena *arena = context->arena;
    const struct package *package = &distribution->package;
    const char *first = first_release_for_numpy_2(arena, package->name);
    bool is_listed = first && version_compare(package->version, first) < 0;
    bool has_numpy_1 = !version_at_least(context->target->python->version, "3.13");
    bool is_torch = str_eq(package->name, "torch"); /* other packages are built for that release */
    if (!is_torch || !has_numpy_1) {
        package_plan plan = plan_requirement(context, distribution,
                                             is_listed ? range_for_numpy_2(arena, package, first)
                                                       : str_format(arena, "%s>%s", package->name, package->version));
        if (pep440_parse(arena, numpy) && str_words(arena, numpy, ".").count > 2 && !distribution->conda)
            step_hold(arena, plan.items[0], "numpy", numpy);
        fix_add_plan(context, finding,
                     is_listed ? "install a release that is built for NumPy 2"
                               : "try a later release, which may be built for NumPy 2",
                     &plan);
    }
    if (has_numpy_1)
        advise_requirement(context, finding, distribution, "go back to NumPy 1", "numpy<2");
}

static struct addon_choice choice_for(const struct rule_context *context, const char *name)
{
    const struct packages *packages = context->target->packages;
    const struct torch_build torch = {.version = packages->torch ? packages->torch->version : NULL,
                                      .cuda = packages->torch_cuda,
                                      .python = context->target->python->version,
                                      .on_windows = facts_on_windows(context->facts)};
    return addon_for_torch(context->arena, name, &torch, true);
}

static bool advise_choice(const struct rule_context *context, struct finding *finding,
                          const struct addon_choice *choice)
{
    if (choice->answer != ADDON_EXACT && choice->answer != ADDON_BEYOND_TABLE)
        return false;
    fix_add_plan(context, finding,
                 choice->answer == ADDON_EXACT
                     ? "install the release that is built for this PyTorch, which stays as it is"
                     : "let the installer choose a release for this PyTorch, which is newer than whyload's tables",
                 &choice->plan);
    return true;
}

bool advise_listed_release(const struct rule_context *context, struct finding *finding,
                           const struct distribution *addon)
{
    struct addon_choice choice = choice_for(context, addon->package.name);
    bool is_there = str_eq(choice.version, str_until(context->arena, addon->package.version, "+"));
    return !addon->conda && !is_there && advise_choice(context, finding, &choice);
}

bool advise_gpu_torch(const struct rule_context *context, struct finding *finding, const char *version,
                      const char *cuda)
{
    package_plan plan = plan_gpu_torch(context->arena, version, cuda);
    if (plan.count)
        fix_add_plan(context, finding, "put back the PyTorch for the GPU, which a build for the CPU has replaced",
                     &plan);
    return plan.count;
}

/* An add-on from the index for a CUDA came with that torch. One from PyPI shows nothing: all there are for CUDA. */
static void advise_undoing_cpu_torch(const struct rule_context *context, struct finding *finding,
                                     const struct package *addon)
{
    const struct packages *packages = context->target->packages;
    const char *torch = packages->torch->version;
    bool is_for_cpu = !packages->torch_cuda && (!str_has(torch, "+") || str_has(torch, "+cpu"));
    if (is_for_cpu && (context_expects_gpu(context) || context->facts->log_context))
        advise_gpu_torch(context, finding, torch_for_addon(context->arena, addon->name, addon->version),
                         cuda_of_version(context->arena, addon->version));
}

static void advise_own_build(const struct rule_context *context, struct finding *finding,
                             const struct distribution *addon)
{
    struct arena *arena = context->arena;
    const struct packages *packages = context->target->packages;
    const char *name = addon->package.name;
    const char *torch = packages->torch->version;
    const struct pin *pin = distribution_pin(addon, "torch");
    struct addon_choice choice = choice_for(context, name);
    bool breaks_pin = pin && pep440_fit(arena, pin->installed, pin->specifiers) != PEP440_FITS;
    if (choice.answer == ADDON_FROM_SOURCE) {
        if (addon->source == SOURCE_INDEX && !str_has(addon->package.version, "+") && !breaks_pin)
            choice.plan.items[0]->packages.items[0]->constraint = str_format(arena, "==%s", addon->package.version);
        fix_add_plan(context, finding,
                     str_format(arena, "build it again for this PyTorch, which takes %s and time",
                                str_has(torch, "+rocm")  ? "hipcc"
                                : str_has(torch, "+xpu") ? "icpx"
                                                         : "nvcc"),
                     &choice.plan);
    } else if (choice.answer == ADDON_UNLISTED && breaks_pin && addon->source == SOURCE_INDEX) {
        package_plan plan = plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_UPGRADE, name);
        step_hold(arena, plan.items[0], "torch", torch);
        fix_add_plan(context, finding, "let the installer choose a release for this PyTorch, which stays as it is",
                     &plan);
    }
    if (choice.tag)
        fix_add_advice(context, finding, "install its makers' wheel that has %s in its name", choice.tag);
    else if (choice.answer != ADDON_FROM_SOURCE)
        fix_add_advice(
            context, finding, "install a wheel of %s for PyTorch %s%s%s, or build it here with --no-build-isolation",
            name, torch, packages->torch_cuda ? " and CUDA " : "", packages->torch_cuda ? packages->torch_cuda : "");
}

void advise_for_torch(const struct rule_context *context, struct finding *finding, const struct distribution *addon)
{
    const char *torch = context->target->packages->torch->version;
    const char *series = version_prefix(context->arena, torch, 2);
    if (addon->conda) {
        fix_add_install(context, finding, "install the two from one channel", ECOSYSTEM_CONDA,
                        str_format(context->arena, "%s pytorch==%s.*", addon->conda->name, series ? series : torch));
        return;
    }
    advise_undoing_cpu_torch(context, finding, &addon->package);
    struct addon_choice choice = choice_for(context, addon->package.name);
    if (!advise_choice(context, finding, &choice))
        advise_own_build(context, finding, addon);
}
