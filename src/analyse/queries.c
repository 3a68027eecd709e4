#include "analyse/queries.h"

#include "analyse/simulation.h"
#include "collect/gpu/amd/hip_code.h"
#include "collect/gpu/nvidia/cuda_file.h"
#include "collect/loader/copies.h"

struct live_queries {
    struct queries queries; /* first, so that callbacks can cast to this struct */
    const struct collector *collector;
    const struct resolved_target *resolved;
    const string_list *search;
    const struct places *places; /* searched when first asked for */
    struct map copies;
};

static copy_list find_copies(struct queries *queries, const char *name)
{
    struct live_queries *live = (struct live_queries *)queries;
    const struct collector *collector = live->collector;
    const struct target *target = &live->resolved->facts;
    if (!live->search)
        return (copy_list){0};
    if (!live->places) {
        live->places = places_search(collector->host, target, live->search);
        queries->folders_searched = live->places->searched;
        queries->search_stopped_at = live->places->stopped_at;
    }
    copy_list *copies = map_get(&live->copies, name);
    if (!copies) {
        copies = arena_alloc(collector->arena, sizeof *copies);
        *copies = copies_find(collector->catalog, collector->host, live->places, target, name);
        map_put(collector->arena, &live->copies, name, copies);
    }
    return *copies;
}

static bool defines(struct queries *queries, const char *path, const char *symbol, const char *version)
{
    const struct collector *collector = ((struct live_queries *)queries)->collector;
    struct image *image = catalog_sound_image(collector->catalog, collector->host, path);
    if (!image)
        return false;
    const struct elf_symbols *symbols = image_symbols(collector->catalog, image);
    return (!symbol || elf_defines(symbols, symbol)) && (!version || strings_have(&symbols->defined_versions, version));
}

static bool loads_alone(struct queries *queries, const char *path)
{
    struct collector collector = *((struct live_queries *)queries)->collector;
    collector.runtime_needs = false;
    const struct load *load = target_reload(&collector, &(struct resolved_target){.library = path});
    return load_is_whole(load);
}

static const struct cuda_file *read_cuda_file(struct queries *queries, const char *path)
{
    const struct collector *collector = ((struct live_queries *)queries)->collector;
    return cuda_file_read(collector->catalog, collector->host, path);
}

static kernel_groups read_kernels(struct queries *queries, const char *path, const struct gpu_kind *until)
{
    const struct collector *collector = ((struct live_queries *)queries)->collector;
    return cuda_kernels_read(collector->catalog, collector->host, path, until);
}

static code_store_list read_hip_code(struct queries *queries, const char *path, const char *target)
{
    const struct collector *collector = ((struct live_queries *)queries)->collector;
    return hip_code_read(collector->catalog, collector->host, path, target);
}

static struct simulation try_actions(struct queries *queries, const action_list *actions)
{
    const struct live_queries *live = (struct live_queries *)queries;
    return simulation_run(live->collector, live->resolved, actions);
}

struct queries *live_queries_new(const struct collector *collector, const struct resolved_target *resolved,
                                 const string_list *search)
{
    struct live_queries *live = NEW(collector->arena, struct live_queries,
                                    .queries = {.copies = find_copies,
                                                .defines = defines,
                                                .loads_alone = loads_alone,
                                                .cuda_file = read_cuda_file,
                                                .kernels = read_kernels,
                                                .hip_code = read_hip_code,
                                                .simulation = try_actions},
                                    .collector = collector, .resolved = resolved, .search = search);
    return &live->queries;
}
