/* Files that a package's RECORD lists, and that are gone or cut short. */
#include "base/letter_case.h"
#include "base/path.h"
#include "rules/python/packages.h"
#include "rules/wording.h"

enum { MOST_CITED = 3 };

static void cite_file(const struct rule_context *context, struct finding *finding, const struct changed_file *file)
{
    if (file->change == FILE_LOST)
        evidence_add_file(context, finding, file->path, EVIDENCE_LOST, "%s", file->path);
    else
        evidence_add_file(context, finding, file->path, EVIDENCE_CUT, "%s has %llu of its %llu bytes", file->path,
                          (unsigned long long)file->size, (unsigned long long)file->recorded_size);
}

/* Those that the target needs, or if it needs none the first few. */
static void cite_files(const struct rule_context *context, struct finding *finding,
                       const struct distribution *distribution, bool only_needed)
{
    size_t cited = 0;
    EACH (file, &distribution->changes) {
        if (file->change == FILE_OVERWRITTEN || (only_needed && !file->wanted_as.count && !file->is_target))
            continue;
        if (cited++ < MOST_CITED)
            cite_file(context, finding, file);
        if (file->wanted_as.count &&
            (str_has(path_name(file->path), ".so") || case_ends(file->path, ".dll") || case_ends(file->path, ".pyd")))
            strings_add_once(context->arena, &finding->libraries, path_name(file->path));
    }
}

static const char *words_for_damage(struct arena *arena, const struct distribution *distribution)
{
    const char *lost = words_for_count(arena, distribution->lost_count, "file is gone", "files are gone");
    const char *cut = words_for_count(arena, distribution->cut_count, "file is cut short", "files are cut short");
    return !distribution->cut_count    ? lost
           : !distribution->lost_count ? cut
                                       : str_format(arena, "%s, and %s", lost, cut);
}

/* What needs a lost library lacks its symbols too. */
static void blame_needers(const struct rule_context *context, const string_list *names)
{
    EACH (request, &context->load->requests)
        if (request_failed(request) && request->asked == ASKED_NEEDED && request->requester &&
            strings_have(names, request->name))
            context_blame(context, request->requester);
}

void rule_damaged(const struct rule_context *context, const struct distribution *distribution, string_list *judged)
{
    const struct package *package = &distribution->package;
    if (distribution->unreadable && distribution->is_target)
        package_doubt(context, "%s cannot be read", distribution->unreadable);
    if (!distribution->lost_count && !distribution->cut_count)
        return;
    string_list names = {0};
    bool is_target = false;
    bool may_be_needed = false;
    EACH (file, &distribution->changes) {
        EACH (name, &file->wanted_as)
            strings_add_once(context->arena, &names, name);
        is_target |= file->is_target;
        /* Native code can import what it likes, unseen. */
        may_be_needed |=
            file->change != FILE_OVERWRITTEN && file->is_module && (file->fails_silently || distribution->is_loaded);
    }
    enum need need = package_take(context, &names, judged);
    bool is_traced = is_target || need != NEED_NONE;
    need = is_target || distribution->raises ? NEED_START : need;
    blame_needers(context, &names);
    struct finding *finding =
        package_finding(context, FINDING_PACKAGE_DAMAGED, package, need > NEED_WANTED ? NEED_WANTED : need,
                        "is damaged: %s", words_for_damage(context->arena, distribution));
    cite_files(context, finding, distribution, is_traced);
    cite_way_to(context, finding, &names);
    advise_restoring(context, finding, distribution);
    if (need == NEED_NONE && may_be_needed)
        package_doubt(context, "the import may need what %s has lost", package->name);
}
