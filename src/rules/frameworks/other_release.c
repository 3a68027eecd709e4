#include "base/version.h"
#include "facts/release_match.h"
#include "packages/releases.h"
#include "rules/gpu/builds.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/install.h"
#include "rules/log/cures.h"
#include "rules/log/log.h"
#include "rules/python/packages.h"

static bool suits(const struct framework *framework, const struct release *release, bool keeps_toolkit,
                  const char *cudnn)
{
    bool is_this_one = framework->gpu_build && framework->vendor <= VENDOR_NVIDIA &&
                       version_within(framework->version, release->version) &&
                       (!framework->cuda || version_within(release->cuda, framework->cuda));
    const struct framework other = {.cudnn = release->cudnn};
    return release_works(release) && !is_this_one && (!keeps_toolkit || release->toolkit) &&
           (!cudnn || (framework_accepts_cudnn(&other, cudnn) && version_same_major(release->cuda, framework->cuda)));
}

static bool is_addon(const struct framework *framework, const struct package *package)
{
    return str_has_word(framework_descriptor(framework->module)->addons, package->name);
}

/* pip would leave a build for another CUDA in place, or put the new one beside it. */
void plan_removal(struct arena *arena, const struct framework *framework, package_plan *plan)
{
    struct package_step *step = plan_add(arena, plan, ECOSYSTEM_PYPI, PACKAGE_REMOVE);
    step_add(arena, step, framework->package ? framework->package->name : framework->module, NULL);
    EACH (package, &framework->installed)
        if (str_starts(package->name, framework_descriptor(framework->module)->cuda_plugins) ||
            str_starts(package->name, framework_descriptor(framework->module)->rocm_plugins) ||
            is_addon(framework, package))
            step_add(arena, step, package->name, NULL);
}

void plan_build(struct arena *arena, const struct framework *framework, const struct package_step *build,
                package_plan *plan)
{
    struct package_step *step = plan_add(arena, plan, ECOSYSTEM_PYPI, PACKAGE_INSTALL);
    EACH (package, &framework->installed)
        if (is_addon(framework, package))
            step_add(arena, step, package->name, NULL);
    list_add_all(arena, &step->packages, &build->packages);
    step->index = build->index;
}

/* On Windows the environment is most often an application's own, so the release goes into that one. */
static void offer_on_windows(const struct rule_context *context, struct finding *finding, const struct release *release)
{
    struct arena *arena = context->arena;
    const char *addons = addons_in_log(context);
    package_plan plan =
        plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_REMOVE, str_format(arena, "%s %s", release->framework->module, addons));
    struct package_step *step = plan_add(arena, &plan, ECOSYSTEM_PYPI, PACKAGE_INSTALL);
    package_plan others = plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL, addons);
    list_add_all(arena, &step->packages, &release->plan.items[0]->packages);
    list_add_all(arena, &step->packages, &others.items[0]->packages);
    step->index = release_cuda_index(arena, release);
    fix_add_plan(context, finding,
                 str_format(arena, "use %s %s with CUDA %s, from its own index: on Windows, PyPI's build has no CUDA",
                            release->framework->title, release->version, release->cuda),
                 &plan);
}

static void offer_release(const struct rule_context *context, struct finding *finding, const struct release *release)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    const char *source = release->toolkit   ? ", which is installed"
                         : release->bundled ? ", which pip installs with it"
                                            : ", which needs installing too";
    const char *summary = str_format(arena, "use %s %s with CUDA %s%s%s; `whyload match %s` lists all that work",
                                     framework_title(framework->module), release->version,
                                     release->toolkit ? release->toolkit : release->cuda, source,
                                     release->by_ptx ? " (its first start is slow)" : "", framework->module);
    package_plan plan = {0};
    if (context->load->is_windows && !context->facts->log_context)
        summary = str_format(arena, "%s. Then run whyload again, for the folders that PATH needs", summary);
    if (context->facts->log_context) /* a text does not show under which names the old one is installed */
        summary = str_format(arena, "in a new environment, %s", summary);
    if (!framework->from_conda && !context->facts->log_context)
        plan_removal(arena, framework, &plan);
    if (!framework->from_conda)
        plan_build(arena, framework, release->plan.items[0], &plan);
    if (plan.count && facts_platform(context->facts)->os == OS_UNKNOWN && release->framework->cuda_index &&
        !list_last(&plan)->index)
        list_last(&plan)->index = release_cuda_index(arena, release);
    fix_add_plan(context, finding, summary, &plan);
}

/* Where the text leaves them open, the release must suit the most drivers and GPUs that are in use. */
static bool is_safe_choice(const struct stack *stack, const struct release *release)
{
    bool knows_driver = stack->driver.version || stack->driver.level;
    return (knows_driver || !version_at_least(release->cuda, "13")) &&
           (stack->devices.count || version_at_least(release->cuda, "12.8"));
}

/* When pip puts a torch for the CPU in the place of one for the GPU, the add-ons and NVIDIA's wheels stay, and tell
 * which that was. */
static bool offer_former_torch(const struct rule_context *context, struct finding *finding,
                               const release_list *releases)
{
    const struct framework *framework = context->target->framework;
    if (framework->gpu_build || framework->from_conda || !str_eq(framework->module, "torch"))
        return false;
    const char *version = framework->version;
    const char *cuda = NULL;
    EACH (package, &framework->installed) {
        const char *own = is_addon(framework, package) ? cuda_of_version(context->arena, package->version) : NULL;
        const char *torch =
            is_addon(framework, package) ? torch_for_addon(context->arena, package->name, package->version) : NULL;
        if (is_addon(framework, package) &&
            str_has(package->version, "+cpu")) /* it came with this torch, and would have to go too */
            return false;
        version = torch && (version == framework->version || str_eq(package->name, "torchvision")) ? torch : version;
        cuda = own ? own : !cuda && str_starts(package->name, "nvidia-cuda-runtime") ? package->version : cuda;
    }
    EACH (release, releases)
        if (release_works(release) && version_within(version, release->version) && version_within(cuda, release->cuda))
            return advise_gpu_torch(context, finding, version, cuda);
    return false;
}

void offer_other_release(const struct rule_context *context, struct finding *finding, bool keeps_toolkit,
                         const char *cudnn)
{
    const struct framework *framework = context->target->framework;
    enum os os = facts_platform(context->facts)->os;
    if (!framework || !context_expects_vendor(context, VENDOR_NVIDIA) || os == OS_MACOS)
        return;
    const struct framework_descriptor *descriptor = framework_descriptor(framework->module);
    bool is_as_on_linux =
        !context->facts->log_context && !descriptor->last_windows_gpu && !descriptor->lacks_windows_gpu;
    if (os == OS_WINDOWS && !descriptor->cuda_index && !is_as_on_linux)
        return;
    if (!keeps_toolkit && !cudnn && offer_other_image(context, finding))
        return;
    struct stack stack = stack_of(context);
    const struct target_platform platform = {.driver = stack.driver,
                                             .devices = stack.devices,
                                             .python = context->target->python->version,
                                             .toolkits = context->facts->toolkits,
                                             .is_free_threaded = context->target->python->is_free_threaded,
                                             .is_arm = str_eq(context->load->machine, "aarch64")};
    /* On Arm the GPU has to be known: it may be a Jetson's, and a text may be of a Mac. */
    bool is_usual = !context->facts->gpu.is_jetson && str_eq(context->load->machine, "x86-64");
    bool is_tabled = is_usual || (platform.is_arm && stack.devices.count && stack.devices.items[0]->capability);
    release_list releases = match_releases(context->arena, framework->module, &platform);
    if (is_tabled && offer_former_torch(context, finding, &releases))
        return;
    const struct release *best = NULL;
    EACH (release, &releases)
        if (is_tabled && suits(framework, release, keeps_toolkit, cudnn) &&
            (os != OS_WINDOWS || is_safe_choice(&stack, release)) && (!best || (best->by_ptx && !release->by_ptx)))
            best = release;
    bool is_no_gain = best && best->by_ptx && finding->severity != SEVERITY_ERROR;
    if (best && !is_no_gain)
        (os == OS_WINDOWS && descriptor->cuda_index ? offer_on_windows : offer_release)(context, finding, best);
    else if (!is_usual)
        fix_add_advice(context, finding,
                       "use a build that is made for this machine; for a Jetson, NVIDIA's for its JetPack");
    else if (!keeps_toolkit && !cudnn && platform.python)
        fix_add_question(
            context, finding,
            str_format(context->arena,
                       "no other release that whyload knows does better here with Python %s; see what each needs",
                       platform.python),
            command_of(context->arena, "whyload match --all", framework->module));
}
