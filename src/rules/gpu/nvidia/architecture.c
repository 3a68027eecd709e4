/* The GPUs against the machine code and PTX that the loaded libraries hold. */
#include "base/version.h"
#include "facts/kernels.h"
#include "facts/soname.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/install.h"
#include "rules/wording.h"

enum { MOST_CITED = 4 };

typedef LIST(const struct object *) object_list;

struct lack {
    const struct object *object;
    kernel_groups groups;
    enum fit fit;
    const char *ptx;
};

struct outcome_on_gpu {
    const struct device *device;
    LIST(const struct lack *) lacks;
    enum fit fit;    /* the worst */
    const char *ptx; /* the newest that has to be compiled */
    bool ptx_too_new;
};

static bool serves_every_gpu(struct arena *arena, const struct object *object)
{
    return row_get(soname_cuda_package(arena, object->soname), "kernels") && !str_has(object->soname, "_engines_") &&
           !str_starts(object->soname, "libcudnn_ext");
}

/* Among the libraries that are not NVIDIA's, the one with the most GPU code is the target's own. The rest are
 * extras. */
static object_list objects_with_kernels(const struct rule_context *context)
{
    object_list objects = {0};
    list_add(context->arena, &objects, NULL);
    uint64_t most = 0;
    EACH (object, &context->load->objects) {
        uint64_t size = stack_relies_on(object) && !soname_is_driver(object->soname)
                            ? query_cuda_file(context, object->real_path)->kernels_size
                            : 0;
        bool is_nvidias = size && object->soname && soname_cuda_package(context->arena, object->soname);
        if (is_nvidias && serves_every_gpu(context->arena, object))
            list_add(context->arena, &objects, object);
        if (!is_nvidias && size > most) {
            most = size;
            objects.items[0] = object;
        }
    }
    return objects;
}

static struct outcome_on_gpu *try_on(const struct rule_context *context, const struct stack *stack,
                                     const object_list *objects, const struct device *device)
{
    struct arena *arena = context->arena;
    struct queries *queries = context->target->queries;
    struct outcome_on_gpu *outcome = NEW(arena, struct outcome_on_gpu, .device = device, .fit = FIT_NATIVE);
    const struct gpu_kind kind = gpu_kind_of(arena, device->capability, stack->cuda);
    EACH (object, objects) {
        bool is_nvidias = object != objects->items[0];
        struct lack lack = {.object = object};
        if (object)
            lack.groups = queries->kernels(queries, object->real_path, is_nvidias ? &kind : NULL);
        if (object && !lack.groups.count)
            unknown_add(context, str_format(arena, "which GPUs %s has code for", words_for_object(object)),
                        command_of(arena, "cuobjdump --list-elf", object->real_path), false);
        lack.fit = lack.groups.count ? kernels_fit(&lack.groups, kind, is_nvidias, &lack.ptx) : FIT_NATIVE;
        if (lack.fit == FIT_NATIVE)
            continue;
        list_add(arena, &outcome->lacks, arena_copy(arena, &lack, sizeof lack));
        outcome->fit = lack.fit < outcome->fit ? lack.fit : outcome->fit;
        if (lack.fit == FIT_BY_PTX && !version_at_least(outcome->ptx, lack.ptx))
            outcome->ptx = lack.ptx;
    }
    const char *newest = row_get(cuda_release_row(arena, stack->driver.level), "ptx");
    outcome->ptx_too_new = outcome->fit == FIT_BY_PTX && newest && !version_at_least(newest, outcome->ptx);
    return outcome;
}

static bool works(const struct outcome_on_gpu *outcome)
{
    return outcome->fit != FIT_NONE && !outcome->ptx_too_new;
}

static struct finding *start_finding(const struct rule_context *context, const struct stack *stack,
                                     const struct outcome_on_gpu *outcome)
{
    struct arena *arena = context->arena;
    const char *gpu = device_in_words(arena, outcome->device);
    size_t order = outcome->lacks.items[0]->object->request->order;
    order = order > stack->order ? order : stack->order;
    if (outcome->ptx_too_new)
        return stack_finding(context, FINDING_PTX_TOO_NEW, order, "a kernel starts",
                             "for %s there is only PTX %s, which a driver for CUDA %s cannot compile", gpu,
                             outcome->ptx, stack->driver.level);
    if (outcome->fit == FIT_NONE)
        return stack_finding(context, FINDING_GPU_ARCH_UNSUPPORTED, order, "a kernel starts", "there is no code for %s",
                             gpu);
    struct finding *finding = stack_finding(context, FINDING_GPU_ARCH_UNSUPPORTED, order, NULL,
                                            "there is no machine code for %s, so the driver compiles PTX first", gpu);
    finding->severity = SEVERITY_WARNING;
    finding_set_loss(finding,
                     str_format(arena, "%s will be slow to start, by up to half an hour", context->target->title));
    return finding;
}

static void cite_lacks(const struct rule_context *context, const struct stack *stack, struct finding *finding,
                       const struct outcome_on_gpu *outcome)
{
    struct arena *arena = context->arena;
    string_list more = {0};
    EACH (lack, &outcome->lacks) {
        if (lack->fit != outcome->fit)
            continue;
        list_add(arena, &finding->libraries, words_for_object(lack->object));
        if (context->facts->log_context &&
            str_starts(lack->object->name, "CUDA")) /* all that is known is its release */
            continue;
        if (finding->libraries.count > MOST_CITED)
            list_add(arena, &more, words_for_object(lack->object));
        else
            evidence_add_file(context, finding, lack->object->path, EVIDENCE_HAS, "%s: %s",
                              words_for_object(lack->object), kernels_in_words(arena, &lack->groups));
    }
    if (more.count)
        evidence_add(arena, &finding->evidence, EVIDENCE_ALSO, "%s", strings_phrase(arena, &more, 3));
    const struct row *row = capability_row(arena, outcome->device->capability);
    const char *first = row_get(row, "first_cuda");
    const char *last = row_get(row, "last_cuda");
    if (stack->cuda && first && !version_at_least(stack->cuda, first))
        evidence_add(arena, &finding->evidence, EVIDENCE_MEANS, "CUDA %s is older than this GPU, which came with %s%s",
                     stack->cuda, first,
                     version_same_major(stack->cuda, first) ? ""
                                                            : "; it may be listed, and then hang or compute wrongly");
    else if (stack->cuda && last && !version_at_least(last, stack->cuda))
        evidence_add(arena, &finding->evidence, EVIDENCE_MEANS,
                     "CUDA %s has dropped this GPU; the last that supports it is %s", stack->cuda, last);
}

static void offer_ways_out(const struct rule_context *context, const struct stack *stack, struct finding *finding,
                           const struct outcome_on_gpu *outcome)
{
    struct arena *arena = context->arena;
    const char *cuda = outcome->ptx_too_new ? cuda_of_ptx(arena, outcome->ptx) : NULL;
    if (cuda)
        advise_newer_driver(context, stack, finding, row_get(cuda_release_row(arena, cuda), "branch"), cuda);
    if (works(outcome)) {
        action_list actions = {0};
        action_add(arena, &actions, ACTION_SET, "CUDA_CACHE_MAXSIZE", "4294967296");
        fix_add(context, finding, "let the driver keep what it compiles, so that only the first start is slow", actions,
                false);
    }
    bool only_cudnn = true;
    EACH (lack, &outcome->lacks)
        only_cudnn &= str_starts(lack->object->soname, "libcudnn");
    if (only_cudnn && outcome->fit == FIT_NONE && outcome->device->capability < 75 &&
        version_same_major(soname_version(outcome->lacks.items[0]->object->soname), "9"))
        advise_older_cudnn(context, finding);
    else
        offer_other_release(context, finding, false, NULL);
    if (!context->target->framework)
        fix_add_advice(context, finding, "use a build for this GPU: with nvcc, -arch=sm_%u",
                       outcome->device->capability);
}

typedef LIST(const struct outcome_on_gpu *) outcome_list;

static const struct outcome_on_gpu *outcome_for(const outcome_list *outcomes, const struct device *device)
{
    EACH (outcome, outcomes)
        if (outcome->device->capability == device->capability)
            return outcome;
    return NULL;
}

/* If the GPUs differ, the others still work. Name them by UUID, which does not depend on CUDA's numbering. */
static void offer_the_others(const struct rule_context *context, const struct stack *stack, struct finding *finding,
                             const outcome_list *outcomes)
{
    string_list uuids = {0};
    bool all_named = true;
    EACH (device, &stack->devices) {
        if (outcome_for(outcomes, device) && works(outcome_for(outcomes, device))) {
            list_add(context->arena, &uuids, device->uuid);
            all_named &= device->uuid != NULL;
        }
    }
    if (!uuids.count)
        return;
    finding->severity = SEVERITY_WARNING;
    finding_set_loss(finding, str_format(context->arena, "%s will fail on some of the GPUs", context->target->title));
    action_list actions = {0};
    if (all_named)
        action_add(context->arena, &actions, ACTION_SET, "CUDA_VISIBLE_DEVICES",
                   strings_join(context->arena, &uuids, ","));
    fix_add(context, finding, "show it only the GPUs that work, with CUDA_VISIBLE_DEVICES", actions, false);
}

static void doubt_choice(const struct rule_context *context, const struct device *device)
{
    unknown_add(context,
                str_format(context->arena,
                           "whether CUDA_VISIBLE_DEVICES picks %s, for which there is no machine code. CUDA counts "
                           "from the fastest GPU; a UUID in the variable leaves no doubt",
                           device_in_words(context->arena, device)),
                command_of(context->arena, "nvidia-smi -L", NULL), false);
}

void rule_architecture(const struct rule_context *context, const struct stack *stack)
{
    object_list objects = objects_with_kernels(context);
    outcome_list outcomes = {0};
    bool all_known = stack->devices.count > 0;
    EACH (device, &stack->devices) {
        all_known &= device->capability > 0;
        if (device->capability && !outcome_for(&outcomes, device))
            list_add(context->arena, &outcomes, try_on(context, stack, &objects, device));
    }
    bool smi_has_failed = context->facts->gpu.smi_failure && !context->facts->gpu.assumed_driver; /* and is reported */
    if (!all_known && !smi_has_failed && (objects.items[0] || objects.count > 1))
        unknown_add(context, "the GPU's model, and so whether there is code for it; --gpu NAME gives it",
                    command_of(context->arena, "nvidia-smi --query-gpu=name,compute_cap --format=csv", NULL), false);
    doubt_cublas_without_ptx_compiler(context);
    bool any_native = false;
    EACH (outcome, &outcomes)
        any_native |= outcome->fit == FIT_NATIVE;
    EACH (outcome, &outcomes) {
        bool is_native = outcome->fit == FIT_NATIVE;
        bool has_code = is_native || outcome->lacks.items[0]->object != objects.items[0];
        if (works(outcome) && explain_known_failure(context, stack, outcome->device, has_code))
            continue;
        if (has_code && explain_forced_ptx(context, stack, outcome->device, objects.items[0]))
            continue;
        if (is_native)
            continue;
        if (any_native && gpu_choice_is_unclear(context->arena, &context->facts->gpu)) {
            doubt_choice(context, outcome->device);
            continue;
        }
        if (works(outcome) && explain_no_ptx_compiler(context, stack, outcome->device, outcome->lacks.items[0]->object))
            continue;
        struct finding *finding = start_finding(context, stack, outcome);
        cite_lacks(context, stack, finding, outcome);
        if (!works(outcome) && !context->facts->gpu.assumed_devices)
            offer_the_others(context, stack, finding, &outcomes);
        offer_ways_out(context, stack, finding, outcome);
    }
}
