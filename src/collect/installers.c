#include "collect/installers.h"

#include "base/path.h"
#include "formats/text.h"
#include "host/command.h"
#include "host/file.h"
#include "packages/installer.h"

enum installer_id installer_of_system(struct host *host)
{
    if (host_is_windows(host))
        return INSTALLER_WINGET;
    const char *release = host_read_text(host, "/etc/os-release");
    string_list ids = str_words(host->arena, text_setting(host->arena, release, "ID"), " ");
    string_list likes = str_words(host->arena, text_setting(host->arena, release, "ID_LIKE"), " ");
    list_add_all(host->arena, &ids, &likes);
    EACH (id, &ids) {
        enum installer_id installer = installer_of_distribution(id);
        if (installer == INSTALLER_DNF && !host_exists(host, "/usr/bin/dnf") && host_exists(host, "/usr/bin/yum"))
            return INSTALLER_YUM;
        if (installer)
            return installer;
    }
    return INSTALLER_NONE;
}

string_list account_with(struct host *host, const char *file, size_t field, const char *text)
{
    string_list lines = str_words(host->arena, host_read_text(host, file), "\n");
    EACH (line, &lines) {
        string_list fields = str_split(host->arena, line, ":");
        if (fields.count > 3 && str_eq(fields.items[field], text))
            return fields;
    }
    return (string_list){0};
}

bool user_lacks_root(struct host *host)
{
    static const char *const groups[] = {"sudo", "wheel", "admin"};
    if (host->uid == 0 || host->root || host->is_elevated || host_is_windows(host))
        return false;
    string_list user = account_with(host, "/etc/passwd", 2, str_format(host->arena, "%lu", (unsigned long)host->uid));
    for (size_t i = 0; user.count && i < COUNT(groups); i++) {
        string_list group = account_with(host, "/etc/group", 0, groups[i]);
        string_list members = str_words(host->arena, group.count ? group.items[3] : NULL, ",");
        if (strings_have(&members, user.items[0]))
            return !host_exists(host, "/usr/bin/sudo");
    }
    return true;
}

static bool has_file(struct host *host, const char *folder, const char *name)
{
    return folder && host_exists(host, path_join(host->arena, folder, name));
}

static bool is_locked_by(struct host *host, const char *folder, enum installer_id tool)
{
    return has_file(host, folder, installer_get(tool)->lock_file);
}

/* Poetry keeps its environments in a cache, and they do not record their project. So look in the current folder. */
static const char *poetry_project_here(struct host *host)
{
    for (const char *folder = host->cwd; !path_is_root(folder); folder = path_folder(host->arena, folder))
        if (is_locked_by(host, folder, INSTALLER_POETRY))
            return folder;
    return NULL;
}

static void find_project(struct host *host, const char *prefix, struct python_management *management)
{
    const char *parent = path_folder(host->arena, prefix);
    const char *project = parent;
    enum installer_id tool = INSTALLER_NONE;
    if (str_ends(path_with_slashes(host->arena, parent), "/.pixi/envs")) {
        project = path_folder(host->arena, path_folder(host->arena, parent));
        tool = INSTALLER_PIXI;
    } else if (str_ends(parent, "/pypoetry/virtualenvs") || str_ends(parent, "\\pypoetry\\Cache\\virtualenvs")) {
        project = poetry_project_here(host);
        tool = INSTALLER_POETRY;
    } else if (str_eq(path_name(prefix), ".venv") && has_file(host, project, "pyproject.toml")) {
        tool = is_locked_by(host, project, INSTALLER_UV) ? INSTALLER_UV : INSTALLER_POETRY;
    }
    /* An image often gets a project's environment and files, without the tool. */
    if (tool && is_locked_by(host, project, tool) &&
        (tool == INSTALLER_PIXI || management->lacks_pip || host_which(host, installer_get(tool)->program))) {
        management->project_tool = tool;
        management->project = project;
    }
}

struct python_management management_of_python(struct host *host, const struct python *python)
{
    const char *config = host_read_text(host, path_join(host->arena, python->prefix, "pyvenv.cfg"));
    const char *overrides = host_getenv(host, "PIP_BREAK_SYSTEM_PACKAGES");
    struct python_management management = {
        .lacks_pip = true,
        .lacks_ensurepip = !has_file(host, python->standard_library, "ensurepip/__main__.py"),
        .is_external = !config && has_file(host, python->standard_library, "EXTERNALLY-MANAGED") &&
                       !(overrides && str_has_word("1 true yes on", overrides)),
    };
    EACH (folder, &python->path)
        management.lacks_pip &= !has_file(host, folder, "pip/__main__.py");
    bool is_made_by_uv = text_setting(host->arena, config, "uv");
    if (is_made_by_uv || management.lacks_pip)
        management.prefers_uv =
            host_which(host, "uv") || (is_made_by_uv && management.lacks_pip && management.lacks_ensurepip);
    find_project(host, python->prefix, &management);
    return management;
}
