#include "collect/python/venv.h"

#include "base/path.h"
#include "host/folder.h"

/* Tools keep environments of their own, as in /opt/poetry, so the usual names come first. */
const char *venv_of_image(struct host *host)
{
    static const char *const ranks[] = {
        "/venv /.venv /env /*/venv /*/.venv /*/env /home/*/venv /home/*/.venv /home/*/*/.venv /usr/src/*/venv "
        "/usr/src/*/.venv /opt/*/.venv /opt/conda /opt/miniconda* /opt/miniforge*",
        "/* /opt/* /srv/*"};
    struct arena *arena = host->arena;
    string_list found = {0};
    for (size_t i = 0; i < COUNT(ranks) && !found.count; i++) {
        string_list patterns = str_words(arena, ranks[i], " ");
        EACH (pattern, &patterns) {
            string_list folders = host_glob(host, pattern);
            EACH (folder, &folders) {
                struct found python = host_find(host, path_join(arena, folder, "bin/python"));
                if ((python.node || python.link) && (host_exists(host, path_join(arena, folder, "pyvenv.cfg")) ||
                                                     host_exists(host, path_join(arena, folder, "conda-meta"))))
                    strings_add_once(arena, &found, host_real_path(host, folder));
            }
        }
    }
    return found.count == 1 ? path_join(arena, found.items[0], "bin/python") : NULL;
}

/* A shell skips a dangling link, and starts the next Python on PATH. */
static void find_dead_python(struct host *host, struct survey *survey)
{
    struct arena *arena = host->arena;
    string_list folders = str_words(arena, host_getenv(host, "PATH"), ":");
    EACH (folder, &folders) {
        const char *program = path_join(arena, folder, "python");
        struct found found = host_find(host, program);
        if (found.node || host_exists(host, path_join(arena, folder, "python3")))
            return;
        if (found.link && host_exists(host, path_join(arena, path_folder(arena, folder), "pyvenv.cfg"))) {
            survey->dead_python = program;
            survey->dead_link_to = found.real_path;
            return;
        }
    }
}

/* The system's Python was upgraded under the environment, which links to it. */
static const char *stranded_site(struct host *host, const struct python *python)
{
    if (!python->prefix || !host_exists(host, path_join(host->arena, python->prefix, "pyvenv.cfg")))
        return NULL;
    string_list sites = host_glob(host, path_join(host->arena, python->prefix, "lib/python3*/site-packages"));
    EACH (site, &sites)
        if (strings_have(&python->path, site))
            return NULL;
    return sites.count ? list_last(&sites) : NULL;
}

void venv_check(struct host *host, const char *named, const struct python *python, struct survey *survey)
{
    if (host_is_windows(host)) /* there the interpreter is no link, and site-packages names no release */
        return;
    if (!named)
        find_dead_python(host, survey);
    if (python)
        survey->stranded = stranded_site(host, python);
}
