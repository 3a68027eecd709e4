#include "base/path.h"
#include "collect/runtimes/jvm.h"
#include "host/folder.h"
#include "host/registry.h"
#include "loader/pe/win32.h"

static const char *key_of(struct arena *arena, const char *product)
{
    return str_format(arena, "HKLM\\SOFTWARE\\JavaSoft\\%s", product);
}

/* JPype reads the keys of a JRE only, so a JDK of today, which registers none, goes unseen. */
static const char *registered_library(struct host *host, enum registry_view view)
{
    static const char *const products[] = {"Java Runtime Environment", "JRE"};
    for (size_t i = 0; i < COUNT(products); i++) {
        const char *key = key_of(host->arena, products[i]);
        const char *version = host_registry_text(host, view, key, "CurrentVersion");
        const char *library =
            version ? host_registry_text(host, view, str_format(host->arena, "%s\\%s", key, version), "RuntimeLib")
                    : NULL;
        if (library && *library)
            return host_absolute(host, library);
    }
    return NULL;
}

/* It passes over a JVM of another word size, and complains of that one only if it finds no other. */
const char *jvm_of_jpype_on_windows(struct catalog *catalog, struct host *host, const struct load *load,
                                    const char *in_home)
{
    const struct pe *pe = in_home ? catalog_sound_pe(catalog, host, in_home) : NULL;
    if (pe && pe_suits_load(pe, load))
        return in_home;
    const char *registered = registered_library(host, str_eq(load->machine, "i386") ? REGISTRY_32 : REGISTRY_64);
    return registered ? registered : in_home;
}

static void add_registered(struct host *host, string_list *homes, enum registry_view view)
{
    static const char *const products[] = {"JDK", "Java Development Kit", "JRE", "Java Runtime Environment"};
    for (size_t i = 0; i < COUNT(products); i++) {
        const char *key = key_of(host->arena, products[i]);
        string_list versions = host_registry_key(host, view, key).subkeys;
        EACH (version, &versions) {
            const char *home =
                host_registry_text(host, view, str_format(host->arena, "%s\\%s", key, version), "JavaHome");
            if (home)
                list_add(host->arena, homes, home);
        }
    }
}

static void add_matches(struct host *host, string_list *homes, const char *top, const char *patterns)
{
    string_list each = str_words(host->arena, top && *top ? patterns : "", " ");
    EACH (pattern, &each) {
        string_list matches = host_glob(host, path_join(host->arena, top, pattern));
        list_add_all(host->arena, homes, &matches);
    }
}

string_list java_homes_on_windows(struct host *host, const struct python *python)
{
    static const char in_conda[] = "Library/lib/jvm Library";
    static const char in_programs[] = "Java/* */*jdk* */*jre* Zulu/* *jdk* */*/jbr";
    string_list homes = {0};
    add_matches(host, &homes, python ? python->prefix : NULL, in_conda);
    add_matches(host, &homes, host_getenv(host, "CONDA_PREFIX"), in_conda);
    add_registered(host, &homes, REGISTRY_64);
    add_registered(host, &homes, REGISTRY_32);
    add_matches(host, &homes, host_getenv(host, "ProgramFiles"), in_programs);
    add_matches(host, &homes, host_getenv(host, "ProgramFiles(x86)"), in_programs);
    add_matches(host, &homes, host_getenv(host, "LOCALAPPDATA"), "Programs/*/*jdk* Programs/*/jbr");
    add_matches(host, &homes, host_getenv(host, "USERPROFILE"), ".jdks/* scoop/apps/*jdk*/current *jdk*");
    add_matches(host, &homes, "C:\\", "*jdk* Java/*");
    return homes;
}
