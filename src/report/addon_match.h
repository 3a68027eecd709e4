/* The release of one of PyTorch's add-ons that suits a PyTorch, or each that the tables have. */
#pragma once

#include "facts/platform.h"
#include "packages/releases.h"
#include "report/release_table.h"

struct addon_pair {
    const char *torch;
    struct addon_choice choice;
};

struct addon_match {
    const char *name;
    enum shell_dialect shell;
    struct torch_build torch; /* without a version if none is given or installed */
    enum gpu_vendor vendor;   /* of the machine's GPU, which decides the builds of PyTorch that are listed */
    const char *asked;        /* the versions that the user named, or null */
    addon_release_list named; /* the releases that this admits */
    LIST(const struct addon_pair *) pairs;
};

/* Whether the release is built for the match's PyTorch. Without one, any is. */
bool addon_match_suits(struct arena *arena, const struct addon_match *match, const struct addon_release *release);
struct release_table report_addon_match_table(struct arena *arena, const struct addon_match *match);
void report_addon_match_text(const struct addon_match *match, struct buffer *out);
void report_addon_match_json(const struct addon_match *match, struct buffer *out);
