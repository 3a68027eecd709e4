/* The releases of a framework that suit a target platform. */
#pragma once

#include "facts/release_match.h"
#include "report/release_table.h"

struct release_match {
    const char *module;
    const char *asked;            /* the versions or the build that the user named, in words; or null */
    release_list named;           /* the releases that this admits */
    enum gpu_vendor other_vendor; /* whose build the user named, if the GPU is another's */
    struct target_platform platform;
    release_list releases;
    bool lists_all; /* those that do not work too */
};

struct release_table report_match_table(struct arena *arena, const struct release_match *match);
void report_match_text(const struct release_match *match, struct buffer *out);
void report_match_json(const struct release_match *match, struct buffer *out);
