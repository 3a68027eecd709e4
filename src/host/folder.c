#include "host/folder.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "host/system.h"

#include <errno.h>

struct reading {
    struct host *host;
    const char *folder;
    struct listing *listing;
};

static bool is_subfolder(const struct reading *reading, const char *name, enum entry_kind kind)
{
    if (kind != ENTRY_UNKNOWN)
        return kind == ENTRY_FOLDER;
    if (host_is_windows(reading->host)) /* finding a name there may need this listing */
        return node_is_folder(system_read_node(reading->host, path_join(reading->host->arena, reading->folder, name)));
    struct found found = host_find(reading->host, path_join(reading->host->arena, reading->folder, name));
    return found.node && !found.link && node_is_folder(found.node);
}

static void add_entry(void *context, const char *entry, enum entry_kind kind)
{
    const struct reading *reading = context;
    struct arena *arena = reading->host->arena;
    if (str_eq(entry, ".") || str_eq(entry, ".."))
        return;
    const char *name = str_copy(arena, entry, strlen(entry));
    list_add(arena, &reading->listing->names, name);
    if (is_subfolder(reading, name, kind))
        list_add(arena, &reading->listing->subfolders, name);
}

static void read_listing(struct host *host, const char *real_path, struct listing *listing)
{
    struct reading reading = {.host = host, .folder = real_path, .listing = listing};
    if (system_list(host, real_path, add_entry, &reading) == ENOMEM)
        arena_run_out(host->arena); /* reporting an empty folder would be a wrong diagnosis */
    strings_sort(&listing->names);
    strings_sort(&listing->subfolders);
}

const struct listing *host_list_real(struct host *host, const char *real_path)
{
    struct listing *listing = map_get(&host->shared->listings, real_path);
    if (!listing) {
        listing = arena_alloc(host->arena, sizeof *listing);
        read_listing(host, real_path, listing);
        map_put(host->arena, &host->shared->listings, real_path, listing);
    }
    return listing;
}

const struct listing *host_list(struct host *host, const char *folder)
{
    static const struct listing empty;
    struct found found = host_find(host, folder);
    return found.node && node_is_folder(found.node) ? host_list_real(host, found.real_path) : &empty;
}

bool host_name_matches(const struct host *host, const char *pattern, const char *name)
{
    if (host->os->ignores_case)
        return fnmatch(case_fold(host->arena, pattern), case_fold(host->arena, name), FNM_NOESCAPE) == 0;
    return fnmatch(pattern, name, FNM_PERIOD) == 0;
}

static void add_matches(struct host *host, const char *folder, const char *part, string_list *matches)
{
    const char *literal = path_join(host->arena, folder, part);
    if (host_exists(host, literal)) {
        list_add(host->arena, matches, literal);
    } else if (strpbrk(part, "*?[")) {
        EACH (name, &host_list(host, *folder ? folder : ".")->names)
            if (host_name_matches(host, part, name))
                list_add(host->arena, matches, path_join(host->arena, folder, name));
    }
}

string_list host_glob(struct host *host, const char *pattern)
{
    bool is_windows = host_is_windows(host);
    pattern = is_windows ? host_absolute(host, pattern) : pattern;
    const char *root = is_windows ? path_root(host->arena, pattern) : pattern[0] == '/' ? "/" : "";
    string_list matches = strings_of_one(host->arena, root);
    string_list parts = str_words(host->arena, pattern + strlen(root), is_windows ? "\\" : "/");
    EACH (part, &parts) {
        string_list folders = matches;
        matches = (string_list){0};
        EACH (folder, &folders)
            add_matches(host, folder, part, &matches);
    }
    return matches;
}

const char *host_first_match(struct host *host, const char *patterns)
{
    string_list words = str_words(host->arena, patterns, " ");
    EACH (pattern, &words) {
        string_list matches = host_glob(host, pattern);
        if (matches.count)
            return matches.items[0];
    }
    return NULL;
}

const char *host_expand_home(const struct host *host, const char *pattern)
{
    const char *home = host_getenv(host, host->os->home_variable);
    if (!home)
        home = host_is_windows(host) ? ROOTS_DRIVE "Users\\Default" : "/root";
    return str_starts(pattern, "~/") ? path_join(host->arena, home, pattern + 2) : pattern;
}
