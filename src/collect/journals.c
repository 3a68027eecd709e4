#include "collect/journals.h"

#include "base/path.h"
#include "formats/text.h"
#include "host/file.h"
#include "host/folder.h"
#include "host/identity.h"

#include <stdlib.h>

const char *journals_folder(const struct host *host, bool of_system)
{
    if (host_is_windows(host)) {
        const char *data = of_system ? NULL : host_getenv(host, "LOCALAPPDATA");
        return data && path_is_windows(data) ? path_join(host->arena, data, "whyload") : NULL;
    }
    const char *state = host_getenv(host, "XDG_STATE_HOME");
    const char *home = host_getenv(host, "HOME");
    if (of_system)
        return "/var/lib/whyload";
    if (str_starts(state, "/"))
        return path_join(host->arena, state, "whyload");
    return str_starts(home, "/") ? path_join(host->arena, home, ".local/state/whyload") : NULL;
}

const char *journal_file_name(struct arena *arena, const struct journal *journal)
{
    return str_format(arena, "%06u-%s.%s", journal->number, journal->host,
                      journal->is_unfinished ? "unfinished" : "json");
}

/* Null if the name is not a journal's. */
static struct journal *journal_named(struct arena *arena, const char *name)
{
    const char *dash = strchr(name, '-');
    const char *dot = strrchr(name, '.');
    if (!dash || !dot || dot < dash)
        return NULL;
    struct journal *journal = NEW(arena, struct journal, .host = str_copy(arena, dash + 1, (size_t)(dot - dash - 1)),
                                  .number = (unsigned)strtoul(name, NULL, 10), .is_unfinished = !str_eq(dot, ".json"));
    return str_eq(journal_file_name(arena, journal), name) ? journal : NULL;
}

/* The other system would take its paths for relative ones. */
static bool is_of_other_system(const struct host *host, const struct journal *journal)
{
    bool differs = false;
    EACH (change, &journal->changes)
        differs |= path_is_windows(change->path) != host_is_windows(host);
    EACH (install, &journal->installs)
        differs |= (install->prefix && path_is_windows(install->prefix)) != host_is_windows(host);
    return differs;
}

journal_list journals_read(struct host *host, const char *folder)
{
    journal_list journals = {0};
    if (!folder || !host_glance(host, folder))
        return journals;
    EACH (name, &host_list(host, folder)->names) {
        struct journal *journal = journal_named(host->arena, name);
        if (!journal)
            continue;
        journal->path = host_in_real_folder(host, path_join(host->arena, folder, name));
        struct bytes file = host_read_bytes(host, journal->path);
        journal_parse(host->arena, file.data ? text_decode(host->arena, file) : NULL, journal);
        if (is_of_other_system(host, journal)) {
            journal->problem = "was written on another operating system";
            journal->changes.count = journal->installs.count = 0;
        }
        EACH (change, &journal->changes)
            if (change->is_masked)
                change_unmask(host->arena, change, host_read_text(host, change->path));
        list_add(host->arena, &journals, journal);
    }
    return journals;
}
