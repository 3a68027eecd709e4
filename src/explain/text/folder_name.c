#include "explain/text/folder_name.h"

#include "base/str.h"

enum { REACH = 240 };

static bool ends_path(char c)
{
    return !c || strchr(" \n\v\"'`:,;()", c);
}

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

static bool is_cpp_source(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && str_has_word(".cc .cpp .cu .cuh .h", extension);
}

static bool follows(const char *at, const char *word)
{
    for (size_t left = strlen(word); left; left--)
        if (*--at != word[left - 1])
            return false;
    return true;
}

bool is_in_users_folder(const char *at)
{
    char rest[REACH + 1] = {0};
    for (size_t i = 0; i < REACH && !ends_path(at[i]); i++)
        rest[i] = at[i];
    if (!strpbrk(rest, "/\\"))
        return false;
    if (str_has(rest, "-packages"))
        return true;
    const char *start = at;
    while (at - start < REACH && !ends_path(start[-1]) && !is_separator(start[-1]))
        start--;
    if (!is_separator(start[-1]) || is_cpp_source(rest))
        return false;
    while (at - start < REACH && is_separator(start[-1]))
        start--;
    /* Dots stand for what a paste leaves out, or lead from one package to another. */
    return !follows(start, "packages") && !follows(start, "..");
}
