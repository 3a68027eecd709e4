#include "collect/python/find.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"
#include "formats/zip.h"
#include "host/file.h"
#include "host/folder.h"

const char *python_of_extension(struct arena *arena, const char *path)
{
    const char *suffix = strchr(path_name(path), '.');
    const char *digits = version_prefix(arena, str_after(suffix, str_ends(suffix, ".pyd") ? ".cp" : ".cpython-"), 1);
    return digits && digits[1] ? str_format(arena, "%c.%s", digits[0], digits + 1) : NULL;
}

const char *python_own_suffix(struct arena *arena, const struct python *python)
{
    string_list digits = str_split(arena, python->version, ".");
    return str_format(arena, ".cp%s%s-%s.pyd", strings_join(arena, &digits, ""), python->is_free_threaded ? "t" : "",
                      python->windows_tag);
}

bool suffix_is_tagged(const char *suffix)
{
    return str_ends(suffix, ".so") ? str_starts(suffix, ".cpython-") || str_starts(suffix, ".abi3")
                                   : str_starts(suffix, ".cp") && str_has(suffix, "-win") && str_ends(suffix, ".pyd");
}

/* From 3.15 on, a build for the stable ABI may name its platform, and "abi3t" suits a free-threaded Python too. */
static bool takes_stable_suffix(const struct python *python, const char *suffix)
{
    const char *rest = str_after(suffix, ".abi3");
    if (!version_at_least(python->version, "3.15"))
        return str_eq(rest, ".so");
    if (python->is_free_threaded && !str_starts(rest, "t"))
        return false;
    rest = str_starts(rest, "t") ? rest + 1 : rest;
    return str_eq(rest, ".so") || (str_starts(rest, "-") && str_has(rest, "-linux-") && str_ends(rest, ".so"));
}

/* The case of a suffix does not count there, although that of the module's name does. */
static int rank_on_windows(struct arena *arena, const struct python *python, const char *suffix)
{
    if (case_ends(suffix, ".pyd"))
        return case_eq(suffix, ".pyd") ? 3 : case_eq(suffix, python_own_suffix(arena, python));
    return case_eq(suffix, ".py") || case_eq(suffix, ".pyw") ? 4 : case_eq(suffix, ".pyc") ? 5 : 0;
}

/* Lower is tried first. Zero if Python does not take a file with this suffix. */
static int rank_of_suffix(struct arena *arena, const struct python *python, const char *file, const char *suffix)
{
    if (python->windows_tag)
        return rank_on_windows(arena, python, suffix);
    bool is_python_3 = version_at_least(python->version, "3");
    if (str_starts(suffix, ".cpython-") && str_ends(suffix, ".so"))
        return str_eq(python_of_extension(arena, file), python->version) &&
               str_has(suffix, "t-") == python->is_free_threaded;
    if (is_python_3 ? takes_stable_suffix(python, suffix)
                    : str_eq(suffix, "module.so") || (*suffix == '.' && str_ends(suffix, "-linux-gnu.so")))
        return 2;
    return str_eq(suffix, ".so") ? 3 : str_eq(suffix, ".py") ? 4 : str_eq(suffix, ".pyc") ? 5 : 0;
}

/* The names are in order. */
static string_list names_starting(const string_list *names, const char *start)
{
    size_t first = 0;
    for (size_t end = names->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(names->items[middle], start) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t count = 0;
    while (first + count < names->count && str_starts(names->items[first + count], start))
        count++;
    return count ? (string_list){.items = names->items + first, .count = count} : (string_list){0};
}

static struct spot file_in(struct host *host, const struct python *python, const char *folder, const char *name)
{
    struct spot spot = {.kind = SPOT_ABSENT};
    int best = 0;
    string_list files = names_starting(&host_list(host, folder)->names, name);
    EACH (file, &files) {
        const char *suffix = str_after(file, name);
        int rank = suffix ? rank_of_suffix(host->arena, python, file, suffix) : 0;
        bool is_other = !best && !rank && suffix_is_tagged(suffix);
        if (!(is_other || (rank && (!best || rank < best))) ||
            !host_is_file(host, path_join(host->arena, folder, file)))
            continue;
        best = rank;
        spot.file = path_join(host->arena, folder, file);
        spot.kind = !rank ? SPOT_OTHER_PYTHON : rank <= 3 ? SPOT_EXTENSION : rank == 4 ? SPOT_SOURCE : SPOT_BYTECODE;
    }
    return spot;
}

/* The entry is a zip file, or a folder within one. */
static struct spot in_zip(struct host *host, const char *entry, const char *name)
{
    struct arena *arena = host->arena;
    const char *archive = entry;
    while (!host_exists(host, archive) && path_name(archive) > archive + 1 && !path_is_root(archive))
        archive = path_folder(arena, archive);
    int error = 0;
    struct host_file *file = host_open_file(host, archive, &error);
    string_list names = file ? zip_names(arena, &file->source) : (string_list){0};
    const char *path = path_join(arena, entry, name);
    struct spot spot = {.kind = SPOT_ABSENT, .file = path};
    const char *stem = path_with_slashes(arena, path) + strlen(archive) + 1;
    EACH (member, &names) {
        const char *rest = str_after(member, stem);
        if (str_eq(rest, ".py") || str_eq(rest, ".pyc") || str_starts(rest, "/__init__.py"))
            spot.kind = SPOT_ZIP;
        else if (str_starts(rest, "/") && !spot.kind)
            spot.kind = SPOT_NAMESPACE;
        if (str_starts(rest, "/") && !spot.folders.count)
            list_add(arena, &spot.folders, path);
    }
    return spot;
}

/* With PYTHONCASEOK, Windows takes a module's name in any case. */
static const char *name_on_disk(struct host *host, const char *folder, const char *name)
{
    if (host_is_windows(host) && host_getenv(host, "PYTHONCASEOK"))
        EACH (file, &host_list(host, folder)->names)
            if (case_eq(str_until(host->arena, file, "."), name))
                return str_until(host->arena, file, ".");
    return name;
}

static struct spot in_entry(struct host *host, const struct python *python, const char *entry, const char *name)
{
    if (!host_is_folder(host, entry))
        return in_zip(host, entry, name);
    name = name_on_disk(host, entry, name);
    if (!host->overlay.count && !names_starting(&host_list(host, entry)->names, name).count)
        return (struct spot){.kind = SPOT_ABSENT};
    const char *package = path_join(host->arena, entry, name);
    bool is_folder =
        host_is_folder(host, package) && (!host_is_windows(host) || strings_have(&host_list(host, entry)->names, name));
    struct spot spot = is_folder ? file_in(host, python, package, "__init__") : (struct spot){.kind = SPOT_ABSENT};
    if (spot.kind < SPOT_SOURCE) {
        spot = file_in(host, python, entry, name);
        if (spot.kind >= SPOT_SOURCE || !is_folder || !version_at_least(python->version, "3.3"))
            return spot;
        spot = (struct spot){.kind = SPOT_NAMESPACE, .file = package};
    }
    list_add(host->arena, &spot.folders, package);
    return spot;
}

struct spot python_locate(struct host *host, const struct python *python, const string_list *folders, const char *name)
{
    struct spot best = {.kind = SPOT_ABSENT};
    EACH (entry, folders) {
        struct spot spot = in_entry(host, python, entry, name);
        spot.entry = entry;
        if (spot.kind >= SPOT_SOURCE)
            return spot;
        if (spot.kind == SPOT_NAMESPACE && best.kind == SPOT_NAMESPACE)
            list_add(host->arena, &best.folders, spot.folders.items[0]);
        else if (spot.kind > best.kind)
            best = spot;
    }
    return best;
}

/* setuptools' finder imports setuptools._distutils, so it takes the first setuptools on the path, not its own. */
static struct spot locate_distutils(struct host *host, const struct python *python)
{
    struct spot setuptools = python_locate(host, python, &python->path, "setuptools");
    return python_locate(host, python, &setuptools.folders, "_distutils");
}

struct spot python_locate_top(struct host *host, const struct python *python, const char *name)
{
    struct spot spot = python_locate(host, python, &python->path, name);
    const char *mapped = map_get(&python->mapped, name);
    bool comes_first = str_eq(name, "distutils"); /* setuptools puts its finder before the path's */
    if (!mapped || (!comes_first && spot.kind >= (python->was_asked ? SPOT_SOURCE : SPOT_NAMESPACE)))
        return spot;
    const char *folder = path_folder(host->arena, mapped);
    struct spot there = comes_first && !python->was_asked
                            ? locate_distutils(host, python)
                            : python_locate(host, python, &(string_list){.items = &folder, .count = 1},
                                            str_until(host->arena, path_name(mapped), "."));
    return there.kind ? there : spot;
}

const char *python_find_module(struct host *host, const struct python *python, const char *name)
{
    struct spot spot = python_locate_top(host, python, name);
    if (spot.kind < SPOT_SOURCE)
        return NULL;
    return spot.folders.count ? spot.folders.items[0] : spot.file;
}
