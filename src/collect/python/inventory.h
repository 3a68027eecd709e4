/* The distributions on a Python's path. A folder's name tells what each is; its files are read when first needed. */
#pragma once

#include "collect/target.h"
#include "formats/python/metadata.h"
#include "formats/python/record.h"

struct installed {
    struct arena *arena;
    struct package package; /* with the name normalised */
    const char *site;
    const char *real_site;
    const char *info; /* its .dist-info or .egg-info */
    bool is_shadowed; /* one of its name comes earlier on the path */
    bool has_record;  /* a system's packages and old installs have none */
    string_list tops; /* the top-level names of its files, without their suffixes */
    uint64_t weight;  /* zero until it is asked for */
    const struct record *record;
    struct map rows; /* by path */
    const struct metadata *metadata;
    const changed_file_list *changes;
    const char *numpy_1_file;
    struct map searched_for_numpy; /* a set of real paths */
    bool knows_numpy_build;
};

typedef LIST(struct installed *) installed_list;

struct inventory {
    struct arena *arena;
    struct host *host;
    const struct python *python;
    installed_list all; /* in the order of the path */
    installed_list first_of_each_site;
    struct map by_name;
    struct map by_top; /* -> installed_list */
};

/* The collector keeps the last one. */
struct inventory *inventory_of(struct collector *collector, const struct python *python);
/* By any spelling of its name. Null if there is none. */
struct installed *inventory_find(const struct inventory *inventory, const char *name);
/* The distributions that have files under the first component of this module name or relative path. */
installed_list inventory_claimants(const struct inventory *inventory, const char *name);
/* Of several, the one whose file is there. Null if there is none. */
struct installed *inventory_owner(struct inventory *inventory, const char *path);
/* The same for a module, which need not be there any more. */
struct installed *inventory_owner_of_module(struct inventory *inventory, const char *module);

/* What follows the folder, with forward slashes, as installers record it. Null if the path is not below the folder. */
const char *recorded_path(struct arena *arena, const char *path, const char *folder);
/* The same, below its site-packages. */
const char *installed_relative_path(const struct installed *installed, const char *path);
const struct record *installed_record(const struct inventory *inventory, struct installed *installed);
/* Null if RECORD has no such row. */
const struct record_row *installed_row(const struct inventory *inventory, struct installed *installed,
                                       const char *relative_path);
const struct metadata *installed_metadata(const struct inventory *inventory, struct installed *installed);
/* A file of its .dist-info. Null if it cannot be read. */
const char *installed_info(const struct inventory *inventory, const struct installed *installed, const char *name);
/* The size of the largest RECORD among its own and those of what it requires: a measure of its import. */
uint64_t installed_weight(const struct inventory *inventory, struct installed *installed);
enum package_source installed_source(const struct inventory *inventory, const struct installed *installed);
/* Its file in conda-meta. No bytes for a package of pip's. */
struct bytes conda_record_of(const struct inventory *inventory, const struct package *package);
/* The conda package that it came in, with the bytes of that one's record; or null. */
const struct package *installed_by_conda(const struct inventory *inventory, const struct installed *installed,
                                         struct bytes *record);

/* "a.b" for a/b.py, a/b/__init__.py and a/b.abi3.so. Null for a file that is no module. */
const char *module_of_path(struct arena *arena, const char *relative_path);
bool path_is_native(const char *path);
/* Native code for another system, which a wheel for all systems may hold. */
bool path_is_foreign(const struct host *host, const char *path);
/* Whether it lies in a folder of tests, examples or headers. People delete those to save space. */
bool path_is_dispensable(const char *relative_path);
