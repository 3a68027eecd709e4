/* How to get ROCm, or a framework's build for it. */
#include "base/path.h"
#include "base/version.h"
#include "facts/hip_code.h"
#include "facts/release_match.h"
#include "facts/soname.h"
#include "packages/index.h"
#include "rules/gpu/builds.h"
#include "rules/loader/causes.h"
#include "rules/plans.h"

static bool suits(const struct framework *framework, const struct release *release, struct rocm_wish wish)
{
    bool is_this_one = framework->vendor == VENDOR_AMD && version_within(framework->version, release->version);
    return !release->obstacles.count && !is_this_one &&
           !(wish.needs_own_code && (release->override || release->doubts.count)) &&
           (!wish.installed || version_same_major(release->rocm, wish.installed));
}

/* Other packages may depend on the version that is installed, so that one is best. */
static int rank_of(const struct framework *framework, const struct release *release)
{
    return 4 * release_works(release) + 2 * !release->override + version_within(framework->version, release->version);
}

bool offer_rocm_release(const struct rule_context *context, struct finding *finding, struct rocm_wish wish)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    if (!framework)
        return false;
    const struct target_platform platform = {.os = facts_platform(context->facts)->os,
                                             .amd_devices = context->facts->gpu.amd.devices,
                                             .python = context->target->python->version,
                                             .is_free_threaded = context->target->python->is_free_threaded,
                                             .is_arm = str_eq(context->load->machine, "aarch64")};
    release_list releases = match_rocm_releases(arena, framework->module, &platform);
    const struct release *best = NULL;
    EACH (release, &releases)
        if (suits(framework, release, wish) && (!best || rank_of(framework, release) > rank_of(framework, best)))
            best = release;
    if (!best)
        return false;
    package_plan plan = {0};
    if (!framework->from_conda)
        plan_removal(arena, framework, &plan);
    plan_build(arena, framework, best->plan.items[0], &plan);
    bool keeps_name = framework->vendor != VENDOR_AMD && str_eq(framework->module, "torch");
    fix_add_plan(context, finding,
                 str_format(arena, "%suse %s %s with ROCm %s%s%s%s",
                            framework->from_conda ? "remove conda's build, and " : "",
                            framework_title(framework->module), best->version, best->rocm,
                            best->bundled    ? ", which pip installs with it"
                            : wish.installed ? ", the major release that is installed"
                                             : ", which must be installed too",
                            best->override ? str_format(arena, "; this GPU also needs %s=%s",
                                                        amd_variable_name(AMD_OVERRIDE), best->override)
                                           : "",
                            keeps_name ? ". The code can go on saying \"cuda\"" : ""),
                 &plan);
    return true;
}

/* The number in the HIP runtime's soname is ROCm's major release. */
static const char *needed_hip(const struct rule_context *context)
{
    EACH (request, &context->load->requests)
        if (request->need <= NEED_GPU && str_starts(request->name, "libamdhip64.so."))
            return request->name;
    return NULL;
}

static const char *installed_release(const struct rule_context *context)
{
    const char *hip = needed_hip(context);
    const struct copy *other =
        hip && !load_find(context->load, hip) && !find_copy(context, hip, COPY_EXACT, COPY_USABLE)
            ? find_copy(context, hip, COPY_OTHER_VERSION, COPY_USABLE)
            : NULL;
    return other && other->soname ? version_prefix(context->arena, soname_version(other->soname), 1) : NULL;
}

static bool offer_distributions(const struct rule_context *context, struct finding *finding, const string_list *names)
{
    struct install_site site = install_site_of(context);
    package_plan plan = {0};
    struct package_step *step = plan_add(context->arena, &plan, ECOSYSTEM_SYSTEM, PACKAGE_INSTALL);
    step->only_adds = true;
    EACH (name, names)
        if (!step_add_library(context->arena, &site, step,
                              &(struct library_need){.name = name, .machine = context->load->machine}))
            return false;
    if (!plan_has_commands(context, &plan))
        return false;
    fix_add_plan(context, finding, "install the distribution's package", &plan);
    return true;
}

bool offer_rocm_part(const struct rule_context *context, struct finding *finding, const char *summary,
                     const char *requirement)
{
    const struct framework *framework = context->target->framework;
    const char *index = framework ? index_of_version(context->arena, framework->module, framework->version) : NULL;
    if (!index)
        return false;
    package_plan plan = {0};
    struct package_step *step = plan_add(context->arena, &plan, ECOSYSTEM_PYPI, PACKAGE_INSTALL);
    step_add_requirement(context->arena, step, requirement);
    step->index = index;
    fix_add_plan(context, finding, summary, &plan);
    return true;
}

void advise_rocm(const struct rule_context *context, struct finding *finding, const string_list *names)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    const char *hip = needed_hip(context);
    const char *release = framework && framework->rocm ? framework->rocm : hip ? soname_version(hip) : NULL;
    const char *installed = installed_release(context);
    if (framework && framework->rocm_packages) {
        if (!offer_rocm_part(context, finding, "install the ROCm packages of this build", framework->rocm_packages))
            fix_add_advice(context, finding,
                           "install \"%s\" from AMD's index for this build; PyPI has only placeholders",
                           framework->rocm_packages);
        return;
    }
    if (installed)
        offer_rocm_release(context, finding, (struct rocm_wish){.installed = installed});
    if (framework || !offer_distributions(context, finding, names))
        fix_add_advice(
            context, finding,
            "install ROCm%s%s from AMD's repository (`amdgpu-install --usecase=rocm --no-dkms`), which has %s%s",
            release ? " " : "", release ? release : "", strings_phrase(arena, names, 2),
            installed ? str_format(arena, "; or use a build for ROCm %s, which is installed", installed) : "");
}
