/* cuDNN against the framework's build, against CUDA, and its parts against each other. */
#include "base/version.h"
#include "facts/soname.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/install.h"
#include "rules/loader/better_copy.h"
#include "rules/loader/causes.h"
#include "rules/wording.h"

const struct object *stack_cudnn(const struct rule_context *context)
{
    const struct object *core = stack_object(context, "libcudnn_graph.so");
    core = core ? core : stack_object(context, "libcudnn_ops_infer.so");
    return core ? core : stack_object(context, "libcudnn.so");
}

static bool is_part(const struct object *object)
{
    return stack_relies_on(object) && str_starts(object->soname, "libcudnn_");
}

static void blame_cudnn(const struct rule_context *context)
{
    EACH (object, &context->load->objects)
        if (str_starts(object->soname, "libcudnn"))
            context_blame(context, object);
}

static void offer_cudnn(const struct rule_context *context, struct finding *finding,
                        const struct replacement *replacement, bool is_damaged)
{
    blame_cudnn(context);
    if (!wants_fixes(context, finding) || offer_suitable_copy(context, finding, replacement))
        return;
    string_list name = {0};
    list_add(context->arena, &name,
             str_format(context->arena, facts_on_windows(context->facts) ? "cudnn64_%s.dll" : "libcudnn.so.%s",
                        soname_version(replacement->winner->soname)));
    if (context->target->framework)
        advise_install(context, finding, &name);
    else
        fix_add_advice(context, finding,
                       is_damaged ? "install all of cuDNN from one release"
                                  : "install the cuDNN that is built for this CUDA");
}

static bool is_accepted(const struct rule_context *context, const struct replacement *replacement, const char *path)
{
    const struct cuda_file *file = query_cuda_file(context, path);
    const struct framework *framework = context->target->framework;
    return file->version && (!framework || framework_accepts_cudnn(framework, file->version)) &&
           (!replacement->version || !file->cuda || version_same_major(file->cuda, replacement->version));
}

static void explain_unaccepted(const struct rule_context *context, const struct stack *stack,
                               const struct object *cudnn, const char *version)
{
    const struct framework *framework = context->target->framework;
    /* PyTorch compares the versions only in torch.backends.cudnn, which a convolution does not call. */
    const char *when =
        str_eq(framework->module, "torch") ? "an RNN is used or cuDNN's version is asked for" : "cuDNN starts";
    struct finding *finding = stack_finding(context, FINDING_CUDNN_MISMATCH, cudnn->request->order, when,
                                            "loads cuDNN %s, but was built with %s", version, framework->cudnn);
    finding_blame_target(context, finding);
    evidence_add(context->arena, &finding->evidence, EVIDENCE_NEEDS,
                 framework->cudnn_exactly ? "cuDNN %s and no other"
                                          : "cuDNN %s, or a later one of the same major version",
                 framework->cudnn);
    cite_version(context, finding, EVIDENCE_WON, cudnn);
    offer_cudnn(context, finding, &(struct replacement){.winner = cudnn, .suits = is_accepted, .version = stack->cuda},
                false);
    if (finding->kind == FINDING_CUDNN_MISMATCH)
        offer_other_release(context, finding, false, version);
}

/* From CUDA 11 on, cuDNN opens the cuBLASLt of its own CUDA when it first needs it, and aborts without it. */
static void explain_other_cuda(const struct rule_context *context, const struct stack *stack,
                               const struct object *cudnn, const char *own)
{
    const char *helper = str_format(context->arena, "libcublasLt.so.%s", version_prefix(context->arena, own, 1));
    if (load_find(context->load, helper))
        return;
    struct finding *finding =
        stack_finding(context, FINDING_CUDNN_MISMATCH, cudnn->request->order, "a convolution runs",
                      "its cuDNN is built for CUDA %s, but it runs on CUDA %s", own, stack->cuda);
    cite_version(context, finding, EVIDENCE_WON, cudnn);
    if (version_at_least(own, "11")) {
        evidence_add(context->arena, &finding->evidence, EVIDENCE_NEEDS,
                     "%s, which is not found; the wheels for each CUDA overwrite one another's files", helper);
    } else {
        finding->severity = SEVERITY_WARNING;
        finding_set_loss(finding, str_format(context->arena, "%s may fail when cuDNN starts", context->target->title));
    }
    offer_cudnn(context, finding, &(struct replacement){.winner = cudnn, .suits = is_accepted, .version = stack->cuda},
                false);
}

static bool has_version(const struct rule_context *context, const struct replacement *replacement, const char *path)
{
    return str_eq(query_cuda_file(context, path)->version, replacement->version);
}

/* Returns whether they are mixed. The odd part is the one that differs from the main library. */
static bool check_parts(const struct rule_context *context, const struct object *core, const char *version)
{
    const struct object *front = stack_object(context, "libcudnn.so");
    EACH (part, &context->load->objects) {
        const char *own = is_part(part) ? query_cuda_file(context, part->real_path)->version : NULL;
        if (!own || version_within(own, version) || version_within(version, own))
            continue;
        struct finding *finding =
            stack_finding(context, FINDING_CUDA_MIXED_VERSIONS, part->request->order, "cuDNN starts",
                          "the parts of cuDNN come from two releases, %s and %s", version, own);
        if (!context->facts->log_context) /* some mixtures work, and others do not */
            finding->loss = str_format(context->arena, "%s can fail on the GPU when cuDNN runs",
                                       words_for_victim(context, finding));
        cite_version(context, finding, EVIDENCE_USES, core);
        cite_version(context, finding, EVIDENCE_USES, part);
        bool core_is_odd = front && str_eq(query_cuda_file(context, front->real_path)->version, own);
        offer_cudnn(context, finding,
                    &(struct replacement){.winner = core_is_odd ? core : part,
                                          .suits = has_version,
                                          .version = core_is_odd ? own : version,
                                          .keeps_id = true},
                    true);
        return true;
    }
    return false;
}

void rule_cudnn(const struct rule_context *context, const struct stack *stack)
{
    const struct object *cudnn = stack_cudnn(context);
    const struct cuda_file *file = cudnn ? query_cuda_file(context, cudnn->real_path) : NULL;
    if (!file || !file->version || soname_poses(cudnn->name, cudnn->soname) ||
        check_parts(context, cudnn, file->version))
        return;
    const struct framework *framework = context->target->framework;
    if (framework && !framework_accepts_cudnn(framework, file->version))
        explain_unaccepted(context, stack, cudnn, file->version);
    else if (file->cuda && stack->cuda && !version_same_major(file->cuda, stack->cuda))
        explain_other_cuda(context, stack, cudnn, file->cuda);
}
