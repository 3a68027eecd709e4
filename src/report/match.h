/* The releases of a framework that suit a setting. */
#pragma once

#include "base/buffer.h"
#include "facts/match.h"

struct match {
    const char *module;
    const char *asked; /* a version that the user named, or null */
    struct setting setting;
    release_list releases;
    bool lists_all; /* those that do not work too */
};

bool match_is_asked_for(const struct match *match, const struct release *release);
void report_match_text(const struct match *match, struct buffer *out);
void report_match_json(const struct match *match, struct buffer *out);
