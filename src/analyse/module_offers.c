/* Which `module load` would supply a library that is not found. */
#include "analyse/env_experiment.h"
#include "base/path.h"
#include "collect/environment/modules.h"
#include "facts/variables.h"
#include "host/find.h"

enum { MOST_OFFERS = 3, MOST_SIMULATIONS = 12 };

/* Only the folders that the module adds itself, so that it is not named just for loading another module. */
static string_list folders_with(const struct shell *shell, const struct site_module *module,
                                const string_list *libraries)
{
    string_list folders = {0};
    EACH (setter, &shell->setters)
        EACH (folder, &setter->added)
            EACH (name, libraries)
                if (str_eq(setter->variable, "LD_LIBRARY_PATH") && str_eq(setter->module, module->name) &&
                    host_exists(shell->host, path_join(shell->arena, folder, name)))
                    strings_add_once(shell->arena, &folders, folder);
    return folders;
}

static string_list changes_in(const struct shell *shell)
{
    string_list environment = shell_environment(shell);
    return variables_of_interest(shell->arena, shell->host->os, &environment);
}

string_list seek_module_offers(const struct env_experiment *experiment, struct launch *launch)
{
    struct arena *arena = experiment->arena;
    struct host *host = experiment->host;
    string_list libraries = libraries_lost(arena, experiment->analysis);
    const char *module_path = libraries.count ? modules_path(host->origin ? host->origin : host) : NULL;
    site_modules modules = modules_available(host, module_path);
    string_list folders = {0};
    size_t simulations = 0;
    EACH (module, &modules) {
        if (launch->offers.count == MOST_OFFERS || simulations == MOST_SIMULATIONS)
            break;
        struct shell *shell = shell_new(host, &host->environment, false);
        shell->module_path = module_path;
        module_load(shell, module);
        string_list own = folders_with(shell, module, &libraries);
        string_list changes = own.count ? changes_in(shell) : own;
        string_list cured = own.count ? experiment_cures(experiment, &changes) : own;
        simulations += own.count > 0;
        if (!cured.count)
            continue;
        list_add(arena, &launch->offers,
                 NEW(arena, struct module_offer, .module = module->name, .file = module->file, .cured = cured));
        EACH (folder, &own)
            strings_add_once(arena, &folders, folder);
    }
    return folders;
}
