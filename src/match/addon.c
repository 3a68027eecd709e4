/* `match` for a package that is built for PyTorch. */
#include "match/match.h"

#include "base/version.h"
#include "formats/python/pep440.h"

/* A query reads only a version's numbers, and xformers' post-releases are for different PyTorch releases. */
static void find_named(struct arena *arena, const struct release_query *query, struct addon_match *match)
{
    if (!query->clauses.count)
        return;
    match->asked = query->specifier + strspn(query->specifier, "=");
    addon_release_list releases = addon_releases(arena, match->name);
    EACH (release, &releases) {
        enum pep440_fit fit = pep440_fit(arena, release->version, query->specifier);
        bool names_post = str_has(query->specifier, "post") && fit != PEP440_INVALID;
        if (names_post ? fit == PEP440_FITS
                       : release_query_admits(arena, query, version_prefix(arena, release->version, 4)))
            list_add(arena, &match->named, release);
    }
}

static string_list rocm_torch_releases(struct arena *arena)
{
    string_list versions = {0};
    release_list releases = match_rocm_releases(arena, "torch", &(struct target_platform){.vendor = VENDOR_AMD});
    EACH (release, &releases)
        list_add(arena, &versions, str_format(arena, "%s.0+rocm%s", release->version, release->rocm));
    return versions;
}

static void find_pairs(struct arena *arena, struct addon_match *match)
{
    struct torch_build torch = match->torch;
    string_list versions = torch.version                 ? strings_of_one(arena, torch.version)
                           : match->vendor == VENDOR_AMD ? rocm_torch_releases(arena)
                                                         : torch_releases(arena);
    EACH (version, &versions) {
        torch.version = version;
        list_add(arena, &match->pairs,
                 NEW(arena, struct addon_pair, .torch = version,
                     .choice = addon_for_torch(arena, match->name, &torch, false)));
    }
}

static enum verdict verdict_of(struct arena *arena, const struct addon_match *match)
{
    EACH (release, &match->named)
        if (addon_match_suits(arena, match, release))
            return VERDICT_OK;
    if (match->asked)
        return match->named.count ? VERDICT_BROKEN : VERDICT_UNKNOWN;
    EACH (pair, &match->pairs)
        if (pair->choice.plan.count)
            return pair->choice.answer == ADDON_BEYOND_TABLE ? VERDICT_UNKNOWN : VERDICT_OK;
    return VERDICT_BROKEN;
}

bool match_is_for_addon(struct arena *arena, const struct release_query *query)
{
    string_list addons = addon_names(arena);
    return strings_have(&addons, query->name);
}

const char *addon_match_begin(struct arena *arena, const struct release_query *query, const char *torch,
                              struct addon_match *match)
{
    if (query->unread)
        return str_format(arena, "'%s' is not a version, as in torchvision==0.23", query->unread);
    if (torch && !pep440_parse(arena, torch))
        return str_format(arena, "'%s' is not a version of PyTorch, such as 2.8.0 or 2.8.0+cu126", torch);
    match->name = query->name;
    match->torch.version = torch;
    return NULL;
}

enum verdict addon_match_finish(struct arena *arena, const struct release_query *query, struct addon_match *match)
{
    find_named(arena, query, match);
    find_pairs(arena, match);
    return verdict_of(arena, match);
}
