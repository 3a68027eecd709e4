/* loader_calls ROOT PROGRAM makes the calls on standard input in a modelled process, as loader_calls.py makes them in a
 * real one. Each line is a call, a number and a text, with tabs between them. */
#include "base/buffer.h"
#include "loader/pe/win32.h"

#include <stdio.h>
#include <stdlib.h>

static void load_library(struct arena *arena, struct process *process, const char *name, unsigned flags)
{
    const struct load *load = process_facts(process);
    size_t first = load->objects.count;
    process_dlopen(process, load->program,
                   &(struct dlopen_call){.names = strings_of_one(arena, name), .flags = flags, .may_fail = true});
    printf("%d", process_last_error(process));
    for (size_t i = first; i < load->objects.count; i++)
        if (!load->objects.items[i]->unloaded)
            printf("\t%s", load->objects.items[i]->real_path);
    putchar('\n');
}

int main(int count, char **words)
{
    static const struct process_options options;
    struct arena arena = {0};
    struct host host;
    if (count != 3 || host_open(&host, &arena, words[1]) != 0)
        return 2;
    struct catalog *catalog = catalog_new(&arena);
    struct process *process = NULL;
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        string_list cells = str_split(&arena, line, "\t\n");
        const char *call = cells.items[0];
        unsigned number = (unsigned)strtoul(cells.items[1], NULL, 10);
        const char *text = cells.items[2];
        if (str_eq(call, "start")) {
            host.cwd = text;
            process = process_new(catalog, &host, &options);
            process_exec(process, words[2], words[2]);
        } else if (str_eq(call, "path")) {
            process_setenv(process, "PATH", text);
        } else if (str_eq(call, "add")) {
            process_add_dll_directory(process, text);
        } else if (str_eq(call, "remove")) {
            process_remove_dll_directory(process, text);
        } else if (str_eq(call, "set")) {
            process_set_dll_directory(process, number ? text : NULL);
        } else if (str_eq(call, "default")) {
            process_set_default_dll_directories(process, number);
        } else if (process) {
            load_library(&arena, process, text, number);
        }
    }
    host_close(&host);
    arena_free(&arena);
    return 0;
}
