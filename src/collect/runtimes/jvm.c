#include "collect/runtimes/jvm.h"

#include "base/limit.h"
#include "base/path.h"
#include "host/command.h"
#include "host/folder.h"

#include <string.h>

/* The shallowest, as JPype takes it. */
static const char *library_below(struct host *host, const char *home)
{
    string_list queue = {0};
    list_add(host->arena, &queue, home);
    for (size_t i = 0; home && i < queue.count && !limit_reached(LIMIT_JAVA_FOLDERS, i); i++) {
        const char *folder = queue.items[i];
        const struct listing *listing = host_list(host, folder);
        if (strings_have(&listing->names, host->os->jvm_library) && !str_ends(folder, "/cacao") &&
            !str_ends(folder, "/jamvm"))
            return path_join(host->arena, folder, host->os->jvm_library);
        EACH (name, &listing->subfolders)
            list_add(host->arena, &queue, path_join(host->arena, folder, name));
    }
    return NULL;
}

static const char *library_of_java_home(struct host *host)
{
    const char *home = host_getenv(host, "JAVA_HOME");
    return home && *home ? library_below(host, host_real_path(host, home)) : NULL;
}

static const char *home_of_program(struct host *host, const char *java)
{
    const char *real = java ? host_real_path(host, java) : NULL;
    return real ? path_folder(host->arena, path_folder(host->arena, real)) : NULL;
}

const char *jvm_of_jpype(struct catalog *catalog, struct host *host, const struct load *load)
{
    static const char *const parents[] = {"/usr/lib/jvm", "/usr/java", "/opt/sun"};
    const char *library = library_of_java_home(host);
    if (host_is_windows(host))
        return jvm_of_jpype_on_windows(catalog, host, load, library);
    library = library ? library : library_below(host, home_of_program(host, "/usr/bin/java"));
    for (size_t i = 0; !library && i < COUNT(parents); i++) {
        EACH (name, &host_list(host, parents[i])->names) {
            const char *home = host_real_path(host, path_join(host->arena, parents[i], name));
            const char *own = home && host_is_folder(host, home) ? path_name(home) : "";
            if (strcasestr(own, "jre") || strcasestr(own, "jdk") || strcasestr(own, "java"))
                return library_below(host, home); /* the first one ends the search, with a JVM or without */
        }
    }
    return library;
}

static bool is_java_home(struct host *host, const char *home)
{
    bool has_mark =
        host_exists(host, path_join(host->arena, home, "release")) ||
        host_exists(host, path_join(host->arena, home, host_is_windows(host) ? "bin/java.exe" : "bin/java"));
    string_list layouts =
        str_words(host->arena, host_is_windows(host) ? "bin/* jre/bin/*" : "lib/server jre/lib/*/* lib/*/* lib/*", " ");
    EACH (layout, &layouts)
        if (has_mark &&
            host_glob(host, path_join(host->arena, path_join(host->arena, home, layout), host->os->jvm_library)).count)
            return true;
    return false;
}

static const char *machine_of(struct catalog *catalog, struct host *host, const char *library)
{
    const struct pe *pe = host_is_windows(host) ? catalog_sound_pe(catalog, host, library) : NULL;
    const struct image *image = host_is_windows(host) ? NULL : catalog_sound_image(catalog, host, library);
    return pe ? pe_machine_name(pe->machine) : image ? elf_machine_name(host->arena, image->elf) : NULL;
}

static void add_jvm(struct catalog *catalog, struct host *host, struct jvms *jvms, const char *home)
{
    home = home ? host_real_path(host, home) : NULL;
    const char *library = home && is_java_home(host, home) ? library_below(host, home) : NULL;
    const char *machine = library ? machine_of(catalog, host, library) : NULL;
    EACH (other, &jvms->installed)
        machine = str_eq(other->library, library) ? NULL : machine;
    if (machine)
        list_add(host->arena, &jvms->installed,
                 NEW(host->arena, struct jvm, .home = home, .library = library, .machine = machine));
}

static string_list java_homes_on_linux(struct host *host)
{
    struct arena *arena = host->arena;
    string_list homes = {0};
    if (host_getenv(host, "CONDA_PREFIX"))
        list_add(arena, &homes, path_join(arena, host_getenv(host, "CONDA_PREFIX"), "lib/jvm"));
    string_list patterns = str_words(arena,
                                     "/usr/lib/jvm/* /usr/java/* /usr/local/*j[dr][ke]* /opt/* /opt/*/* "
                                     "~/.sdkman/candidates/java/* ~/.jdks/* ~/*j[dr][ke]* ~/*/jbr "
                                     "~/.local/share/JetBrains/Toolbox/apps/*/jbr /snap/*/current/jbr",
                                     " ");
    EACH (pattern, &patterns) {
        string_list matches = host_glob(host, host_expand_home(host, pattern));
        list_add_all(arena, &homes, &matches);
    }
    return homes;
}

struct jvms *jvms_collect(struct catalog *catalog, struct host *host, const struct target *target, bool by_jpype)
{
    struct arena *arena = host->arena;
    const char *java_home = host_getenv(host, "JAVA_HOME");
    struct jvms *jvms =
        NEW(arena, struct jvms, .java_home = java_home && *java_home ? java_home : NULL,
            .home_has_jvm = library_of_java_home(host) != NULL,
            .chosen = by_jpype ? jvm_of_jpype(catalog, host, target->load) : NULL, .by_jpype = by_jpype);
    if (jvms->java_home) { /* people name its bin folder or the program, and cmd keeps their quotes */
        const char *meant = *java_home == '"' ? str_until(arena, java_home + 1, "\"") : java_home;
        add_jvm(catalog, host, jvms, meant);
        add_jvm(catalog, host, jvms, path_folder(arena, path_without_end_slashes(arena, meant)));
        add_jvm(catalog, host, jvms, home_of_program(host, meant));
    }
    add_jvm(catalog, host, jvms, home_of_program(host, host_which(host, "java")));
    string_list homes = host_is_windows(host) ? java_homes_on_windows(host, target->python) : java_homes_on_linux(host);
    EACH (home, &homes)
        add_jvm(catalog, host, jvms, home);
    return jvms;
}
