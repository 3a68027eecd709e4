/* Caches a successful binding. If all of a library's symbols were found in some files, they will be found again in any
 * scope that has those files. */
#include "loader/elf/model.h"

struct binding_proof {
    const struct image *loader;
    bool is_program;
    LIST(const struct image *) providers;
    LIST(const struct image *) versioned; /* the file that each library named by its versions resolved to */
};

/* The versions of one library follow each other, and share its name. */
static bool starts_library(const elf_version_list *versions, size_t at)
{
    return !at || versions->items[at]->file != versions->items[at - 1]->file;
}

static const struct image *image_named(const struct process *process, const char *name)
{
    const struct module *module = process_named(process, name);
    return module ? module->image : NULL;
}

void binding_remember(struct process *process, const struct module *needer, const module_list *providers)
{
    struct arena *arena = process->catalog->arena;
    struct binding_proof *proof = NEW(arena, struct binding_proof, .loader = process->elf->interpreter->image,
                                      .is_program = needer->object.is_program);
    const elf_version_list *versions = &needer->image->symbols->needed_versions;
    EACH (provider, providers)
        list_add(arena, &proof->providers, provider->image);
    for (size_t at = 0; at < versions->count; at++)
        if (starts_library(versions, at))
            list_add(arena, &proof->versioned, image_named(process, versions->items[at]->file));
    needer->image->proof = proof;
}

bool binding_is_proved(const struct process *process, const struct module *needer)
{
    const struct binding_proof *proof = needer->image->proof;
    if (!proof || proof->loader != process->elf->interpreter->image || proof->is_program != needer->object.is_program)
        return false;
    EACH (provider, &proof->providers)
        if (provider->scope != process->catalog->scopes)
            return false;
    const elf_version_list *versions = &needer->image->symbols->needed_versions;
    for (size_t at = 0, next = 0; at < versions->count; at++)
        if (starts_library(versions, at) &&
            proof->versioned.items[next++] != image_named(process, versions->items[at]->file))
            return false;
    return true;
}
