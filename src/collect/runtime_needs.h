/* What loaded objects go on to dlopen. */
#pragma once

#include "base/table.h"
#include "loader/process.h"

/* Opens what each object declares in its .note.dlopen, and if `known_too`, what data/runtime-needs.tsv lists for it. */
void runtime_needs_open(struct arena *arena, struct process *process, bool known_too);
enum need need_of_row(const struct row *row);
