#include "base/path.h"
#include "base/version.h"
#include "loader/elf/glibc.h"

/* Older loaders do not state their version, but are named after it, and lie beside a libc that does. */
static const char *version_from_surroundings(struct host *host, const struct image *loader)
{
    struct arena *arena = host->arena;
    const char *version = version_prefix(arena, str_after(path_name(loader->real_path), "ld-"), 2);
    if (version)
        return version;
    const char *libc = path_join(arena, path_folder(arena, loader->real_path), "libc.so.6");
    version = glibc_banner_version(arena, host_map(host, libc));
    EACH (folder, &loader->glibc->default_folders)
        if (!version)
            version = glibc_banner_version(arena, host_map(host, path_join(arena, folder, "libc.so.6")));
    return version;
}

/* The identifying strings are constants, which newer linkers keep apart from the code. */
static struct glibc_build *read_build(struct arena *arena, const struct image *loader)
{
    struct bytes whole = bytes_of_whole(&loader->file->source);
    struct glibc_build *build = NULL;
    EACH (segment, &loader->elf->segments)
        if (!build && segment->type == PT_LOAD && segment->flags == PF_R && segment->offset)
            build = glibc_build_read(arena, bytes_slice(whole, segment->offset, segment->file_size));
    return build ? build : glibc_build_read(arena, whole);
}

const struct glibc_build *glibc_identify(struct catalog *catalog, struct host *host, struct image *loader)
{
    if (!loader->glibc)
        loader->glibc = read_build(catalog->arena, loader);
    if (loader->glibc && !loader->glibc->version)
        loader->glibc->version = version_from_surroundings(host, loader);
    return loader->glibc;
}

bool glibc_since(const struct process *process, const char *version)
{
    return process->elf->glibc && version_at_least(process->elf->glibc->version, version);
}

const char *glibc_tunable(const struct process *process, const char *name)
{
    const char *value = NULL;
    string_list settings = str_words(process->arena, host_getenv(process->host, "GLIBC_TUNABLES"), ":");
    EACH (setting, &settings)
        if (str_starts(str_after(setting, name), "="))
            value = setting + strlen(name) + 1;
    return process->load.secure ? NULL : value;
}
