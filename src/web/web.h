/* The answers to the page's requests. types.js describes both. */
#pragma once

#include "analyse/analyse.h"
#include "base/json.h"
#include "facts/stated.h"

/* The page's fields, read as the options of the same names are. */
struct fields {
    struct analysis_request request;
    struct target_platform platform;
    string_list options; /* as they would be typed */
};

/* Reads the log from standard input. */
struct json *answer_explain(struct arena *arena, const struct json *request, const struct fields *fields);
struct json *answer_match(struct arena *arena, const struct json *request, const struct fields *fields);
/* What the fields suggest. */
struct json *answer_choices(struct arena *arena);
/* `field` is the one at fault, or null. */
struct json *answer_problem(struct arena *arena, const char *field, const char *problem);

/* Adds a text as a terminal would get it: masked, and with control characters made visible. It may be null. */
void add_shown(struct arena *arena, struct json *object, const char *key, const char *text);
