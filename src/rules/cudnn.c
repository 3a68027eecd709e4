/* cuDNN against the framework's build, against CUDA, and its parts against each other. */
#include "base/version.h"
#include "facts/soname.h"
#include "rules/better_copy.h"
#include "rules/causes.h"
#include "rules/install.h"
#include "rules/stack.h"
#include "rules/wording.h"

const struct object *stack_cudnn(const struct judge *judge)
{
    const struct object *core = stack_object(judge, "libcudnn_graph.so");
    core = core ? core : stack_object(judge, "libcudnn_ops_infer.so");
    return core ? core : stack_object(judge, "libcudnn.so");
}

static bool is_part(const struct object *object)
{
    return stack_relies_on(object) && str_starts(object->soname, "libcudnn_");
}

static void blame_cudnn(const struct judge *judge)
{
    EACH (object, &judge->load->objects)
        if (str_starts(object->soname, "libcudnn"))
            judge_blame(judge, object);
}

static void offer_cudnn(const struct judge *judge, struct finding *finding, const struct wish *wish, bool is_damaged)
{
    blame_cudnn(judge);
    if (!wants_fixes(judge, finding) || offer_suitable_copy(judge, finding, wish))
        return;
    string_list name = {0};
    list_add(judge->arena, &name, str_format(judge->arena, "libcudnn.so.%s", soname_version(wish->winner->soname)));
    if (judge->target->framework)
        advise_install(judge, finding, &name);
    else
        judge_suggest(judge, finding,
                      is_damaged ? "install one release of cuDNN, whole"
                                 : "install the cuDNN that is built for this CUDA");
}

static bool is_accepted(const struct judge *judge, const struct wish *wish, const char *path)
{
    const struct cuda_file *file = judge_cuda_file(judge, path);
    const struct framework *framework = judge->target->framework;
    return file->version && (!framework || framework_accepts_cudnn(framework, file->version)) &&
           (!wish->version || !file->cuda || version_same_major(file->cuda, wish->version));
}

static void explain_unaccepted(const struct judge *judge, const struct stack *stack, const struct object *cudnn,
                               const char *version)
{
    const struct framework *framework = judge->target->framework;
    struct finding *finding = stack_finding(judge, "cudnn-mismatch", cudnn->request->order, "cuDNN starts",
                                            "it loads cuDNN %s, but was built with %s", version, framework->cudnn);
    evidence_add(judge->arena, &finding->evidence, "needs",
                 framework->cudnn_exactly ? "cuDNN %s and no other"
                                          : "cuDNN %s, or a later one of the same major version",
                 framework->cudnn);
    cite_version(judge, finding, "won", cudnn);
    offer_cudnn(judge, finding, &(struct wish){cudnn, is_accepted, stack->cuda}, false);
    if (str_eq(finding->id, "cudnn-mismatch"))
        offer_other_release(judge, finding, false, version);
}

/* From CUDA 11 on, cuDNN opens the cuBLASLt of its own CUDA when it first needs it, and aborts without it. */
static void explain_other_cuda(const struct judge *judge, const struct stack *stack, const struct object *cudnn,
                               const char *own)
{
    const char *helper = str_format(judge->arena, "libcublasLt.so.%s", version_prefix(judge->arena, own, 1));
    if (load_find(judge->load, helper))
        return;
    struct finding *finding = stack_finding(judge, "cudnn-mismatch", cudnn->request->order, "a convolution runs",
                                            "its cuDNN is built for CUDA %s, but it runs on CUDA %s", own, stack->cuda);
    cite_version(judge, finding, "won", cudnn);
    if (version_at_least(own, "11")) {
        evidence_add(judge->arena, &finding->evidence, "needs",
                     "%s, which is not found; the wheels for each CUDA overwrite one another's files", helper);
    } else {
        finding->severity = SEVERITY_WARNING;
        finding->loss = str_format(judge->arena, "%s may fail when cuDNN starts", judge->target->title);
    }
    offer_cudnn(judge, finding, &(struct wish){cudnn, is_accepted, stack->cuda}, false);
}

static bool has_version(const struct judge *judge, const struct wish *wish, const char *path)
{
    return str_eq(judge_cuda_file(judge, path)->version, wish->version);
}

/* Returns whether they are mixed. The odd part is the one that differs from the front library. */
static bool judge_parts(const struct judge *judge, const struct object *core, const char *version)
{
    const struct object *front = stack_object(judge, "libcudnn.so");
    EACH (part, &judge->load->objects) {
        const char *own = is_part(part) ? judge_cuda_file(judge, part->real_path)->version : NULL;
        if (!own || version_within(own, version) || version_within(version, own))
            continue;
        struct finding *finding = stack_finding(judge, "cuda-mixed-versions", part->request->order, "cuDNN starts",
                                                "the parts of cuDNN come from two releases, %s and %s", version, own);
        cite_version(judge, finding, "uses", core);
        cite_version(judge, finding, "uses", part);
        bool core_is_odd = front && str_eq(judge_cuda_file(judge, front->real_path)->version, own);
        offer_cudnn(
            judge, finding,
            &(struct wish){core_is_odd ? core : part, has_version, core_is_odd ? own : version, .keeps_id = true},
            true);
        return true;
    }
    return false;
}

void rule_cudnn(const struct judge *judge, const struct stack *stack)
{
    const struct object *cudnn = stack_cudnn(judge);
    const struct cuda_file *file = cudnn ? judge_cuda_file(judge, cudnn->real_path) : NULL;
    if (!file || !file->version || soname_poses(cudnn->name, cudnn->soname) || judge_parts(judge, cudnn, file->version))
        return;
    const struct framework *framework = judge->target->framework;
    if (framework && !framework_accepts_cudnn(framework, file->version))
        explain_unaccepted(judge, stack, cudnn, file->version);
    else if (file->cuda && stack->cuda && !version_same_major(file->cuda, stack->cuda))
        explain_other_cuda(judge, stack, cudnn, file->cuda);
}
