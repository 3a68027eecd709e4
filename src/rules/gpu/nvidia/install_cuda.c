/* The pip and conda packages that bring a framework its CUDA. */
#include "base/version.h"
#include "facts/release_match.h"
#include "facts/soname.h"
#include "rules/install.h"

#include <stdlib.h>

const char *cuda_wheel_name(struct arena *arena, const struct row *row, const char *cuda)
{
    const char *pattern = row_get(row, "pip");
    const char *name = str_until(arena, pattern, "*%");
    if (!version_at_least(cuda, "11"))
        return NULL;
    if (str_ends(pattern, "*") && version_at_least(cuda, "13"))
        return name;
    return str_format(arena, "%s-cu%s", name, version_prefix(arena, cuda, 1));
}

static const char *conda_name(const struct row *row, const char *cuda)
{
    bool own_package = version_at_least(cuda, "12") || str_ends(row_get(row, "pip"), "%");
    return own_package ? row_get(row, "conda") : "cudatoolkit";
}

static const struct package *find_installed(const struct framework *framework, const char *name, bool from_conda)
{
    EACH (package, &framework->installed)
        if ((package->conda_build != NULL) == from_conda && str_eq(package->name, name))
            return package;
    return NULL;
}

/* Whether an installed package's version shows that it is of another major release than the soname's. */
static bool is_other_release(struct arena *arena, const struct framework *framework, const struct package *package)
{
    bool is_cudnn = str_has(package->name, "cudnn");
    if (is_cudnn && !framework_accepts_cudnn(framework, package->version))
        return true;
    const struct package *marker = package; /* a wheel has the CUDA release in its name, so that one is right */
    if (!is_cudnn && !str_eq(package->name, "cudatoolkit"))
        marker = package->conda_build ? find_installed(framework, "cuda-version", true) : NULL;
    const char *wanted = version_prefix(arena, is_cudnn ? framework->cudnn : framework->cuda, 1);
    return marker && wanted && !str_eq(version_prefix(arena, marker->version, 1), wanted);
}

static const char *requirement(struct arena *arena, const struct framework *framework, const char *name)
{
    if (str_has(name, "cudnn") && framework->cudnn)
        return str_format(arena, "%s>=%s,<%ld", name, framework->cudnn, strtol(framework->cudnn, NULL, 10) + 1);
    return str_eq(name, "cudatoolkit") ? str_format(arena, "%s==%s.*", name, framework->cuda) : name;
}

const char *pinned_wheel_of(const struct rule_context *context, const char *soname)
{
    struct arena *arena = context->arena;
    const struct packages *packages = context->target->packages;
    const struct row *row = packages ? soname_cuda_package(arena, soname) : NULL;
    if (!row)
        return NULL;
    const char *stem = str_until(arena, row_get(row, "pip"), "*%");
    string_list releases = soname_cuda_releases(arena, soname);
    EACH (distribution, &packages->distributions) {
        EACH (requirement, &distribution->lacked_wheels) {
            const char *rest = str_after(str_until(arena, requirement, "<>=!~"), stem);
            const char *major = !rest ? NULL : *rest ? str_after(rest, "-cu") : "13";
            bool has_soname = !releases.count;
            EACH (release, &releases)
                has_soname |= version_same_major(release, major);
            if (major && has_soname && !distribution->conda)
                return requirement;
        }
    }
    return NULL;
}

bool advise_pinned_wheels(const struct rule_context *context, struct finding *finding, const string_list *names)
{
    package_plan plan = {0};
    struct package_step *step = plan_add(context->arena, &plan, ECOSYSTEM_PYPI, PACKAGE_INSTALL);
    step->no_deps = true;
    EACH (name, names) {
        const char *requirement = pinned_wheel_of(context, name);
        if (!requirement)
            return false;
        step_add_requirement(context->arena, step, requirement);
    }
    fix_add_plan(context, finding, "install NVIDIA's wheel in the release that the package asks for", &plan);
    return true;
}

const char *installable_extra(const struct rule_context *context)
{
    const char *extra = context->target->framework->cuda_extra;
    package_plan plan = plan_of(context->arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL, extra);
    bool is_failing = extra_is_failing(context->arena, extra, context->target->python->version);
    return !is_failing && plan_has_commands(context, &plan) ? extra : NULL;
}

struct install_list {
    package_plan plan;
    const char *extra;
    string_list again; /* packages that are installed, but lack the file */
    string_list fresh;
    bool fresh_by_conda;
};

static void shop_for(const struct rule_context *context, const struct row *row, struct install_list *list)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    const char *names[] = {cuda_wheel_name(arena, row, framework->cuda), conda_name(row, framework->cuda)};
    for (size_t by_conda = COUNT(names); by_conda-- > 0;) {
        const struct package *package = find_installed(framework, names[by_conda], by_conda);
        if (package && !is_other_release(arena, framework, package)) {
            if (!strings_have(&list->again, package->name))
                plan_add_reinstall(arena, &list->plan, package);
            list_add(arena, &list->again, package->name);
            return;
        }
    }
    bool extra_has_it = !framework->extra_brings.count || strings_have(&framework->extra_brings, names[0]);
    if (!list->fresh_by_conda && list->extra && extra_has_it)
        strings_add_once(arena, &list->fresh, list->extra);
    else if (names[list->fresh_by_conda])
        strings_add_once(arena, &list->fresh, requirement(arena, framework, names[list->fresh_by_conda]));
    if (list->fresh_by_conda && version_at_least(framework->cuda, "12"))
        strings_add_once(arena, &list->fresh,
                         str_format(arena, "cuda-version==%s.*", version_prefix(arena, framework->cuda, 1)));
}

void advise_for_framework(const struct rule_context *context, struct finding *finding, const string_list *names)
{
    const struct framework *framework = context->target->framework;
    bool pip_has_it = version_at_least(framework->cuda, "11") && !framework->from_conda;
    struct install_list list = {.extra = installable_extra(context),
                                .fresh_by_conda =
                                    context->target->python->conda && !(pip_has_it && framework->cuda_extra)};
    EACH (name, names)
        shop_for(context, soname_cuda_package(context->arena, name), &list);
    struct package_step *step =
        plan_add(context->arena, &list.plan, list.fresh_by_conda ? ECOSYSTEM_CONDA : ECOSYSTEM_PYPI, PACKAGE_INSTALL);
    EACH (package, &list.fresh)
        step_add_requirement(context->arena, step, package);
    const char *summary =
        list.fresh.count
            ? "install what this build needs, then run whyload again"
            : "install the package again: it is listed as installed, but this file is lost or is not its own";
    if (!plan_has_commands(context, &list.plan))
        summary =
            str_format(context->arena,
                       "install CUDA %s and cuDNN %s, from NVIDIA or in a conda environment, then run whyload again",
                       framework->cuda, framework->cudnn ? framework->cudnn : "for it");
    fix_add_plan(context, finding, summary, &list.plan);
}

void advise_upgrade(const struct rule_context *context, struct finding *finding, const char *name)
{
    const struct framework *framework = context->target->framework;
    const char *wheel = cuda_wheel_name(context->arena, soname_cuda_package(context->arena, name), framework->cuda);
    if (!wheel || framework->from_conda)
        return;
    const char *major = version_prefix(context->arena, soname_version(name), 1);
    package_plan plan =
        plan_of(context->arena, ECOSYSTEM_PYPI, PACKAGE_UPGRADE, str_format(context->arena, "%s==%s.*", wheel, major));
    fix_add_plan(context, finding, "install its newest wheel, then run whyload again", &plan);
}

void advise_older_cudnn(const struct rule_context *context, struct finding *finding)
{
    const struct framework *framework = context->target->framework;
    bool by_conda = framework && framework->from_conda;
    const char *older = by_conda ? "cudnn<9.11" : "nvidia-cudnn-cu12<9.11";
    fix_add_install(context, finding, "use cuDNN 9.10, the last that supports this GPU",
                    by_conda ? ECOSYSTEM_CONDA : ECOSYSTEM_PYPI,
                    framework && framework_accepts_cudnn(framework, "9.10.2") ? older : NULL);
}

void advise_headers(const struct rule_context *context, struct finding *finding, const char *cuda)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    const char *wheel = version_at_least(cuda, "13") ? "nvidia-cuda-runtime" : "nvidia-cuda-runtime-cu12";
    const struct package *installed = find_installed(framework, wheel, false);
    package_plan plan = {0};
    if (installed)
        plan_add_reinstall(arena, &plan, installed);
    else if (framework->from_conda)
        plan = plan_of(arena, ECOSYSTEM_CONDA, PACKAGE_INSTALL, str_format(arena, "cuda-cudart-dev==%s.*", cuda));
    else
        plan = plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL, str_format(arena, "%s==%s.*", wheel, cuda));
    fix_add_plan(context, finding,
                 installed ? "install the package again: it has lost them" : "install the package that has them",
                 &plan);
}

void advise_compiler(const struct rule_context *context, struct finding *finding)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    const char *major = version_prefix(arena, framework->cuda, 1);
    if (!major) {
        fix_add_advice(context, finding, "install the CUDA toolkit's compiler, then run whyload again");
        return;
    }
    package_plan plan = {0};
    bool is_new = version_at_least(major, "13");
    const char *wheel = is_new ? "nvidia-cuda-nvcc" : str_format(arena, "nvidia-cuda-nvcc-cu%s", major);
    const struct package *installed = find_installed(framework, wheel, false);
    const struct package *nvvm = find_installed(framework, "nvidia-nvvm", false);
    if (installed && !context->target->xla->ptxas.refused)
        plan_add_reinstall(arena, &plan, nvvm && finding->kind == FINDING_LIBDEVICE_MISSING ? nvvm : installed);
    else if (framework->from_conda && version_at_least(major, "12")) /* conda-forge has none for CUDA 11 */
        plan = plan_of(arena, ECOSYSTEM_CONDA, PACKAGE_INSTALL, str_format(arena, "cuda-nvcc-tools==%s.*", major));
    else
        plan = plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL,
                       str_format(arena, "%s>=%s", wheel,
                                  str_eq(major, "11")   ? "11.8"
                                  : str_eq(major, "12") ? "12.4"
                                                        : major));
    fix_add_plan(context, finding, "install the package that has libdevice and ptxas, then run whyload again", &plan);
}
