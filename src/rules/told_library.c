/* Causes of a lost library that show in a story rather than in files: who started it, and what was set. */
#include "base/path.h"
#include "facts/soname.h"
#include "facts/tables.h"
#include "rules/install.h"
#include "rules/told.h"

static const struct copy *usable(const struct judge *judge, const struct request *request, enum copy_match match)
{
    return find_copy(judge, request->name, match, COPY_USABLE);
}

static bool is_distributions(const struct judge *judge, const struct request *request)
{
    table known = table_load(judge->arena, TABLE_SYSTEM_PACKAGES);
    return table_find(&known, "library", request->name) != NULL;
}

/* Whether the folder's name suggests that the library is in it. */
static bool might_hold(const struct judge *judge, const char *folder, const struct request *request)
{
    const struct copy *copy = usable(judge, request, COPY_EXACT);
    const char *stem = str_until(judge->arena, request->name + (str_starts(request->name, "lib") ? 3 : 0), "._-");
    if (copy && !copy->is_presumed)
        return str_eq(copy->folder, folder);
    bool is_cudas = soname_cuda_package(judge->arena, request->name) && strcasestr(folder, "cud");
    return is_cudas || (strlen(stem) > 2 && strcasestr(folder, stem));
}

static const char *folder_for(const struct judge *judge, const string_list *folders, const struct request *request)
{
    EACH (folder, folders)
        if (might_hold(judge, folder, request))
            return folder;
    return NULL;
}

static bool is_dropped(const struct judge *judge, const struct request *request)
{
    const struct log_account *account = judge->facts->account;
    const char *launcher = account->launcher ? account->launcher->tag : NULL;
    bool is_other_version = usable(judge, request, COPY_OTHER_VERSION) && !usable(judge, request, COPY_EXACT);
    if (account->is_windows || account_clue(account, "fails-everywhere") ||
        folder_for(judge, &account->inherited, request))
        return false;
    if (launcher && account_clue(account, "works-elsewhere"))
        return true;
    if (is_other_version || is_distributions(judge, request) || soname_is_driver(request->name))
        return false;
    if (account->shows_its_path && folder_for(judge, &account->exported, request))
        return !str_starts(request->name, "libcudnn") || usable(judge, request, COPY_EXACT) ||
               !account->inherited.count;
    return str_eq(launcher, "sudo") || str_eq(launcher, "cron") || (launcher && account->exported.count) ||
           (account_clue(account, "path-in-python") && !account->exported.count);
}

static const char *how_to_keep(const char *launcher)
{
    if (str_eq(launcher, "sudo"))
        return "run it without sudo, or with `sudo env LD_LIBRARY_PATH=\"$LD_LIBRARY_PATH\"`; `sudo -E` does not keep "
               "it";
    if (str_eq(launcher, "cron"))
        return "set LD_LIBRARY_PATH at the top of the crontab, with every folder written out";
    if (str_eq(launcher, "systemd"))
        return "give the unit an Environment= line; `whyload env --format systemd` in the shell where it works writes "
               "it";
    if (str_eq(launcher, "a setuid bit"))
        return "link the program with an absolute RUNPATH: with privileges, the loader ignores LD_LIBRARY_PATH";
    if (launcher)
        return "give the launcher the variables of the shell where it works; `whyload env` there prints them";
    return "export it in the shell that starts the program, before it starts: ~/.bashrc reaches only new interactive "
           "shells, and setting it inside Python has no effect";
}

static void explain_dropped(const struct judge *judge, const request_list *requests)
{
    const struct log_account *account = judge->facts->account;
    const char *launcher = account->launcher ? account->launcher->tag : NULL;
    struct finding *finding = start_not_found(
        judge, "env-dropped", requests,
        launcher ? str_format(judge->arena, "not found, because LD_LIBRARY_PATH does not come through %s", launcher)
                 : "not found, because the LD_LIBRARY_PATH that was set did not reach the process");
    cite_clue(judge, &finding->evidence, account_clue(account, "works-elsewhere"));
    cite_clue(judge, &finding->evidence, account_clue(account, "path-in-python"));
    if (!launcher || !account_clue(account, "works-elsewhere"))
        add_candidates(judge, finding, "library-off-path library-missing");
    judge_suggest(judge, finding, "%s", how_to_keep(launcher));
    judge_advise(judge, finding,
                 "list the folder in a file of /etc/ld.so.conf.d, and run ldconfig; that holds for every launcher",
                 (string_list){0}, true);
}

/* An assignment that names the library's own folder, or a catch-all, is an attempt at a cure and not the cause. */
static bool is_overridden(const struct judge *judge, const struct request *request)
{
    const struct log_account *account = judge->facts->account;
    const struct copy *copy = usable(judge, request, COPY_EXACT);
    string_list folders = str_words(judge->arena, account->replaced_path ? account->replaced_path->subject : NULL, ":");
    bool is_cure = folder_for(judge, &folders, request) || (copy && copy->preferred);
    EACH (folder, &folders)
        is_cure |= folders.count == 1 && (str_starts(folder, "/usr/local/lib") || str_starts(folder, "/usr/lib") ||
                                          strcasestr(folder, "conda") || *folder == '.' || strcasestr(folder, "pwd"));
    bool is_elsewhere =
        (usable(judge, request, COPY_OTHER_VERSION) && !copy) || is_distributions(judge, request) ||
        (soname_is_driver(request->name) && !copy && !str_eq(judge->facts->system.container, "Kubernetes"));
    return folders.count && !is_cure && !is_elsewhere;
}

static void explain_overridden(const struct judge *judge, const request_list *requests)
{
    struct finding *finding = start_not_found(judge, "env-overridden", requests,
                                              "not found, and LD_LIBRARY_PATH is replaced where it should be extended");
    cite_clue(judge, &finding->evidence, judge->facts->account->replaced_path);
    add_candidates(judge, finding, "library-off-path library-missing");
    judge_suggest(judge, finding, "keep the old value: end that line with ${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}");
    judge_advise(judge, finding,
                 "where an image sets it, list the library's folder in a file of /etc/ld.so.conf.d, and run ldconfig",
                 (string_list){0}, true);
}

static void explain_misspelt(const struct judge *judge, const request_list *requests)
{
    const struct clue *variable = account_source(judge->facts->account, "misspelt");
    struct finding *finding = start_not_found(
        judge, "env-suspect", requests,
        str_format(judge->arena, "not found, and %sLD_%s is set, where the loader reads only LD_LIBRARY_PATH",
                   variable->tag ? variable->tag : "", variable->word));
    cite_clue(judge, &finding->evidence, variable);
    judge_suggest(judge, finding, "correct the name where it is set");
}

static bool path_names_file(const struct judge *judge, const struct request *request)
{
    string_list entries = str_words(judge->arena, judge->load->library_path, ":");
    EACH (entry, &entries)
        if (str_has(path_name(entry), ".so") && soname_same_family(path_name(entry), request->name))
            return true;
    return false;
}

static void explain_file_on_path(const struct judge *judge, const request_list *requests)
{
    struct finding *finding = start_not_found(
        judge, "env-suspect", requests, "not found, and LD_LIBRARY_PATH names the file, where it takes only folders");
    cite_clue(judge, &finding->evidence, account_source(judge->facts->account, "exported"));
    judge_suggest(judge, finding, "leave the file's name out of that entry");
}

static void explain_unlisted_install(const struct judge *judge, const request_list *requests)
{
    struct finding *finding = start_not_found(judge, "cache-stale", requests,
                                              "not found after an install from source, which does not run ldconfig");
    action_list actions = {0};
    action_add(judge->arena, &actions, ACTION_LDCONFIG, NULL, NULL);
    cite_clue(judge, &finding->evidence, account_clue(judge->facts->account, "made-install"));
    add_candidates(judge, finding, "library-off-path library-missing");
    judge_offer(judge, finding, "rebuild ld.so.cache", actions, true);
}

static void explain_presumed(const struct judge *judge, const request_list *requests)
{
    struct finding *finding =
        start_not_found(judge, "library-off-path", requests, "not found, although the text shows it as installed");
    add_candidates(judge, finding, "library-missing env-dropped link-broken library-wrong-version");
    judge_suggest(judge, finding, "put its folder on %s before the program starts",
                  judge->facts->account->is_windows ? "PATH" : "LD_LIBRARY_PATH");
    advise_install(judge, finding, &finding->libraries);
}

/* What `ldd` has found, it may have found by a variable that only the terminal has. */
static bool is_listed_on_path(const struct copy *copy)
{
    return copy->on_search_path && copy->told && !copy->is_presumed && !str_eq(copy->told->tag, "loaded");
}

/* The loader would have taken a sound file there. `ls` and `ldconfig -p` both show a link that leads nowhere. */
static void explain_listed_in_vain(const struct judge *judge, const request_list *requests)
{
    const struct copy *copy = usable(judge, requests->items[0], COPY_EXACT);
    bool may_be_link = str_eq(copy->told->kind, "link") || str_eq(copy->told->tag, "cached");
    bool is_narrow = str_has(copy->folder, "/i386-") || str_ends(copy->folder, "/lib32");
    const char *id = is_narrow ? "wrong-architecture" : may_be_link ? "link-broken" : "library-missing";
    struct finding *finding =
        start_not_found(judge, id, requests,
                        is_narrow ? "not found, and the copy that the text lists is of 32 bits"
                                  : "not found, although the text lists it where the loader looks");
    cite_clue(judge, &finding->evidence, copy->told);
    add_candidates(judge, finding, "link-broken library-missing wrong-architecture access-denied library-off-path");
    judge_advise(judge, finding,
                 "see whether it leads to a file for this processor; ask where the program fails, since a container or "
                 "another node has files of its own",
                 command_of(judge->arena, "file -L", copy->path), false);
}

static void explain_presumed_link(const struct judge *judge, const request_list *requests)
{
    const char *name = requests->items[0]->name;
    struct finding *finding = start_not_found(judge, "link-missing", requests,
                                              "not found by that name, although a numbered file seems to be there");
    add_candidates(judge, finding,
                   str_eq(name, "libcuda.so") ? "wsl-libcuda-link library-off-path driver-missing"
                                              : "library-off-path library-missing");
    judge_suggest(judge, finding, "make a link named %s to the numbered file, in a folder that is searched%s", name,
                  str_eq(name, "libcuda.so") ? "; link to libcuda.so.1, which outlives a driver's update" : "");
}

explain_cause *cause_in_account(const struct judge *judge, const struct request *request)
{
    const struct log_account *account = judge->facts->account;
    const struct copy *exact = usable(judge, request, COPY_EXACT);
    const struct copy *unlinked = usable(judge, request, COPY_UNLINKED);
    bool is_unheard_of = !judge_copies(judge, request->name).count && !is_distributions(judge, request);
    if (request->asked == ASKED_PRELOAD || (str_eq(request->name, "libcuda.so") && judge->facts->system.is_wsl))
        return NULL;
    if (str_eq(judge->load->libc, "musl") &&
        str_has("libresolv.so.2 libcrypt.so.1 libnsl.so.1 libc.so.6", request->name))
        return explain_wrong_libc;
    if (account_source(account, "misspelt") && !judge->load->library_path && (exact || is_unheard_of))
        return explain_misspelt;
    if (path_names_file(judge, request))
        return explain_file_on_path;
    if (is_dropped(judge, request))
        return explain_dropped;
    if (is_overridden(judge, request))
        return explain_overridden;
    if (exact && is_listed_on_path(exact))
        return explain_listed_in_vain;
    if (exact && exact->in_ld_so_conf && !account_clue(account, "ran-ldconfig"))
        return explain_cache_stale;
    if (exact ? exact->is_presumed : is_unheard_of && account_clue(account, "is-there"))
        return explain_presumed;
    if (!exact && unlinked && unlinked->is_presumed)
        return explain_presumed_link;
    bool is_own_build =
        is_unheard_of && !soname_cuda_package(judge->arena, request->name) && !soname_is_driver(request->name);
    return is_own_build && account_clue(account, "made-install") && !account_clue(account, "ran-ldconfig")
               ? explain_unlisted_install
               : NULL;
}
