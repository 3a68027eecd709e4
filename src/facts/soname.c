#include "facts/soname.h"

#include "base/letter_case.h"
#include "facts/tables.h"

#include <ctype.h>

static const char *suffix_of(const char *name)
{
    for (const char *at = strstr(name, ".so"); at; at = strstr(at + 1, ".so"))
        if (at[3] == '\0' || at[3] == '.')
            return at;
    return NULL;
}

bool soname_is_plausible(const char *name)
{
    return suffix_of(name) != NULL;
}

bool soname_is_foreign(const char *name)
{
    return str_ends(name, ".dll") || str_ends(name, ".dylib");
}

static size_t stem_length(const char *name)
{
    const char *suffix = suffix_of(name);
    return suffix ? (size_t)(suffix - name) : strlen(name);
}

const char *soname_stem(struct arena *arena, const char *name)
{
    return str_copy(arena, name, stem_length(name));
}

const char *soname_version(const char *name)
{
    return str_after(suffix_of(name), ".so.");
}

static size_t family_length(const char *name)
{
    size_t length = stem_length(name);
    size_t letters = length;
    while (letters && (isdigit((unsigned char)name[letters - 1]) || name[letters - 1] == '.'))
        letters--;
    bool dashed = letters && letters < length && name[letters - 1] == '-';
    return dashed ? letters - 1 : length;
}

bool soname_same_family(const char *name, const char *other)
{
    size_t length = family_length(name);
    return strncmp(name, other, length) == 0 && family_length(other) == length;
}

bool soname_poses(const char *name, const char *own)
{
    return own && !str_ends(name, ".so") && soname_same_family(own, name) && !str_starts(own, name) &&
           !str_starts(name, own);
}

const char *soname_of_dll(struct arena *arena, const char *name)
{
    const char *mark = strstr(name, "64_");
    if (!mark || !str_ends(name, ".dll") || !isdigit((unsigned char)mark[3]))
        return name;
    const char *digits = mark + 3;
    int length = (int)strspn(digits, "0123456789");
    int major = length == 3 || (length == 2 && *digits >= '5') ? length - 1 : length;
    const char *version =
        str_format(arena, "%.*s%s%.*s", major, digits, major < length ? "." : "", length - major, digits + major);
    if (str_starts(name, "cublaslt64_")) /* a loaded DLL's name is in small letters */
        return str_format(arena, "libcublasLt.so.%s", version);
    return str_format(arena, "lib%.*s.so.%s", (int)(mark - name), name, version);
}

bool soname_is_cuda_driver(const char *name)
{
    return str_eq(name, "libcuda.so.1") || case_eq(name, "nvcuda.dll");
}

const char *dll_of_soname(struct arena *arena, const char *soname)
{
    if (!soname || !soname_version(soname))
        return NULL;
    if (str_eq(soname, "libcuda.so.1"))
        return "nvcuda.dll";
    string_list numbers = str_words(arena, soname_version(soname), ".");
    const char *stem = str_after(soname_stem(arena, soname), "lib");
    const char *end = !str_eq(stem, "nvrtc") ? "" : numbers.count > 1 ? "_0" : "0_0";
    return str_format(arena, "%s64_%s%s.dll", stem, strings_join(arena, &numbers, ""), end);
}

bool soname_is_driver(const char *name)
{
    return soname_is_cuda_driver(name) || str_eq(name, "libnvidia-ml.so.1");
}

bool soname_is_part_of_driver(const char *name)
{
    /* The container toolkit and the EGL platforms are projects of their own. */
    if (str_starts(name, "libnvidia-"))
        return !str_starts(name, "libnvidia-container") && !str_starts(name, "libnvidia-egl-");
    return soname_is_cuda_driver(name) || str_starts(name, "libcuda.so") || str_starts(name, "libnvcuvid.so") ||
           str_starts(name, "libnvoptix.so");
}

string_list soname_cuda_releases(struct arena *arena, const char *name)
{
    string_list releases = {0};
    name = soname_of_dll(arena, name);
    const char *column = str_after(soname_stem(arena, name), "lib");
    table rows = table_load(arena, TABLE_CUDA_SONAMES);
    EACH (row, &rows)
        if (!str_eq(column, "cuda") && str_eq(row_get(row, column), soname_version(name)))
            list_add(arena, &releases, row_get(row, "cuda"));
    return releases;
}

const struct row *soname_cuda_package(struct arena *arena, const char *name)
{
    name = soname_of_dll(arena, name);
    table packages = table_load(arena, TABLE_CUDA_PACKAGES);
    return table_find(&packages, "library", str_starts(name, "libcudnn_") ? "libcudnn" : soname_stem(arena, name));
}
