/* conda's packages of libraries have no RECORD. Only conda-meta tells that a missing library was once installed. */
#include "base/path.h"
#include "collect/python/involved.h"
#include "collect/python/packages.h"

static const struct package *conda_owner(const struct involvement *involvement, const char *relative)
{
    const struct python *python = involvement->target->python;
    package_list packages = packages_in(involvement->host, python, "");
    EACH (package, &packages)
        if (conda_record_lists(involvement->arena, conda_record_of(involvement->inventory, package), relative))
            return package;
    return NULL;
}

/* conda links files from its cache, where they are then cut short as well. */
void find_cut_copy(const struct involvement *involvement, struct distribution *facts)
{
    struct arena *arena = involvement->arena;
    struct host *host = involvement->host;
    if (!facts->conda || !facts->cut_count)
        return;
    const char *source = conda_record_parse(arena, conda_record_of(involvement->inventory, facts->conda)).source;
    if (!source || !path_is_absolute(source))
        return;
    const char *prefix = host_real_path(host, involvement->target->python->prefix);
    EACH (file, &facts->changes) {
        const char *relative = recorded_path(arena, host_in_real_folder(host, file->path), prefix);
        if (!relative || file->change != FILE_CUT_SHORT)
            continue;
        const struct node *copy = host_find(host, path_join(arena, source, relative)).node;
        const char *as_noarch = strstr(relative, "site-packages/");
        if (!copy && as_noarch)
            copy = host_find(host, path_join(arena, source, as_noarch)).node;
        if (copy && copy->size == file->size)
            facts->cut_copy = source;
    }
}

static void add_change(struct involvement *involvement, const struct package *owner, struct changed_file change)
{
    struct arena *arena = involvement->arena;
    struct distribution *facts = NULL;
    EACH (earlier, &involvement->packages->distributions)
        facts = earlier->package.conda_build && str_eq(earlier->package.name, owner->name) ? earlier : facts;
    if (!facts) {
        facts = NEW(arena, struct distribution, .package = *owner, .conda = owner);
        list_add(arena, &involvement->packages->distributions, facts);
    }
    EACH (file, &facts->changes)
        if (str_eq(file->path, change.path))
            return;
    facts->lost_count += change.change == FILE_LOST;
    facts->cut_count += change.change == FILE_CUT_SHORT;
    list_add(arena, &facts->changes, arena_copy(arena, &change, sizeof change));
    find_cut_copy(involvement, facts);
}

/* A link and the file that it leads to often come from two packages, as libblas.so.3 and OpenBLAS do. */
static const char *file_at_fault(struct host *host, const struct attempt *attempt)
{
    if (!attempt->path)
        return NULL;
    if (attempt->outcome == OUTCOME_BROKEN_LINK)
        return host_find(host, attempt->path).real_path;
    if (attempt->outcome == OUTCOME_ABSENT)
        return host_in_real_folder(host, attempt->path);
    return attempt->outcome == OUTCOME_CORRUPT ? attempt->real_path : NULL;
}

void find_lost_conda_file(struct involvement *involvement, const struct request *request)
{
    struct arena *arena = involvement->arena;
    const struct python *python = involvement->target->python;
    const char *prefix = python->conda ? host_real_path(involvement->host, python->prefix) : NULL;
    string_list tried = {0};
    EACH (attempt, &request->attempts) {
        const char *path = prefix ? file_at_fault(involvement->host, attempt) : NULL;
        const char *relative = recorded_path(arena, path, prefix);
        if (!relative || strings_have(&tried, relative))
            continue;
        list_add(arena, &tried, relative);
        const struct package *owner = conda_owner(involvement, relative);
        if (!owner)
            continue;
        struct changed_file file = {
            .path = path, .change = FILE_LOST, .wanted_as = strings_of_one(arena, request->name)};
        const struct node *node = host_find(involvement->host, path).node;
        if (node) {
            file.change = FILE_CUT_SHORT;
            file.size = node->size;
            struct conda_record record = conda_record_parse(arena, conda_record_of(involvement->inventory, owner));
            const struct conda_file *recorded = map_get(&record.files, relative);
            file.recorded_size = recorded ? recorded->size : 0;
        }
        if (!node || file.size < file.recorded_size)
            add_change(involvement, owner, file);
        return;
    }
}
