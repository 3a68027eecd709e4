/* What loaded objects go on to dlopen. */
#pragma once

#include "base/table.h"
#include "collect/opener.h"

/* Opens what each object declares in its .note.dlopen, and what data/runtime-needs.tsv lists for it. */
void runtime_needs_open(const struct opener *opener);
enum need need_of_row(const struct row *row);
