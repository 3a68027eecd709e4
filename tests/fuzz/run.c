#include "run.h"

#include "host/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

string_list read_cases(struct arena *arena)
{
    struct bytes list = {0};
    int error = host_read_input(arena, str_format(arena, "cases/%s", program_invocation_short_name), &list);
    require(!error, "the current folder is the one that has cases/");
    return str_words(arena, (const char *)list.data, "\n");
}

/* Cutting a file to nothing first would make ext4 write it to disk. */
void replace_file(const char *path, struct bytes content)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    require(write(descriptor, content.data, content.size) == (ssize_t)content.size &&
                ftruncate(descriptor, (off_t)content.size) == 0 && close(descriptor) == 0,
            "the file can be written");
}

enum status run_line(struct arena *arena, const char *line)
{
    setenv("WHYLOAD_LIMIT", "1e9", 0); /* it would count all runs as one; libFuzzer has limits for each */
    string_list all = str_words(arena, str_format(arena, "whyload %s", line), " ");
    string_list words = {0};
    for (size_t i = 2; i < all.count; i++)
        list_add(arena, &words, all.items[i]);
    return command_start(arena, command_named(all.items[1]), &words, &all, NULL);
}
