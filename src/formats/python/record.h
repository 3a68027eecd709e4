/* What an installer says that it put in place: a wheel's RECORD, and a file of conda-meta. */
#pragma once

#include "base/bytes.h"
#include "base/map.h"
#include "base/str.h"

struct record_row {
    const char *path; /* from the folder that holds the .dist-info */
    const char *hash; /* as "sha256=…"; empty if the row has none */
    uint64_t size;
    bool has_size;
};

struct record {
    LIST(const struct record_row *) rows;
    bool is_malformed; /* the rows are those before the flaw */
};

struct record record_read(struct arena *arena, struct bytes file);
/* The first parts of its paths, each once. Much quicker than reading the rows. */
string_list record_tops(struct arena *arena, struct bytes file);

/* Whether a file of conda-meta lists this path, which starts at the environment's folder. */
bool conda_record_lists(struct arena *arena, struct bytes file, const char *path);

struct conda_file {
    uint64_t size;     /* in the package */
    bool is_rewritten; /* conda put the environment's path into it, which changes the size of a text */
};

struct conda_record {
    const char *source; /* the folder in the package cache from which the files came, or null */
    struct map files;   /* path -> struct conda_file */
};

struct conda_record conda_record_parse(struct arena *arena, struct bytes file);
