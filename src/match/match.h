/* Which releases suit a platform. The caller describes the platform, so nothing here needs the host. */
#pragma once

#include "facts/finding.h"
#include "formats/release_query.h"
#include "report/addon_match.h"
#include "report/match.h"

/* Whether the package is built for PyTorch, and so is no framework itself. */
bool match_is_for_addon(struct arena *arena, const struct release_query *query);

/* Each kind of match has two steps, between which the caller completes the platform or the PyTorch. The first returns
 * null, or the mistake in the question. `torch` is the version that the user gave, or null. */
const char *match_begin(struct arena *arena, const struct release_query *query, const char *torch,
                        struct release_match *match);
enum verdict match_finish(struct arena *arena, const struct release_query *query, struct release_match *match);

const char *addon_match_begin(struct arena *arena, const struct release_query *query, const char *torch,
                              struct addon_match *match);
enum verdict addon_match_finish(struct arena *arena, const struct release_query *query, struct addon_match *match);

/* Null, or why there are no releases for the system that the user states. */
const char *match_os_mistake(const struct stated_os *os);
/* Call these last before the second step. A system that is stated takes the place of the machine's. */
void match_assume_os(struct arena *arena, const struct stated_os *os, struct release_match *match);
void addon_match_assume_os(const struct stated_os *os, struct addon_match *match);
