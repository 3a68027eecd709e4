/* libdevice and ptxas, without which XLA compiles nothing. */
#include "base/path.h"
#include "base/version.h"
#include "facts/kernels.h"
#include "rules/causes.h"
#include "rules/install.h"
#include "rules/proof.h"
#include "rules/stack.h"

struct tool_kind {
    const char *id;
    const char *name;
    const char *place; /* below a root */
    bool is_ptxas;
};

static const struct tool_kind libdevice = {"libdevice-missing", "libdevice", "nvvm/libdevice/libdevice.10.bc", false};
static const struct tool_kind ptxas = {"ptxas-missing", "ptxas", "bin/ptxas", true};

static const struct xla_tool *tool_in(const struct xla_tools *tools, const struct tool_kind *kind)
{
    return kind->is_ptxas ? &tools->ptxas : &tools->libdevice;
}

static bool offer_if_found(const struct judge *judge, struct finding *finding, const struct tool_kind *kind,
                           const char *summary, action_list actions)
{
    struct trial trial = proof_try(judge, &actions);
    const struct xla_tool *other_today = tool_in(judge->target->xla, kind->is_ptxas ? &libdevice : &ptxas);
    if (!trial.xla || !tool_in(trial.xla, kind)->path || !tool_in(trial.xla, kind)->is_sure ||
        (other_today->path && !tool_in(trial.xla, kind->is_ptxas ? &libdevice : &ptxas)->path))
        return false;
    judge_offer(judge, finding, summary, actions, trial.needs_root);
    return true;
}

static action_list links_into(const struct judge *judge, const char *root, const struct tool_kind *kind)
{
    const char *link = path_join(judge->arena, root, kind->place);
    action_list actions = {0};
    action_add(judge->arena, &actions, ACTION_MAKE_FOLDER, path_folder(judge->arena, link), NULL);
    action_add(judge->arena, &actions, ACTION_LINK, link, tool_in(judge->target->xla, kind)->spare);
    return actions;
}

/* The root that has the spare in its place, or null. */
static const char *root_of_spare(const struct judge *judge, const struct tool_kind *kind)
{
    const char *spare = tool_in(judge->target->xla, kind)->spare;
    return str_ends(spare, kind->place) ? str_copy(judge->arena, spare, strlen(spare) - strlen(kind->place) - 1) : NULL;
}

/* The flag names one folder, so where both tools are lost, both must end up in the same one. */
static void offer_flag(const struct judge *judge, struct finding *finding, const struct tool_kind *kind)
{
    const struct xla_tools *xla = judge->target->xla;
    const char *root = root_of_spare(judge, xla->libdevice.spare ? &libdevice : kind);
    bool in_place = root && (!xla->ptxas.spare || str_eq(root, root_of_spare(judge, &ptxas)));
    action_list actions = {0};
    if (!in_place) {
        root = path_join(judge->arena, judge->target->python->prefix, "lib/xla-cuda");
        actions = links_into(judge, root, kind);
    }
    if (strpbrk(root, " \t'\""))
        return;
    action_add(judge->arena, &actions, ACTION_SET, "XLA_FLAGS",
               str_format(judge->arena, "%s%s--xla_gpu_cuda_data_dir=%s", xla->flags, *xla->flags ? " " : "", root));
    offer_if_found(judge, finding, kind, "point XLA there; that holds for what this shell starts afterwards", actions);
}

static void explain_lost_tool(const struct judge *judge, const struct tool_kind *kind)
{
    struct arena *arena = judge->arena;
    const struct xla_tools *xla = judge->target->xla;
    const struct xla_tool *tool = tool_in(xla, kind);
    struct finding *finding = stack_finding(judge, kind->id, SIZE_MAX, "XLA first compiles", "%s is %s", kind->name,
                                            tool->spare     ? "installed where XLA does not look"
                                            : tool->refused ? "only there in a version that XLA refuses"
                                                            : "not installed");
    evidence_add(arena, &finding->evidence, "searched", "%sfor %s below %s", kind->is_ptxas ? "PATH, and " : "",
                 kind->place, strings_join(arena, &xla->roots, ", "));
    if (tool->refused)
        evidence_add(arena, &finding->evidence, "not", "%s: this XLA takes 11.8 and later, except 12.3.103",
                     tool->refused);
    if (!wants_fixes(judge, finding))
        return;
    if (tool->spare) {
        judge_cite_file(judge, finding, tool->spare, "found", "%s", tool->spare);
        if (xla->own_root)
            offer_if_found(judge, finding, kind,
                           "link it into this environment; that holds in an IDE and under cron too",
                           links_into(judge, xla->own_root, kind));
        offer_flag(judge, finding, kind);
    }
    if (!finding->fixes.count)
        advise_compiler(judge, finding);
}

static void judge_ptxas_against_gpus(const struct judge *judge, const struct stack *stack, const struct xla_tool *tool)
{
    EACH (device, &stack->devices) {
        const struct row *row = capability_row(judge->arena, device->capability);
        const char *first = row_get(row, "first_cuda");
        const char *last = row_get(row, "last_cuda");
        bool too_new = last && !version_at_least(last, version_prefix(judge->arena, tool->version, 2));
        if (!first || (version_at_least(tool->version, first) && !too_new))
            continue;
        struct finding *finding =
            stack_finding(judge, "ptxas-missing", SIZE_MAX, NULL, "its ptxas is of CUDA %s, which does not know %s",
                          tool->version, device_in_words(judge->arena, device));
        finding->severity = SEVERITY_WARNING;
        finding->loss = str_format(judge->arena, "%s will compile slowly or not at all", judge->target->title);
        judge_cite_file(judge, finding, tool->path, "won", "%s", tool->path);
        judge_suggest(judge, finding, "put the ptxas of CUDA %s or %s in its place", too_new ? last : first,
                      too_new ? "older" : "newer");
        return;
    }
}

static void explain_ptxas_ahead(const struct judge *judge, const struct stack *stack, const struct xla_tool *tool)
{
    struct arena *arena = judge->arena;
    struct finding *finding = stack_finding(judge, "cuda-mixed-versions", SIZE_MAX, "XLA first compiles",
                                            "its ptxas is of CUDA %s, whose code a driver for CUDA %s cannot load",
                                            tool->version, stack->driver.level);
    judge_cite_file(judge, finding, tool->path, "won", "%s", tool->path);
    const char *folder = tool->spare ? path_folder(arena, tool->spare) : NULL;
    action_list actions = {0};
    action_add(arena, &actions, ACTION_PREPEND, "PATH", folder);
    const struct xla_tools *after = folder ? proof_try(judge, &actions).xla : NULL;
    if (after && str_eq(after->ptxas.path, tool->spare))
        judge_offer(judge, finding, "put the ptxas of this build's CUDA first, in this shell", actions, false);
    else
        advise_compiler(judge, finding);
}

void rule_xla(const struct judge *judge, const struct stack *stack)
{
    const struct tool_kind *const kinds[] = {&libdevice, &ptxas};
    const struct xla_tools *xla = judge->target->xla;
    for (size_t i = 0; xla && i < COUNT(kinds); i++) {
        const struct xla_tool *tool = tool_in(xla, kinds[i]);
        bool uses_driver = kinds[i]->is_ptxas && str_has(xla->flags, "fallback_to_driver_on_ptxas_not_found") &&
                           !str_has(xla->flags, "not_found=false");
        if (!tool->path && xla->is_known && !uses_driver)
            explain_lost_tool(judge, kinds[i]);
        else if (!(tool->path && tool->is_sure) && !uses_driver && judge_expects_gpu(judge))
            judge_unknown(judge,
                          str_format(judge->arena,
                                     "whether XLA finds %s: whyload does not know all the places where %s looks, and "
                                     "it is in none that it knows",
                                     kinds[i]->name, judge->target->title),
                          command_of(judge->arena, "whyload help", kinds[i]->id), true);
    }
    if (xla && xla->ptxas.version && stack->driver.level &&
        !version_at_least(stack->driver.level, version_prefix(judge->arena, xla->ptxas.version, 1)) &&
        !version_same_major(xla->ptxas.version, stack->cuda))
        explain_ptxas_ahead(judge, stack, &xla->ptxas);
    else if (xla && xla->ptxas.version)
        judge_ptxas_against_gpus(judge, stack, &xla->ptxas);
}
