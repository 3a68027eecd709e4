/* A package that was compiled against another PyTorch. Its symbols and its libraries show that; its pin does not, since
 * a build on the stable ABI works with later releases than it names. */
#include "base/path.h"
#include "base/version.h"
#include "facts/soname.h"
#include "facts/torch_names.h"
#include "rules/python/packages.h"
#include "rules/python/suspect.h"

static const struct misfit *find_misfit(const struct distribution *addon, enum misfit_kind kind)
{
    EACH (misfit, &addon->misfits)
        if (misfit->kind == kind)
            return misfit;
    return NULL;
}

static void finish(const struct rule_context *context, struct finding *finding, const struct distribution *addon)
{
    cite_pin(context, finding, addon, distribution_pin(addon, "torch"));
    (context->facts->log_context ? advise_addon_in_log : advise_for_torch)(context, finding, addon);
    EACH (path, &addon->objects)
        strings_add_once(context->arena, context->blamed, path);
}

static struct finding *start_for_release(const struct rule_context *context, const struct distribution *addon,
                                         enum need need)
{
    const char *torch = context->target->packages->torch->version;
    return package_finding(context, FINDING_PACKAGE_MISMATCH, &addon->package, need,
                           "is built for another PyTorch than %s", torch ? torch : "the one that is installed");
}

static struct finding *start_for_cuda(const struct rule_context *context, const struct distribution *addon,
                                      enum need need, const char *cuda)
{
    const struct packages *packages = context->target->packages;
    const char *torch = packages->torch->version;
    bool is_unstated = context->facts->log_context && !str_ends(torch, "+cpu");
    const char *without = is_unstated ? "is not" : "has none";
    return package_finding(context, FINDING_PACKAGE_MISMATCH, &addon->package, need,
                           "is built for CUDA%s%s, but PyTorch%s%s %s%s", cuda ? " " : "", cuda ? cuda : "",
                           torch ? " " : "", torch ? torch : "", packages->torch_cuda ? "for CUDA " : without,
                           packages->torch_cuda ? packages->torch_cuda : "");
}

static bool explain_symbols(const struct rule_context *context, const struct distribution *addon)
{
    const struct unbound *worst = NULL;
    size_t count = 0;
    EACH (unbound, &context->load->unbound) {
        if (unbound->kind != UNBOUND_SYMBOL || unbound->need == NEED_NONE || !torch_has_symbol(unbound->symbol) ||
            context_is_blamed(context, unbound->needer) || distribution_of(context, unbound->needer) != addon)
            continue;
        worst = !worst || unbound->need < worst->need ? unbound : worst;
        count++;
    }
    if (!worst)
        return false;
    bool may_go_uncalled = severity_of_unbound(context->load, worst) > severity_of_need(worst->need);
    struct finding *finding = start_for_release(context, addon, may_go_uncalled ? NEED_WANTED : worst->need);
    cite_unbound(context, finding, worst);
    if (count > 1)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_NEEDS, "%zu more that this PyTorch lacks", count - 1);
    list_add(context->arena, &finding->libraries, worst->needer->name);
    finish(context, finding, addon);
    return true;
}

/* Only some builds of PyTorch 1 have these. */
static bool is_of_split_torch(const char *name)
{
    return str_starts(name, "libtorch_cuda_") || str_starts(name, "torch_cuda_");
}

/* Whether the library would have come with the torch that the package was built for. *cuda is then that one's, if the
 * name tells. */
static bool is_of_other_torch(const struct rule_context *context, const char *name, const char **cuda)
{
    const char *own = context->target->packages->torch_cuda;
    if (torch_has_library(name))
        return is_of_split_torch(name) || (str_has(name, "_cuda") && !own);
    string_list releases = soname_cuda_releases(context->arena, name);
    EACH (release, &releases)
        if (version_same_major(release, own))
            return false;
    *cuda = releases.count ? version_prefix(context->arena, list_last(&releases), 1) : *cuda;
    return releases.count > 0;
}

static bool explain_libraries(const struct rule_context *context, const struct distribution *addon, string_list *judged)
{
    string_list names = {0};
    const char *cuda = NULL;
    const struct request *first = NULL;
    bool links_torch = false;
    EACH (request, &context->load->requests) {
        if (distribution_of(context, request->requester) != addon)
            continue;
        links_torch |= torch_has_library(request->name);
        if (request_failed(request) && request->need != NEED_NONE && !strings_have(judged, path_name(request->name)) &&
            is_of_other_torch(context, request->name, &cuda)) {
            strings_add_once(context->arena, &names, request->name);
            first = first ? first : request;
        }
    }
    if (!first || !links_torch)
        return false;
    enum need need = package_take(context, &names, judged);
    struct finding *finding = is_of_split_torch(first->name) ? start_for_release(context, addon, need)
                                                             : start_for_cuda(context, addon, need, cuda);
    evidence_add_file(context, finding, first->requester->path, EVIDENCE_NEEDS, "%s, required by %s",
                      strings_phrase(context->arena, &names, 3), first->requester->tidy_path);
    finding->libraries = names;
    finding->order = first->order;
    finish(context, finding, addon);
    return true;
}

void rule_torch_addon(const struct rule_context *context, const struct distribution *distribution, string_list *judged)
{
    if (!context->target->packages->torch || str_eq(distribution->package.name, "torch") ||
        explain_libraries(context, distribution, judged) || explain_symbols(context, distribution))
        return;
    const struct misfit *guard = find_misfit(distribution, MISFIT_TORCH_CUDA);
    const struct misfit *unloaded = find_misfit(distribution, MISFIT_TORCH_SYMBOLS);
    struct finding *finding = NULL;
    if (guard) {
        finding = start_for_cuda(context, distribution, NEED_START, guard->wanted);
        if (guard->file)
            evidence_add_file(context, finding, guard->file, EVIDENCE_SAW,
                              "its CUDA in %s; it compares the two as it is imported", guard->file);
    } else if (unloaded && !unloaded->file) { /* a log says that the load has failed */
        finding = start_for_release(context, distribution, unloaded->is_survivable ? NEED_WANTED : NEED_START);
    } else if (unloaded) {
        finding = start_for_release(context, distribution, NEED_WANTED);
        evidence_add_file(context, finding, unloaded->file, EVIDENCE_NEEDS, "%s, required by %s when that is loaded",
                          unloaded->wanted, unloaded->file);
    }
    if (finding)
        finish(context, finding, distribution);
}
