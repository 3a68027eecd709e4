#include "rules/better_copy.h"

#include "base/path.h"
#include "rules/supply.h"
#include "rules/wording.h"

enum { MOST_TRIED = 6 };

struct contest {
    const struct judge *judge;
    struct finding *finding;
    const struct object *winner;
    struct goal goal;
    const struct object *loser; /* what would load without the winner, if that works */
};

static bool is_better(const struct judge *judge, const struct copy *copy, const struct object *winner,
                      const struct goal *goal)
{
    struct inquiry *inquiry = judge->target->inquiry;
    if (copy->state != COPY_USABLE || copy->match != COPY_EXACT || str_eq(copy->real_path, winner->real_path))
        return false;
    EACH (need, &goal->unbound)
        if (!inquiry->defines(inquiry, copy->path, need->symbol, need->version))
            return false;
    return !goal->wish || goal->wish->suits(judge, goal->wish, copy->path);
}

static copy_list better_copies(const struct judge *judge, const struct object *winner, const struct goal *goal)
{
    copy_list better = {0};
    copy_list copies = judge_copies(judge, wanted_name(winner));
    EACH (copy, &copies)
        if (better.count < MOST_TRIED && is_better(judge, copy, winner, goal))
            list_add(judge->arena, &better, copy);
    return better;
}

bool has_better_copy(const struct judge *judge, const struct object *winner, const unbound_list *unbound)
{
    return better_copies(judge, winner, &(struct goal){.unbound = *unbound}).count > 0;
}

/* Tries a change that removes the winner. */
static bool try_removal(struct contest *contest, const char *summary, action_list actions)
{
    struct trial trial = proof_try(contest->judge, &actions);
    if (!proof_holds(contest->judge, &contest->goal, trial))
        return false;
    contest->loser = load_find(trial.load, wanted_name(contest->winner));
    judge_offer(contest->judge, contest->finding, summary, actions, trial.needs_root);
    return true;
}

static bool try_without_entry(struct contest *contest)
{
    const struct judge *judge = contest->judge;
    bool preloaded = contest->winner->via == VIA_PRELOAD;
    if (contest->winner->via != VIA_ENV && !preloaded)
        return false;
    const char *variable = preloaded ? "LD_PRELOAD" : "LD_LIBRARY_PATH";
    const char *culprit = preloaded ? contest->winner->name : list_last(&contest->winner->request->attempts)->folder;
    action_list actions = without_entry(judge, variable, culprit);
    return try_removal(contest,
                       str_format(judge->arena, "take %s out of %s", *culprit ? culprit : "the empty entry", variable),
                       actions);
}

static bool try_setting_aside(struct contest *contest)
{
    const struct judge *judge = contest->judge;
    bool is_systems = strings_have(&judge->load->default_folders, path_folder(judge->arena, contest->winner->path));
    action_list actions = {0};
    action_add(judge->arena, &actions, ACTION_SET_ASIDE, contest->winner->tidy_path, NULL);
    if (contest->winner->via == VIA_CACHE) {
        /* ldconfig would make the link again if its file stayed. */
        if (!str_eq(path_name(contest->winner->real_path), path_name(contest->winner->path)))
            action_add(judge->arena, &actions, ACTION_SET_ASIDE, contest->winner->real_path, NULL);
        action_add(judge->arena, &actions, ACTION_LDCONFIG, NULL, NULL);
    }
    return !is_systems &&
           try_removal(contest, "take the copy that wins out of the way, if nothing else needs it", actions);
}

static bool try_putting_first(struct contest *contest, const struct copy *copy)
{
    const struct judge *judge = contest->judge;
    action_list by_path = {0};
    action_list by_preload = {0};
    action_add(judge->arena, &by_path, ACTION_PREPEND, "LD_LIBRARY_PATH", copy->folder);
    action_add(judge->arena, &by_preload, ACTION_PREPEND, "LD_PRELOAD", copy->path);
    bool harmless = !copy->in_conda && !strings_have(&judge->load->default_folders, copy->folder);
    if (harmless && proof_offer(judge, contest->finding, &contest->goal,
                                "put the good copy's folder first, in this shell", by_path))
        return true;
    return !contest->goal.wish && judge->target->inquiry->loads_alone(judge->target->inquiry, copy->path) &&
           proof_offer(judge, contest->finding, &contest->goal,
                       "preload the good copy, in this shell; that beats any search path", by_preload);
}

static void declare_shadowed(const struct contest *contest)
{
    struct arena *arena = contest->judge->arena;
    struct finding *finding = contest->finding;
    const struct wish *wish = contest->goal.wish;
    if (!wish || !wish->keeps_id) {
        finding->id = "library-shadowed";
        finding->cause = str_format(arena, "the wrong copy of %s wins the search", wanted_name(contest->winner));
    }
    judge_cite_file(contest->judge, finding, contest->loser->path, "lost", "%s, which %s, and would be %s",
                    contest->loser->tidy_path, wish ? "suits" : "has it", words_for_route(arena, contest->loser));
}

static bool run_contest(struct contest *contest, const copy_list *better, bool may_bring_in)
{
    const struct judge *judge = contest->judge;
    const char *merit = contest->goal.wish ? "suits" : "has it";
    const struct copy *brought = NULL;
    if (!try_without_entry(contest)) {
        EACH (copy, better)
            if (!brought && may_bring_in && try_putting_first(contest, copy))
                brought = copy;
        try_setting_aside(contest);
    }
    if (contest->loser)
        declare_shadowed(contest);
    else if (brought)
        judge_cite_file(judge, contest->finding, brought->path, "found", "%s, which %s, but is not on the search path",
                        brought->path, merit);
    else if (may_bring_in && better->count && !contest->finding->fixes.count)
        judge_cite_file(judge, contest->finding, better->items[0]->path, "not",
                        "%s: it %s, but no setting was found with which it loads", better->items[0]->path, merit);
    return contest->finding->fixes.count > 0;
}

bool offer_better_copy(const struct judge *judge, struct finding *finding, const struct object *winner,
                       const unbound_list *unbound)
{
    struct contest contest = {judge, finding, winner, {.need = unbound->items[0]->need, .unbound = *unbound}, NULL};
    copy_list better = better_copies(judge, winner, &contest.goal);
    /* A C library works only with its own loader, so no other may be brought in. */
    return better.count && run_contest(&contest, &better, !str_starts(unbound->items[0]->version, "GLIBC_"));
}

bool offer_suitable_copy(const struct judge *judge, struct finding *finding, const struct wish *wish)
{
    struct contest contest = {judge, finding, wish->winner, {.need = NEED_GPU, .wish = wish}, NULL};
    copy_list better = better_copies(judge, wish->winner, &contest.goal);
    return run_contest(&contest, &better, true);
}
