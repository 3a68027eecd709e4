/* A build without code for the GPU. Unlike CUDA's, AMD's code runs on no later GPU. */
#include "rules/gpu/amd/code.h"

#include "base/path.h"
#include "facts/gpu_vendor.h"
#include "rules/gpu/builds.h"
#include "rules/wording.h"

enum { MOST_GAPS = 3, MOST_TARGETS = 12 };

static const char *gpu_in_use(struct arena *arena, const struct listed_gpu *gpu)
{
    const char *name = amd_device_in_words(arena, gpu->device);
    return str_eq(gpu->target, gpu->device->target)
               ? name
               : str_format(arena, "%s, which %s makes of %s", gpu->target, amd_variable_name(AMD_OVERRIDE), name);
}

static void cite_gaps(const struct rule_context *context, struct finding *finding, const code_gap_list *gaps)
{
    struct arena *arena = context->arena;
    size_t cited = 0;
    EACH (gap, gaps) {
        if (gap->fit == CODE_MAY_RUN)
            break;
        strings_add_once(arena, &finding->libraries, words_for_object(gap->object));
        string_list targets = {0};
        EACH (code, &gap->store->targets)
            strings_add_once(arena, &targets, gap->fit == CODE_ABSENT ? str_until(arena, code, ":") : code);
        if (cited++ < MOST_GAPS)
            evidence_add_file(
                context, finding, gap->store->path, EVIDENCE_FOUND, "%s for %s in %s",
                gap->store->kind == STORE_BUNDLES ? "code"
                                                  : str_format(arena, "%s's files", words_for_object(gap->object)),
                targets.count ? strings_phrase(arena, &targets, MOST_TARGETS) : "no GPU", gap->store->path);
    }
}

/* The value of HIP_VISIBLE_DEVICES that leaves the GPUs of this one's kind. Null if all are. */
static const char *only_like(struct arena *arena, const struct amd_stack *stack, const struct listed_gpu *chosen)
{
    string_list numbers = {0};
    EACH (gpu, &stack->gpus)
        if (str_eq(gpu->device->target, chosen->device->target))
            list_add(arena, &numbers, str_format(arena, "%u", gpu->index));
    return numbers.count < stack->gpus.count ? strings_join(arena, &numbers, ",") : NULL;
}

/* The override applies to every GPU, so those of another kind are hidden with it. */
static void offer_override(const struct rule_context *context, const struct amd_stack *stack, struct finding *finding,
                           const struct listed_gpu *gpu)
{
    struct arena *arena = context->arena;
    const char *value = proven_override(arena, gpu->device->target);
    const char *sibling = value ? amd_override_target(arena, value) : NULL;
    if (!sibling || amd_has_code(context, stack, sibling) != ANSWER_YES)
        return;
    const char *variable = amd_override_variable(arena, &context->facts->gpu.amd, &stack->runtime, gpu->device);
    action_list actions = {0};
    action_add(arena, &actions, ACTION_SET, variable ? variable : amd_variable_name(AMD_OVERRIDE), value);
    if (only_like(arena, stack, gpu))
        action_add(arena, &actions, ACTION_SET, amd_variable_name(AMD_HIP_VISIBLE), only_like(arena, stack, gpu));
    fix_add(context, finding,
            str_format(arena, "make it use the code of %s, a sibling that this build has%s", sibling,
                       actions.count > 1 ? ", and hide the other GPUs" : ""),
            actions, false);
}

/* PyPI has only placeholders of these packages. */
static void advise_device_package(const struct rule_context *context, struct finding *finding, const char *target)
{
    const struct framework *framework = context->target->framework;
    bool is_torch = framework && str_eq(framework->module, "torch");
    if (!context->target->python)
        fix_add_advice(context, finding, "install ROCm's device package for %s", target);
    else if (!is_torch ||
             !offer_rocm_part(context, finding, "install its device packages for this GPU",
                              str_format(context->arena, "torch[device-%s]==%s", target, framework->version)))
        fix_add_advice(context, finding,
                       "install its device packages, \"%s[device-%s]\", from the index that %s came from",
                       is_torch ? "torch" : "rocm", target, is_torch ? "PyTorch" : "ROCm");
}

static void advise_other_build(const struct rule_context *context, struct finding *finding, const struct code_gap *gap,
                               const char *target)
{
    bool is_rocms =
        gap && soname_is_rocm(context->arena, gap->object->name) &&
        !(context->target->framework && path_within(gap->object->tidy_path, context->target->framework->folder));
    if (gap && gap->store->kind == STORE_ARCHIVES)
        advise_device_package(context, finding, target);
    else if (str_eq(row_get(amd_target_row(context->arena, target), "builds"), "dropped"))
        fix_add_advice(context, finding,
                       "use a build for Vulkan, or an old or community build of ROCm: current ones have dropped %s",
                       target);
    else if (is_rocms)
        fix_add_advice(context, finding, "install a ROCm whose %s has code for %s", words_for_object(gap->object),
                       target);
    else if (!offer_rocm_release(context, finding, (struct rocm_wish){.needs_own_code = true}))
        fix_add_advice(context, finding,
                       "use a build with code for %s; to compile one, give --offload-arch=%s or GPU_TARGETS=%s", target,
                       target, target);
}

static void explain_no_code(const struct rule_context *context, const struct amd_stack *stack,
                            const struct listed_gpu *gpu)
{
    struct arena *arena = context->arena;
    const char *own = gpu->device->target;
    code_gap_list gaps = amd_code_gaps(context, stack, gpu->target, COST_ALL);
    const struct code_gap *gap = gaps.count && gaps.items[0]->fit != CODE_MAY_RUN ? gaps.items[0] : NULL;
    bool is_xnack = gap && gap->fit == CODE_OTHER_XNACK;
    struct finding *finding =
        gap ? amd_finding(context, stack, FINDING_GPU_ARCH_UNSUPPORTED, "%s has no code for %s%s",
                          words_for_object(gap->object), gpu_in_use(arena, gpu),
                          !is_xnack                ? ""
                          : amd_has_xnack(context) ? " with XNACK on"
                                                   : " with XNACK off")
            : amd_finding(context, stack, FINDING_GPU_ARCH_UNSUPPORTED,
                          "this release ignores %s, through a mistake in its list of GPUs", gpu_in_use(arena, gpu));
    cite_gaps(context, finding, &gaps);
    /* Whoever has a card wants to compute on that. */
    if (gpu->device->is_integrated && gpu_vendor_here(&context->facts->gpu) == VENDOR_NVIDIA)
        offer_build_for(context, finding, VENDOR_NVIDIA);
    const char *variable = amd_override_variable(arena, &context->facts->gpu.amd, &stack->runtime, gpu->device);
    if (is_xnack) {
        fix_add_setting(context, finding, "use the setting that its code is for", amd_variable_name(AMD_XNACK),
                        amd_has_xnack(context) ? NULL : "1");
    } else if (variable && amd_has_code(context, stack, own) == ANSWER_YES) {
        fix_add_setting(context, finding, str_format(arena, "remove the override: this build has code for %s", own),
                        variable, NULL);
    } else {
        /* A GPU's own code is safer than its sibling's, where builds with it exist. */
        bool prefers_own = row_get(amd_target_row(arena, own), "builds") && context->target->framework;
        if (!prefers_own)
            offer_override(context, stack, finding, gpu);
        advise_other_build(context, finding, gap, own ? own : gpu->target);
        if (prefers_own)
            offer_override(context, stack, finding, gpu);
    }
}

/* Programs take the first GPU, and some libraries load their code for every one. */
static void explain_other_gpus(const struct rule_context *context, const struct amd_stack *stack)
{
    struct arena *arena = context->arena;
    const struct listed_gpu *lacking = NULL;
    string_list served = {0};
    EACH (gpu, &stack->gpus)
        if (!gpu->target || amd_has_code(context, stack, gpu->target) != ANSWER_NO)
            list_add(arena, &served, str_format(arena, "%u", gpu->index));
        else if (!lacking)
            lacking = gpu;
    if (!lacking)
        return;
    bool is_first = lacking == stack->gpus.items[0];
    struct finding *finding =
        amd_finding(context, stack, FINDING_GPU_ARCH_UNSUPPORTED, "it has no code for %s%s, which %s",
                    lacking->device->is_integrated ? "the integrated " : "", gpu_in_use(arena, lacking),
                    is_first ? "comes first" : "is visible too");
    if (!is_first && !hip_needs_all_code(context, stack)) {
        finding->severity = SEVERITY_WARNING;
        finding_set_loss(finding, str_format(arena, "%s may fail on the GPU", words_for_victim(context, finding)));
    }
    code_gap_list gaps = amd_code_gaps(context, stack, lacking->target, COST_ALL);
    cite_gaps(context, finding, &gaps);
    fix_add_setting(context, finding, "leave only the GPUs that it has code for", amd_variable_name(AMD_HIP_VISIBLE),
                    strings_join(arena, &served, ","));
}

static void explain_lost_parts(const struct rule_context *context, const struct amd_stack *stack,
                               const struct listed_gpu *gpu)
{
    code_gap_list gaps = amd_code_gaps(context, stack, gpu->target, COST_PART);
    if (!gaps.count || gaps.items[0]->fit == CODE_MAY_RUN)
        return;
    const struct object *object = gaps.items[0]->object;
    const char *purpose = row_get(hip_library_row(context->arena, object->name), "purpose");
    const struct request use = {
        .order = stack->order, .need = NEED_WANTED, .purpose = purpose ? purpose : "that library's GPU code"};
    struct finding *finding = finding_add_failure(context, FINDING_GPU_ARCH_UNSUPPORTED, &use, "%s has no code for %s",
                                                  words_for_object(object), gpu_in_use(context->arena, gpu));
    finding->gpu_only = true;
    cite_gaps(context, finding, &gaps);
    advise_other_build(context, finding, gaps.items[0], gpu->target);
}

/* An override that names the GPU itself does no harm, until another GPU is added. */
static void explain_needless_override(const struct rule_context *context, const struct amd_stack *stack,
                                      const struct listed_gpu *gpu, const char *variable)
{
    const char *own = gpu->device->target;
    bool is_idle = str_eq(own, gpu->target);
    EACH (other, &stack->gpus)
        if (!str_eq(other->device->target, own) && amd_has_code(context, stack, other->device->target) != ANSWER_YES)
            return;
    if (amd_has_code(context, stack, own) != ANSWER_YES || amd_code_gaps(context, stack, own, COST_PART).count ||
        (stack->runtime.hsa.targets.count && !strings_have(&stack->runtime.hsa.targets, own)))
        return;
    struct finding *finding =
        finding_add(context, FINDING_GPU_ARCH_UNSUPPORTED, is_idle ? SEVERITY_NOTE : SEVERITY_WARNING,
                    "%s is needless for %s, which has code for %s", variable, context->target->title,
                    amd_device_in_words(context->arena, gpu->device));
    finding->order = stack->order;
    finding->gpu_only = true;
    if (!is_idle)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_MEANS,
                     "the code for %s runs in its place, and may be slower or crash", gpu->target);
    fix_add_setting(context, finding, "remove the override", variable, NULL);
}

static void note_doubt(const struct rule_context *context, const struct amd_stack *stack, const struct listed_gpu *gpu)
{
    static const char *const reasons[] = {
        [STORE_SURE] = "its code is for one setting of the GPU's SRAM ECC",
        [STORE_MALFORMED] = "its list of GPU code is malformed, or of a kind that whyload does not know",
        [STORE_NEEDS_ZSTD] = "its GPU code is compressed, and this whyload was built without libzstd",
        [STORE_ELSEWHERE] = "its files of GPU code are not where whyload looks",
    };
    code_gap_list gaps = amd_code_gaps(context, stack, gpu->target, COST_ALL);
    if (!gaps.count)
        return;
    const struct code_gap *gap = gaps.items[0];
    bool is_in_file = gap->store->doubt == STORE_MALFORMED || gap->store->doubt == STORE_NEEDS_ZSTD;
    unknown_add(context,
                str_format(context->arena, "whether %s has code for %s: %s", words_for_object(gap->object), gpu->target,
                           reasons[gap->store->doubt]),
                is_in_file          ? command_of(context->arena, "llvm-objdump --offloading", gap->object->real_path)
                : gap->store->doubt ? command_of(context->arena, "env AMD_LOG_LEVEL=3",
                                                 context->load->program ? context->load->program->path : "PROGRAM")
                                    : command_of(context->arena, "rocminfo", NULL),
                true);
}

/* The one that the user means to compute on: the first card, or else the first GPU. */
static const struct listed_gpu *main_gpu(const struct amd_stack *stack)
{
    EACH (gpu, &stack->gpus)
        if (!gpu->device->is_integrated)
            return gpu;
    return stack->gpus.count ? stack->gpus.items[0] : NULL;
}

static bool serves_a_card(const struct rule_context *context, const struct amd_stack *stack)
{
    EACH (gpu, &stack->gpus)
        if (!gpu->device->is_integrated && amd_has_code(context, stack, gpu->target) == ANSWER_YES)
            return true;
    return false;
}

void rule_amd_code(const struct rule_context *context, const struct amd_stack *stack)
{
    const struct listed_gpu *gpu = main_gpu(stack);
    if (gpu && !gpu->target)
        unknown_add(context, "the GPU's target, and so whether there is code for it; --gpu NAME gives it",
                    command_of(context->arena, "rocminfo", NULL), true);
    if (!gpu || !gpu->target)
        return;
    const struct amd_gpu *amd = &context->facts->gpu.amd;
    const char *variable = amd_override_variable(context->arena, amd, &stack->runtime, gpu->device);
    bool lacks_code = amd_has_code(context, stack, gpu->target) == ANSWER_NO;
    if (lacks_code && !serves_a_card(context, stack)) {
        explain_no_code(context, stack, gpu);
        return;
    }
    explain_other_gpus(context, stack);
    if (lacks_code)
        return;
    explain_lost_parts(context, stack, gpu);
    note_doubt(context, stack, gpu);
    if (variable)
        explain_needless_override(context, stack, gpu, variable);
}

void cite_amd_code(const struct rule_context *context, const struct amd_stack *stack, struct summary *summary)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    const struct listed_gpu *gpu = main_gpu(stack);
    if (framework && framework->rocm)
        evidence_add(arena, &summary->evidence, EVIDENCE_VERSIONS, "built for ROCm %s", framework->rocm);
    if (!gpu || !gpu->target)
        return;
    if (amd_has_code(context, stack, gpu->target) == ANSWER_YES)
        evidence_add(arena, &summary->evidence, EVIDENCE_HAS, "code for %s", gpu->target);
    code_gap_list gaps = amd_code_gaps(context, stack, gpu->target, COST_SPARE);
    if (gaps.count && gaps.items[0]->fit != CODE_MAY_RUN)
        evidence_add(arena, &summary->evidence, EVIDENCE_LACKS, "code for %s in the optional %s", gpu->target,
                     words_for_object(gaps.items[0]->object));
    if (gpu != stack->gpus.items[0])
        evidence_add(arena, &summary->evidence, EVIDENCE_NOTE,
                     "the integrated GPU comes first, and so is the default; %s=%u selects the card",
                     amd_variable_name(AMD_HIP_VISIBLE), gpu->index);
}
