#include "host/command.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"
#include "host/file.h"
#include "host/folder.h"

static const char *search_path(struct host *host, const char *name, const char *skipped_folder)
{
    const char *search = host_getenv(host, "PATH");
    string_list folders = str_split(host->arena, search ? search : "/bin:/usr/bin", ":");
    const char *not_executable = NULL;
    EACH (folder, &folders) {
        const char *path = path_join(host->arena, *folder ? folder : ".", name);
        if (!host_is_file(host, path) || str_eq(host_real_path(host, folder), skipped_folder))
            continue;
        if (host_allows(host, path, ACCESS_EXECUTE))
            return path;
        if (!not_executable)
            not_executable = path;
    }
    return not_executable;
}

static const char *program_in(struct host *host, const char *folder, const char *name)
{
    const char *path = path_join(host->arena, host_absolute(host, folder), name);
    const char *listed = host_getenv(host, "PATHEXT");
    string_list suffixes = str_words(host->arena, listed && *listed ? listed : USUAL_PATHEXT, ";");
    if (strchr(path_name(path), '.') && host_is_file(host, path))
        return path;
    EACH (suffix, &suffixes) {
        const char *program = str_format(host->arena, "%s%s", path, case_fold(host->arena, suffix));
        if (host_is_file(host, program))
            return program;
    }
    return NULL;
}

static const char *search_on_windows(struct host *host, const char *name)
{
    if (host_names_path(host, name))
        return program_in(host, ".", name);
    bool looks_here = host_shell(host) == SHELL_CMD && !host_getenv(host, "NoDefaultCurrentDirectoryInExePath");
    const char *program = looks_here ? program_in(host, ".", name) : NULL;
    string_list folders = host_getenv_list(host, "PATH");
    for (size_t i = 0; i < folders.count && !program; i++)
        program = program_in(host, folders.items[i], name);
    return program;
}

bool host_names_path(const struct host *host, const char *word)
{
    return strpbrk(word, host_is_windows(host) ? "/\\:" : "/") != NULL;
}

const char *host_which(struct host *host, const char *name)
{
    return host_is_windows(host) ? search_on_windows(host, name) : search_path(host, name, NULL);
}

static string_list versions_in_file(struct host *host, const char *path)
{
    string_list versions = {0};
    string_list lines = str_words(host->arena, host_read_text(host, path), "\r\n");
    EACH (line, &lines) {
        string_list words = str_words(host->arena, line, " \t");
        if (words.count && words.items[0][0] != '#')
            list_add(host->arena, &versions, words.items[0]);
    }
    return versions;
}

static string_list selected_versions(struct host *host, const char *pyenv_root)
{
    string_list versions = str_words(host->arena, host_getenv(host, "PYENV_VERSION"), ":");
    const char *chosen_folder = host_getenv(host, "PYENV_DIR");
    const char *folder = host_real_path(host, chosen_folder && *chosen_folder ? chosen_folder : ".");
    for (; folder && !versions.count; folder = str_eq(folder, "/") ? NULL : path_folder(host->arena, folder))
        versions = versions_in_file(host, path_join(host->arena, folder, ".python-version"));
    if (!versions.count)
        versions = versions_in_file(host, path_join(host->arena, pyenv_root, "version"));
    list_add(host->arena, &versions, "system");
    return versions;
}

/* "3.11" means the newest 3.11.x. */
static const char *installed_version(struct host *host, const char *versions_folder, const char *wanted)
{
    const char *best = NULL;
    EACH (name, &host_list(host, versions_folder)->names)
        if (version_is_valid(str_after(str_after(name, wanted), ".")) && (!best || version_compare(name, best) > 0))
            best = name;
    const char *exact = path_join(host->arena, versions_folder, wanted);
    return best && !host_exists(host, exact) ? path_join(host->arena, versions_folder, best) : exact;
}

bool host_is_shim(struct host *host, const char *path)
{
    const char *shim = host_in_real_folder(host, path);
    return str_eq(path_name(path_folder(host->arena, shim)), "shims") && bytes_start_with(host_map(host, shim), "#!") &&
           str_has(host_read_text(host, shim), "PYENV_ROOT");
}

const char *host_behind_shim(struct host *host, const char *path)
{
    if (!host_is_shim(host, path))
        return NULL;
    const char *shim = host_in_real_folder(host, path);
    const char *shims = path_folder(host->arena, shim);

    const char *pyenv_root = path_folder(host->arena, shims);
    string_list versions = selected_versions(host, pyenv_root);
    EACH (version, &versions) {
        if (str_eq(version, "system")) {
            const char *program = search_path(host, path_name(shim), shims);
            if (program)
                return program;
            continue;
        }
        const char *prefix = installed_version(host, path_join(host->arena, pyenv_root, "versions"), version);
        const char *program = str_format(host->arena, "%s/bin/%s", prefix, path_name(shim));
        if (host_is_file(host, program))
            return program;
    }
    return NULL;
}
