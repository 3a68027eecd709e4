/* Signs in a package's files that it was built for another NumPy, jaxlib or cuDNN. */
#include "base/path.h"
#include "base/version.h"
#include "collect/python/involved.h"
#include "collect/python/numpy_build.h"
#include "formats/python/pep440.h"
#include "formats/text.h"

void add_misfit(struct involvement *involvement, struct involved *involved, struct misfit misfit)
{
    struct distribution *facts = involved_facts(involvement, involved);
    list_add(involvement->arena, &facts->misfits, arena_copy(involvement->arena, &misfit, sizeof misfit));
}

const char *assigned_in(const struct involvement *involvement, const struct installed *installed, const char *file,
                        const char *name)
{
    struct arena *arena = involvement->arena;
    string_list lines =
        str_words(arena, host_read_text(involvement->host, path_join(arena, installed->site, file)), "\n");
    EACH (line, &lines) {
        const char *rest = str_after(line, name);
        string_list words =
            rest && *rest && strchr(" :=", *rest) ? text_quoted_words(arena, rest, NULL) : (string_list){0};
        if (words.count)
            return words.items[0];
    }
    return NULL;
}

/* The first file that uses NumPy decides for the whole distribution. */
static void read_numpy_build(const struct involvement *involvement, const struct involved *involved)
{
    struct installed *installed = involved->installed;
    struct catalog *catalog = involvement->collector->catalog;
    EACH (object, &involved->own) {
        struct image *image = installed->knows_numpy_build ? NULL : process_image(object);
        if (!image || !image->elf || !map_add(involvement->arena, &installed->searched_for_numpy, object->real_path))
            continue;
        enum numpy_build build = numpy_build_of(catalog, image);
        installed->knows_numpy_build = build != NUMPY_UNUSED;
        if (build == NUMPY_1)
            installed->numpy_1_file = object->tidy_path;
    }
}

/* torch uses NumPy only when a tensor is converted. */
static bool survives_numpy(const struct involvement *involvement, const struct involved *involved)
{
    bool is_guarded = true;
    EACH (object, &involved->own)
        if (object->request->asked == ASKED_DLOPEN)
            is_guarded &= strings_have(&involvement->target->imports.guarded, object->real_path);
    return is_guarded || str_eq(involved->installed->package.name, "torch");
}

/* Searching costs time, and a package that uses NumPy imports it or at least asks for it. */
static bool may_use_numpy(const struct involvement *involvement, struct installed *installed,
                          const struct installed *numpy)
{
    EACH (involved, &involvement->all)
        if (involved->installed == numpy)
            return true;
    EACH (text, &installed_metadata(involvement->inventory, installed)->requirements)
        if (str_starts(text, "numpy"))
            return true;
    return false;
}

static void check_numpy(struct involvement *involvement, struct involved *involved)
{
    const struct installed *numpy = inventory_find(involvement->inventory, "numpy");
    if (!numpy || numpy == involved->installed || !version_at_least(numpy->package.version, "2"))
        return;
    if (involved->own.count && may_use_numpy(involvement, involved->installed, numpy))
        read_numpy_build(involvement, involved);
    if (involved->installed->numpy_1_file && involved->own.count)
        add_misfit(involvement, involved,
                   (struct misfit){.kind = MISFIT_NUMPY_1,
                                   .file = involved->installed->numpy_1_file,
                                   .wanted = "<2",
                                   .is_survivable = survives_numpy(involvement, involved),
                                   .found = numpy->package.version});
}

static void check_jax_plugins(struct involvement *involvement, const struct installed *jaxlib)
{
    const char *wanted = version_prefix(involvement->arena, jaxlib->package.version, 3);
    EACH (plugin, &involvement->inventory->all) {
        const char *name = plugin->package.name;
        if (wanted && !plugin->is_shadowed && str_starts(name, "jax-cuda") && str_ends(name, "-plugin") &&
            version_compare(plugin->package.version, wanted) != 0)
            add_misfit(involvement, involve(involvement, plugin),
                       (struct misfit){.kind = MISFIT_JAX_PLUGIN,
                                       .file = plugin->info,
                                       .wanted = plugin->package.version,
                                       .found = jaxlib->package.version});
    }
}

/* As it is imported, jax refuses a jaxlib older than it names, or newer than itself. It compares only the numbers. */
static void check_jax(struct involvement *involvement, const struct involved *involved)
{
    struct arena *arena = involvement->arena;
    const struct installed *jaxlib = involved->installed;
    struct installed *jax = inventory_find(involvement->inventory, "jax");
    if (!jax || !str_eq(jaxlib->package.name, "jaxlib") || (involved->facts && involved->facts->is_target))
        return;
    check_jax_plugins(involvement, jaxlib);
    const char *least = assigned_in(involvement, jax, "jax/version.py", "_minimum_jaxlib_version");
    const char *most = version_prefix(arena, jax->package.version, 3);
    const char *range = least && most ? str_format(arena, ">=%s,<=%s", least, most) : "";
    enum pep440_fit fit = pep440_fit(arena, version_prefix(arena, jaxlib->package.version, 3), range);
    if (fit == PEP440_TOO_OLD || fit == PEP440_TOO_NEW)
        add_misfit(involvement, involve(involvement, jax),
                   (struct misfit){.kind = MISFIT_JAXLIB,
                                   .file = path_join(arena, jax->site, "jax/version.py"),
                                   .wanted = range,
                                   .found = jaxlib->package.version});
}

static const struct installed *cudnn_wheel(const struct inventory *inventory)
{
    EACH (installed, &inventory->all)
        if (str_starts(installed->package.name, "nvidia-cudnn-cu") && !installed->is_shadowed)
            return installed;
    return NULL;
}

/* auditwheel copies libcudnn into a wheel, as libcudnn-HASH.so.8.9.7, but not the parts that it opens by name. */
static void check_cudnn(struct involvement *involvement, struct involved *involved)
{
    struct arena *arena = involvement->arena;
    const struct installed *wheel = cudnn_wheel(involvement->inventory);
    EACH (object, &involved->own) {
        const char *name = path_name(object->path);
        const char *major = version_prefix(arena, str_after(strstr(name, ".so."), ".so."), 1);
        if (!wheel || !str_starts(name, "libcudnn-") || !major || version_same_major(major, wheel->package.version))
            continue;
        const char *part = str_format(arena, "libcudnn_ops%s.so.%s", str_eq(major, "8") ? "_infer" : "", major);
        if (!host_exists(involvement->host, path_join(arena, path_folder(arena, object->path), part)) &&
            !target_reload(involvement->collector, &(struct resolved_target){.library = part})->target->object)
            add_misfit(
                involvement, involved,
                (struct misfit){
                    .kind = MISFIT_CUDNN, .file = object->tidy_path, .wanted = part, .found = wheel->package.version});
    }
}

void find_misfits(struct involvement *involvement, struct involved *involved)
{
    check_numpy(involvement, involved);
    check_jax(involvement, involved);
    check_cudnn(involvement, involved);
}
