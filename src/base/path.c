#include "base/path.h"

#include "base/letter_case.h"

#define SLASHES "\\/"

static bool is_slash(uint32_t character)
{
    return character == '/' || character == '\\';
}

static bool has_drive(const char *path)
{
    return (path[0] | ' ') >= 'a' && (path[0] | ' ') <= 'z' && path[1] == ':';
}

bool path_is_windows(const char *path)
{
    return has_drive(path) ? is_slash((unsigned char)path[2]) : path[0] == '\\' && path[1] == '\\';
}

bool path_is_absolute(const char *path)
{
    return path[0] == '/' || path_is_windows(path);
}

/* Of a Windows path. "\\?\C:" has the shape of a share. */
static size_t root_length(const char *path)
{
    if (has_drive(path))
        return 3;
    const char *share = case_after(path, "\\\\?\\UNC\\");
    const char *at = share ? share : path + 2;
    at += strcspn(at, SLASHES);
    at += *at != '\0';
    return (size_t)(at - path) + strcspn(at, SLASHES);
}

bool path_is_root(const char *path)
{
    if (!path_is_windows(path))
        return str_eq(path, "/");
    const char *rest = path + root_length(path);
    return !rest[strspn(rest, SLASHES)];
}

const char *path_root(struct arena *arena, const char *path)
{
    return path_is_windows(path) ? str_copy(arena, path, root_length(path)) : "/";
}

static const char *replaced(struct arena *arena, const char *path, char from, char to)
{
    if (!strchr(path, from))
        return path;
    char *copy = str_copy(arena, path, strlen(path));
    for (char *at = strchr(copy, from); at; at = strchr(at, from))
        *at = to;
    return copy;
}

const char *path_with_backslashes(struct arena *arena, const char *path)
{
    return replaced(arena, path, '/', '\\');
}

const char *path_with_slashes(struct arena *arena, const char *path)
{
    return path_is_windows(path) ? replaced(arena, path, '\\', '/') : path;
}

static const char *join_on_windows(struct arena *arena, const char *folder, const char *name)
{
    name = path_with_backslashes(arena, name);
    if (path_is_windows(name))
        return name;
    if (has_drive(name)) { /* "D:x" is in the current folder of that drive */
        folder = (name[0] | ' ') == (folder[0] | ' ') ? folder : str_copy(arena, name, 2);
        name += 2;
    } else if (name[0] == '\\') {
        folder = path_root(arena, folder);
        name++;
    }
    folder = path_with_backslashes(arena, folder);
    return str_format(arena, "%s%s%s", folder, str_ends(folder, "\\") ? "" : "\\", name);
}

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (path_is_windows(folder))
        return join_on_windows(arena, folder, name);
    size_t length = strlen(folder);
    if (name[0] == '/' || !length || (folder[0] != '/' && path_is_windows(name)))
        return name;
    length -= folder[length - 1] == '/';
    size_t name_size = strlen(name) + 1;
    char *path = memcpy(arena_alloc(arena, length + 1 + name_size), folder, length);
    path[length] = '/';
    memcpy(path + length + 1, name, name_size);
    return path;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *backslash = path_is_windows(path) ? strrchr(name, '\\') : NULL;
    return backslash ? backslash + 1 : name;
}

/* No shorter than the root. */
static const char *start_of(struct arena *arena, const char *path, size_t length)
{
    size_t least = path_is_windows(path) ? root_length(path) : 1;
    length = length > least ? length : least;
    return path[length] ? str_copy(arena, path, length) : path;
}

const char *path_folder(struct arena *arena, const char *path)
{
    const char *name = path_name(path);
    return name == path ? "." : start_of(arena, path, (size_t)(name - path) - 1);
}

const char *path_without_end_slashes(struct arena *arena, const char *path)
{
    const char *slashes = path_is_windows(path) ? SLASHES : "/";
    size_t length = strlen(path);
    while (length && strchr(slashes, path[length - 1]))
        length--;
    return *path ? start_of(arena, path, length) : path;
}

static const char *below_on_windows(const char *path, const char *folder)
{
    while (folder[strspn(folder, SLASHES)]) {
        uint32_t ours = case_next(&path);
        uint32_t theirs = case_next(&folder);
        if (ours != theirs && !(is_slash(ours) && is_slash(theirs)))
            return NULL;
    }
    return !*path || is_slash((unsigned char)*path) ? path + strspn(path, SLASHES) : NULL;
}

const char *path_below(const char *path, const char *folder)
{
    if (path && folder && path_is_windows(folder))
        return path_is_windows(path) ? below_on_windows(path, folder) : NULL;
    const char *rest = str_after(path, folder);
    return !rest || !*rest || str_eq(folder, "/") ? rest : *rest == '/' ? rest + 1 : NULL;
}

bool path_within(const char *path, const char *folder)
{
    return path_below(path, folder) != NULL;
}

bool path_equal(const char *path, const char *other)
{
    return other && path_is_windows(other) ? str_eq(path_below(path, other), "") : str_eq(path, other);
}

bool paths_have(const string_list *paths, const char *path)
{
    EACH (item, paths)
        if (path_equal(item, path))
            return true;
    return false;
}

const char *path_key(struct arena *arena, const char *path)
{
    if (!path_is_windows(path))
        return path;
    return case_fold(arena, path_with_backslashes(arena, path_without_end_slashes(arena, path)));
}

static string_list folded_parts(struct arena *arena, const char *path, const char *slashes)
{
    string_list parts = str_words(arena, path, slashes);
    string_list kept = {0};
    EACH (part, &parts) {
        if (str_eq(part, ".."))
            list_truncate(&kept, kept.count ? kept.count - 1 : 0);
        else if (!str_eq(part, "."))
            list_add(arena, &kept, part);
    }
    return kept;
}

static const char *without_prefix(struct arena *arena, const char *path)
{
    if (!str_starts(path, "\\\\?\\") && !str_starts(path, "\\\\.\\"))
        return path;
    const char *rest = path + 4;
    if (case_after(rest, "UNC\\"))
        return str_format(arena, "\\%s", rest + 3);
    return !has_drive(rest) ? path : !rest[2] ? str_format(arena, "%s\\", rest) : rest[2] == '\\' ? rest : path;
}

static const char *fold_on_windows(struct arena *arena, const char *path)
{
    bool is_verbatim = str_starts(path, "\\\\?\\");
    path = without_prefix(arena, path_with_backslashes(arena, path));
    size_t root = root_length(path);
    string_list parts = folded_parts(arena, path + root, SLASHES);
    const char *slash = has_drive(path) || !parts.count ? "" : "\\";
    char *folded = str_format(arena, "%.*s%s%s", (int)root, path, slash, strings_join(arena, &parts, "\\"));
    if (has_drive(folded))
        folded[0] = (char)(folded[0] & ~' ');
    for (size_t end = strlen(folded); !is_verbatim && end > root && strchr(". \\", folded[end - 1]); end--)
        folded[end - 1] = '\0';
    return folded;
}

const char *path_fold(struct arena *arena, const char *path)
{
    if (path_is_windows(path))
        return fold_on_windows(arena, path);
    string_list parts = folded_parts(arena, path, "/");
    return str_format(arena, "/%s", strings_join(arena, &parts, "/"));
}
