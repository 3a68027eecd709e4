/* Pasted text to facts. The text comes in pieces of any size, and the memory that it takes is bounded. */
#pragma once

#include "facts/facts.h"

struct log;

struct log *log_new(struct arena *arena);
/* Starts an input, whose lines count from one. The name may be null. */
void log_begin(struct log *log, const char *name);
/* Returns false once the input has turned out not to be text; the rest of it is then ignored. */
bool log_feed(struct log *log, const void *bytes, size_t size);
/* Returns null, or what the input is instead of text and what to do: "is compressed; use …". */
const char *log_end(struct log *log);

/* One target, whose load holds what the text says has failed. What `known` has of the GPU, the system and the
 * toolkits comes first. */
struct facts log_facts(const struct log *log, const struct facts *known);

typedef LIST(const struct facts *) log_facts_list;

/* The same for each of the separate failures that a thread tells of; one at least. */
log_facts_list log_facts_by_section(const struct log *log, const struct facts *known, struct stated_os os);
