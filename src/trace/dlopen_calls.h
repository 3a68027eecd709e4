/* Groups a program's searches into dlopen calls, and finds what each failure cost. */
#pragma once

#include "facts/load.h"
#include "loader/image.h"
#include "trace/trace.h"

struct seen_call {
    string_list names;               /* as given to dlopen; several if it tried one after another in vain */
    const struct seen_search *first; /* for the library itself */
    const struct seen_search *lost;  /* the search that loaded nothing, or null */
    size_t end;                      /* the number of searches up to its last */
    bool may_have_failed;            /* a search was lost, or the library was unmapped again */
    enum need need;                  /* of such a call: NEED_NONE if the program recovered */
};

struct seen_loads {
    const struct traced *traced;
    const struct seen_search *lost_at_start; /* or null */
    LIST(struct seen_call *) calls;
    bool is_python;
};

/* The host is the program's own. */
struct seen_loads *seen_loads_read(struct catalog *catalog, struct host *host, const struct traced *traced);
/* Whether anything hints at a load that failed and mattered. */
bool seen_loads_are_suspect(const struct seen_loads *loads);
/* The C library opens modules for name lookups and character sets, and does without them. */
bool seen_call_is_libcs(const struct seen_call *call);

/* blame.c: sets each call's need. */
void seen_loads_blame(struct seen_loads *loads);
