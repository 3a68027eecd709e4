#include "collect/ld_so_conf.h"

#include "base/path.h"
#include "host/file.h"
#include "host/folder.h"

#include <ctype.h>

struct reader {
    struct host *host;
    string_list files; /* read so far, since they can include each other */
    string_list folders;
};

static void read_file(struct reader *reader, const char *path);

static void include(struct reader *reader, const char *including_file, const char *patterns)
{
    struct arena *arena = reader->host->arena;
    string_list words = str_words(arena, patterns, " \t");
    EACH (pattern, &words) {
        string_list files = host_glob(reader->host, path_join(arena, path_folder(arena, including_file), pattern));
        EACH (file, &files)
            read_file(reader, file);
    }
}

static void read_file(struct reader *reader, const char *path)
{
    struct arena *arena = reader->host->arena;
    const char *real_path = host_real_path(reader->host, path);
    if (!real_path || strings_have(&reader->files, real_path))
        return;
    list_add(arena, &reader->files, real_path);
    string_list lines = str_words(arena, host_read_text(reader->host, path), "\n");
    EACH (whole_line, &lines) {
        const char *line = str_trim(arena, str_until(arena, whole_line, "#"));
        const char *patterns = str_after(line, "include");
        if (patterns && isblank((unsigned char)*patterns))
            include(reader, path, patterns);
        else if (line[0] == '/') /* "=libc6" may follow a folder */
            strings_add_once(arena, &reader->folders,
                             path_without_end_slashes(arena, str_trim(arena, str_until(arena, line, "="))));
    }
}

string_list ld_so_conf_folders(struct host *host)
{
    struct reader reader = {.host = host};
    read_file(&reader, "/etc/ld.so.conf");
    return reader.folders;
}
