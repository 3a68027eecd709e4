#include "collect/loader/copies.h"

#include "base/path.h"

#include "collect/gpu/nvidia/cuda_file.h"
#include "facts/soname.h"

/* A stub is only for linking. A compat library works only on top of certain real drivers, so it does not count as a
 * driver either. */
static const char *stand_in_kind(struct catalog *catalog, struct host *host, const struct copy *copy)
{
    enum driver_kind kind =
        soname_is_driver(copy->soname) ? cuda_file_read(catalog, host, copy->path)->driver : DRIVER_REAL;
    if (kind == DRIVER_STUB || str_eq(path_name(path_folder(host->arena, copy->real_path)), "stubs"))
        return "is a stub for linking, which cannot drive a GPU";
    return kind == DRIVER_COMPAT ? "is a forward-compatibility library, which needs a driver beneath it" : NULL;
}

static void check_state(struct catalog *catalog, struct host *host, const struct image *image, const struct load *load,
                        struct copy *copy)
{
    struct arena *arena = host->arena;
    const char *machine = image->elf && image->elf->has_magic ? elf_machine_name(arena, image->elf) : NULL;
    copy->state = COPY_DAMAGED;
    copy->detail = image_damage(arena, image);
    if (!copy->detail && elf_is_program(image->elf))
        copy->detail = "is a program, not a library";
    if (copy->detail)
        return;
    if (!str_eq(machine, load->machine)) {
        copy->state = COPY_OTHER_MACHINE;
        copy->detail = str_format(arena, "is built for %s", machine);
        return;
    }
    copy->detail = stand_in_kind(catalog, host, copy);
    copy->state = copy->detail ? COPY_STUB : COPY_USABLE;
}

static enum copy_match check_match(const struct copy *copy, const char *name)
{
    bool unversioned = str_ends(name, ".so");
    if (str_eq(path_name(copy->path), name)) {

        return soname_poses(name, copy->soname) ? COPY_OTHER_VERSION : COPY_EXACT;
    }
    bool is_it = str_eq(copy->soname, name) || (unversioned && str_starts(str_after(copy->soname, name), ".")) ||
                 (!copy->soname && str_starts(str_after(path_name(copy->path), name), "."));
    return is_it ? COPY_UNLINKED : COPY_OTHER_VERSION;
}

/* Whether the target asks for this CUDA library in another version only. */
static bool clashes(struct arena *arena, const struct load *load, const char *name)
{
    bool other_version = false;
    EACH (request, &load->requests) {
        if (str_eq(request->name, name))
            return false;
        if (other_version || !soname_same_family(name, request->name))
            continue;
        /* A request from a CUDA library says nothing about the target, since that library may itself be of the wrong
         * release. */
        other_version = !request->requester || request->requester == load->target->object ||
                        !soname_cuda_package(arena, path_name(request->requester->name));
    }
    return other_version && soname_cuda_package(arena, name);
}

/* Some sonames stay the same from one CUDA release to the next. What a copy needs, or lies beside, tells them apart. */
static bool belongs_to_other_cuda(struct arena *arena, const struct place *place, const struct image *image,
                                  const struct load *load, const char *name)
{
    if (!soname_cuda_package(arena, name) || str_starts(name, "libnccl"))
        return false;
    EACH (dependency, &image->elf->dependencies)
        if (clashes(arena, load, dependency->name))
            return true;
    bool other_runtime = false;
    EACH (file, &place->libraries) {
        if (!str_starts(file, "libcudart.so."))
            continue;
        if (!clashes(arena, load, file))
            return false;
        other_runtime = true;
    }
    return other_runtime && !str_starts(name, "libcudart");
}

/* In an image that we unpacked, our user owns the files that root will own when it runs. */
static bool others_may_write(struct host *host, const char *folder)
{
    for (; !str_eq(folder, "/"); folder = path_folder(host->arena, folder)) {
        const struct node *node = host_find(host, folder).node;
        if (!node || (node->mode & MODE_OTHERS_WRITE) || (node->uid != 0 && !(host->root && node->uid == host->uid)))
            return true;
    }
    return false;
}

static bool shadows_system(struct host *host, const struct place *place, const struct load *load)
{
    EACH (name, &place->libraries)
        EACH (folder, &load->default_folders)
            if (host_exists(host, path_join(host->arena, folder, name)))
                return true;
    return false;
}

static struct copy *describe(struct catalog *catalog, struct host *host, const struct place *place,
                             const struct target *target, const char *name, const char *file)
{
    struct arena *arena = host->arena;
    const struct load *load = target->load;
    struct copy *copy = NEW(arena, struct copy, .path = path_join(arena, place->folder, file), .folder = place->folder,
                            .on_search_path = place->on_search_path, .in_ld_so_conf = place->in_ld_so_conf,
                            .preferred = place->preferred, .misread_since = place->misread_since);
    struct found found = host_find(host, copy->path);
    const struct image *image = catalog_image(catalog, host, found);
    copy->real_path = found.real_path;
    copy->soname = image && image->elf ? image->elf->soname : NULL;
    copy->match = check_match(copy, name);
    if (image) {
        check_state(catalog, host, image, load, copy);
    } else {
        copy->state = found.link ? COPY_BROKEN_LINK : COPY_DAMAGED;
        copy->detail = found.link
                           ? str_format(arena, "is a link that leads to %s, which does not exist", found.real_path)
                           : "cannot be read";
    }
    if (image && copy->state == COPY_USABLE && copy->match != COPY_OTHER_VERSION) {
        const char *version = str_starts(name, "libcudnn") ? cuda_file_read(catalog, host, copy->path)->version : NULL;
        if (version && target->framework && !framework_accepts_cudnn(target->framework, version))
            copy->release = version;
        if (copy->release || belongs_to_other_cuda(arena, place, image, load, name))
            copy->match = COPY_OTHER_VERSION;
        copy->in_conda = host_is_folder(host, path_join(arena, place->folder, "../conda-meta"));
        copy->unfit_for_all = others_may_write(host, place->real_folder) || shadows_system(host, place, load);
    }
    return copy;
}

copy_list copies_find(struct catalog *catalog, struct host *host, const struct places *places,
                      const struct target *target, const char *name)
{
    if (host_is_windows(host))
        return dll_copies_find(catalog, host, places, target->load, name);
    copy_list copies = {0};
    size_t shared = strcspn(name, ".-"); /* by all of its family; a quick test of thousands of names */
    EACH (place, &places->with_libraries)
        EACH (file, &place->libraries)
            if (strncmp(name, file, shared) == 0 && soname_same_family(name, file))
                list_add(host->arena, &copies, describe(catalog, host, place, target, name, file));
    return copies;
}
