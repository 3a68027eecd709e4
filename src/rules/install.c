#include "rules/install.h"

#include "base/path.h"
#include "base/version.h"
#include "facts/soname.h"
#include "facts/tables.h"

#include <stdlib.h>

static string_list tool_command(const struct judge *judge, bool by_conda, const char *words, const char *package)
{
    const struct python *python = judge->target->python;
    string_list command = {0};
    list_add(judge->arena, &command, by_conda ? python->conda : python->program);
    string_list rest = command_of(judge->arena, words, by_conda ? python->prefix : NULL);
    EACH (word, &rest)
        list_add(judge->arena, &command, word);
    if (package)
        list_add(judge->arena, &command, package);
    return command;
}

string_list install_command(const struct judge *judge, bool by_conda, const char *package)
{
    return tool_command(judge, by_conda, by_conda ? "install -c conda-forge -p" : "-m pip install", package);
}

static void add_command(const struct judge *judge, action_list *actions, string_list command)
{
    action_add(judge->arena, actions, ACTION_RUN, NULL, NULL)->values = command;
}

static void add_reinstall(const struct judge *judge, action_list *actions, const struct package *package)
{
    if (!package->conda_build) {
        const char *exact = str_format(judge->arena, "%s==%s", package->name, package->version);
        add_command(judge, actions, tool_command(judge, false, "-m pip install --no-deps --force-reinstall", exact));
        return;
    }
    /* Not --force-reinstall: with an empty package cache, mamba removes the package and then fails. */
    const char *exact = str_format(judge->arena, "%s=%s=%s", package->name, package->version, package->conda_build);
    add_command(judge, actions, tool_command(judge, true, "remove -y --force -p", package->name));
    add_command(judge, actions, install_command(judge, true, exact));
}

static const char *pip_name(struct arena *arena, const struct row *row, const char *cuda)
{
    const char *pattern = row_get(row, "pip");
    const char *name = str_until(arena, pattern, "*%");
    if (!version_at_least(cuda, "11"))
        return NULL;
    if (str_ends(pattern, "*") && version_at_least(cuda, "13"))
        return name;
    return str_format(arena, "%s-cu%s", name, version_prefix(arena, cuda, 1));
}

static const char *conda_name(const struct row *row, const char *cuda)
{
    bool own_package = version_at_least(cuda, "12") || str_ends(row_get(row, "pip"), "%");
    return own_package ? row_get(row, "conda") : "cudatoolkit";
}

static const struct package *find_installed(const struct framework *framework, const char *name, bool from_conda)
{
    EACH (package, &framework->installed)
        if ((package->conda_build != NULL) == from_conda && str_eq(package->name, name))
            return package;
    return NULL;
}

/* Whether an installed package's version shows that it is of another major release than the soname's. */
static bool is_other_release(struct arena *arena, const struct framework *framework, const struct package *package)
{
    bool is_cudnn = str_has(package->name, "cudnn");
    const struct package *marker = package; /* a wheel has the CUDA release in its name, so that one is right */
    if (!is_cudnn && !str_eq(package->name, "cudatoolkit"))
        marker = package->conda_build ? find_installed(framework, "cuda-version", true) : NULL;
    const char *wanted = version_prefix(arena, is_cudnn ? framework->cudnn : framework->cuda, 1);
    return marker && wanted && !str_eq(version_prefix(arena, marker->version, 1), wanted);
}

static const char *requirement(struct arena *arena, const struct framework *framework, const char *name)
{
    if (str_has(name, "cudnn") && framework->cudnn)
        return str_format(arena, "%s>=%s,<%ld", name, framework->cudnn, strtol(framework->cudnn, NULL, 10) + 1);
    return str_eq(name, "cudatoolkit") ? str_format(arena, "%s=%s", name, framework->cuda) : name;
}

struct shopping {
    action_list actions;
    string_list again; /* packages that are installed, but lack the file */
    string_list fresh;
    bool fresh_by_conda;
};

static void shop_for(const struct judge *judge, const struct row *row, struct shopping *list)
{
    struct arena *arena = judge->arena;
    const struct framework *framework = judge->target->framework;
    const char *names[] = {pip_name(arena, row, framework->cuda), conda_name(row, framework->cuda)};
    for (size_t by_conda = COUNT(names); by_conda-- > 0;) {
        const struct package *package = find_installed(framework, names[by_conda], by_conda);
        if (package && !is_other_release(arena, framework, package)) {
            if (!strings_have(&list->again, package->name))
                add_reinstall(judge, &list->actions, package);
            list_add(arena, &list->again, package->name);
            return;
        }
    }
    if (!list->fresh_by_conda && framework->cuda_extra)
        strings_add_once(arena, &list->fresh, framework->cuda_extra);
    else if (names[list->fresh_by_conda])
        strings_add_once(arena, &list->fresh, requirement(arena, framework, names[list->fresh_by_conda]));
    if (list->fresh_by_conda && version_at_least(framework->cuda, "12"))
        strings_add_once(arena, &list->fresh,
                         str_format(arena, "cuda-version=%s", version_prefix(arena, framework->cuda, 1)));
}

static void advise_for_framework(const struct judge *judge, struct finding *finding, const string_list *names)
{
    const struct framework *framework = judge->target->framework;
    bool pip_has_it = version_at_least(framework->cuda, "11") && !framework->from_conda;
    struct shopping list = {.fresh_by_conda = judge->target->python->conda && !(pip_has_it && framework->cuda_extra)};
    EACH (name, names)
        shop_for(judge, soname_cuda_package(judge->arena, name), &list);
    string_list command = install_command(judge, list.fresh_by_conda, NULL);
    EACH (package, &list.fresh)
        list_add(judge->arena, &command, package);
    if (list.fresh.count)
        add_command(judge, &list.actions, command);
    const char *summary = list.fresh.count
                              ? "install what this build needs, then run whyload again"
                              : "install the package again: it is listed as installed, but has lost this file";
    if (!list.actions.count)
        summary = str_format(
            judge->arena, "install CUDA %s and cuDNN %s, from NVIDIA or in a conda environment, then run whyload again",
            framework->cuda, framework->cudnn ? framework->cudnn : "for it");
    judge_offer(judge, finding, summary, list.actions, false);
}

static void advise_toolkit(const struct judge *judge, struct finding *finding, const char *name)
{
    string_list releases = soname_cuda_releases(judge->arena, name);
    const char *source =
        releases.count ? str_format(judge->arena, "CUDA %s", releases.items[0]) : "NVIDIA's package of it";
    if (releases.count > 1)
        source = str_format(judge->arena, "a CUDA from %s to %s", releases.items[0], list_last(&releases));
    judge_suggest(judge, finding, "install %s, which has %s; it can stand beside other versions", source, name);
}

static void advise_from_distribution(const struct judge *judge, struct finding *finding, const string_list *names)
{
    struct arena *arena = judge->arena;
    const char *installer = judge->facts->system.installer;
    table known = table_load(arena, TABLE_SYSTEM_PACKAGES);
    string_list install = command_of(
        arena, str_eq(installer, "apk") ? "apk add" : str_format(arena, "%s install", installer ? installer : ""),
        NULL);
    const char *unlisted = NULL;
    EACH (name, names) {
        const char *package = installer ? row_get(table_find(&known, "library", name), installer) : NULL;
        if (package && str_eq(judge->load->machine, "i386"))
            package = str_format(arena, "%s%s", package, str_eq(installer, "dnf") ? ".i686" : ":i386");
        if (package)
            strings_add_once(arena, &install, package);
        else if (!unlisted)
            unlisted = name;
    }
    if (installer && install.count > 2)
        judge_advise(judge, finding, "install the distribution's package", install, true);
    if (!unlisted)
        return;
    string_list search = {0};
    if (str_eq(installer, "apt-get"))
        search = command_of(arena, "apt-file search", unlisted);
    else if (installer)
        search = command_of(arena, str_eq(installer, "dnf") ? "dnf provides" : "apk search",
                            str_format(arena, "%s%s", str_eq(installer, "dnf") ? "*/" : "so:", unlisted));
    judge_advise(judge, finding,
                 str_format(arena, "find the package that has %s, and install it%s", unlisted,
                            str_eq(installer, "apt-get") ? "; apt-file is a package of its own" : ""),
                 search, false);
}

void advise_install(const struct judge *judge, struct finding *finding, const string_list *names)
{
    const struct framework *framework = judge->target->framework;
    string_list cuda = {0};
    string_list others = {0};
    EACH (name, names) {
        if (framework && str_has(name, "tensorflow")) {
            advise_reinstall(judge, finding, framework->folder);
            return;
        }
        if (soname_cuda_package(judge->arena, name))
            list_add(judge->arena, &cuda, name);
        else if (!str_has(name, "/"))
            list_add(judge->arena, &others, name);
    }
    if (cuda.count && framework && framework->cuda)
        advise_for_framework(judge, finding, &cuda);
    else if (cuda.count)
        advise_toolkit(judge, finding, cuda.items[0]);
    if (others.count)
        advise_from_distribution(judge, finding, &others);
}

void advise_reinstall(const struct judge *judge, struct finding *finding, const char *path)
{
    struct arena *arena = judge->arena;
    const struct framework *framework = judge->target->framework;
    string_list name = {0};
    list_add(arena, &name, path_name(path));
    bool in_environment = framework && path_within(path, judge->target->python->prefix);
    if (in_environment && framework->cuda && soname_cuda_package(arena, path_name(path))) {
        advise_for_framework(judge, finding, &name);
    } else if (framework && framework->package && path_within(path, framework->folder)) {
        action_list actions = {0};
        add_reinstall(judge, &actions, framework->package);
        judge_offer(judge, finding, "install the framework again: one of its own files is lost or damaged", actions,
                    false);
    } else {
        judge_suggest(judge, finding, "download, copy or install the file again");
    }
}
