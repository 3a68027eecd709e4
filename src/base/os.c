#include "base/os.h"

#include "base/buffer.h"
#include "base/letter_case.h"

static const struct os_descriptor descriptors[] = {
    [OS_LINUX] = {.id = OS_LINUX,
                  .name = "Linux",
                  .list_separator = ":",
                  .library_variable = "LD_LIBRARY_PATH",
                  .home_variable = "HOME",
                  .program_suffix = "",
                  .jvm_library = "libjvm.so",
                  .base_library = "libc.so.6",
                  .cuda_driver = "libcuda.so.1"},
    [OS_WINDOWS] = {.id = OS_WINDOWS,
                    .name = "Windows",
                    .list_separator = ";",
                    .library_variable = "PATH",
                    .home_variable = "USERPROFILE",
                    .program_suffix = ".exe",
                    .jvm_library = "jvm.dll",
                    .base_library = "kernel32.dll",
                    .cuda_driver = "nvcuda.dll",
                    .ignores_case = true},
};

const struct os_descriptor *os_descriptor(enum os os)
{
    return &descriptors[os == OS_WINDOWS ? OS_WINDOWS : OS_LINUX];
}

bool os_same_name(const struct os_descriptor *os, const char *name, const char *other)
{
    return os->ignores_case ? case_eq(name, other) : str_eq(name, other);
}

string_list os_split_list(struct arena *arena, const struct os_descriptor *os, const char *text)
{
    if (os->id != OS_WINDOWS)
        return str_split(arena, text, os->list_separator);
    string_list folders = {0};
    while (text && *text) {
        struct buffer folder = buffer_new(arena);
        for (bool is_quoted = false; *text && (is_quoted || *text != ';'); text++)
            if (*text == '"')
                is_quoted = !is_quoted;
            else
                buffer_add_char(&folder, *text);
        if (folder.length)
            list_add(arena, &folders, folder.text);
        text += *text == ';';
    }
    return folders;
}

const char *os_join_list(struct arena *arena, const struct os_descriptor *os, const string_list *folders)
{
    return strings_join(arena, folders, os->list_separator);
}
