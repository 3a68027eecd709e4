#include "facts/tables.h"

#include "facts/embed.h"

EMBED(data_amd_gpus, "amd-gpus.tsv");
EMBED(data_addon_modules, "addon-modules.tsv");
EMBED(data_architectures, "architectures.tsv");
EMBED(data_cuda_packages, "cuda-packages.tsv");
EMBED(data_cuda_releases, "cuda-releases.tsv");
EMBED(data_cuda_sonames, "cuda-sonames.tsv");
EMBED(data_cures, "cures.tsv");
EMBED(data_cures_packages, "cures-packages.tsv");
EMBED(data_distributions, "distributions.tsv");
EMBED(data_extras_failing, "extras-failing.tsv");
EMBED(data_gpus, "gpus.tsv");
EMBED(data_images, "images.tsv");
EMBED(data_libstdcxx, "libstdcxx.tsv");
EMBED(data_numpy2_releases, "numpy2-releases.tsv");
EMBED(data_package_indexes, "package-indexes.tsv");
EMBED(data_module_packages, "module-packages.tsv");
EMBED(data_places, "places.tsv");
EMBED(data_places_windows, "places-windows.tsv");
EMBED(data_profilers, "profilers.tsv");
EMBED(data_releases, "releases.tsv");
EMBED(data_releases_arm, "releases-arm.tsv");
EMBED(data_releases_failing, "releases-failing.tsv");
EMBED(data_rocm_libraries, "rocm-libraries.tsv");
EMBED(data_rocm_releases, "rocm-releases.tsv");
EMBED(data_runtime_needs, "runtime-needs.tsv");
EMBED(data_source_builds, "source-builds.tsv");
EMBED(data_symptoms, "symptoms.tsv");
EMBED(data_symptom_packages, "symptom-packages.tsv");
EMBED(data_symptoms_packages, "symptoms-packages.tsv");
EMBED(data_symptoms_platforms, "symptoms-platforms.tsv");
EMBED(data_system_packages, "system-packages.tsv");
EMBED(data_tensorflow_libraries, "tensorflow-libraries.tsv");
EMBED(data_torch_addons, "torch-addons.tsv");
EMBED(data_wheel_alternatives, "wheel-alternatives.tsv");
EMBED(data_xla_roots, "xla-roots.tsv");
EMBED(data_findings, "findings.txt");

table table_load(struct arena *arena, enum table_id id)
{
    static const char *const texts[] = {
        [TABLE_AMD_GPUS] = data_amd_gpus,
        [TABLE_ADDON_MODULES] = data_addon_modules,
        [TABLE_ARCHITECTURES] = data_architectures,
        [TABLE_CUDA_PACKAGES] = data_cuda_packages,
        [TABLE_CUDA_RELEASES] = data_cuda_releases,
        [TABLE_CUDA_SONAMES] = data_cuda_sonames,
        [TABLE_CURES] = data_cures,
        [TABLE_CURES_PACKAGES] = data_cures_packages,
        [TABLE_DISTRIBUTIONS] = data_distributions,
        [TABLE_EXTRAS_FAILING] = data_extras_failing,
        [TABLE_GPUS] = data_gpus,
        [TABLE_IMAGES] = data_images,
        [TABLE_LIBSTDCXX] = data_libstdcxx,
        [TABLE_NUMPY2_RELEASES] = data_numpy2_releases,
        [TABLE_PACKAGE_INDEXES] = data_package_indexes,
        [TABLE_MODULE_PACKAGES] = data_module_packages,
        [TABLE_PLACES] = data_places,
        [TABLE_PLACES_WINDOWS] = data_places_windows,
        [TABLE_PROFILERS] = data_profilers,
        [TABLE_RELEASES] = data_releases,
        [TABLE_RELEASES_ARM] = data_releases_arm,
        [TABLE_RELEASES_FAILING] = data_releases_failing,
        [TABLE_ROCM_LIBRARIES] = data_rocm_libraries,
        [TABLE_ROCM_RELEASES] = data_rocm_releases,
        [TABLE_RUNTIME_NEEDS] = data_runtime_needs,
        [TABLE_SOURCE_BUILDS] = data_source_builds,
        [TABLE_SYMPTOMS] = data_symptoms,
        [TABLE_SYMPTOM_PACKAGES] = data_symptom_packages,
        [TABLE_SYMPTOMS_PACKAGES] = data_symptoms_packages,
        [TABLE_SYMPTOMS_PLATFORMS] = data_symptoms_platforms,
        [TABLE_SYSTEM_PACKAGES] = data_system_packages,
        [TABLE_TENSORFLOW_LIBRARIES] = data_tensorflow_libraries,
        [TABLE_TORCH_ADDONS] = data_torch_addons,
        [TABLE_WHEEL_ALTERNATIVES] = data_wheel_alternatives,
        [TABLE_XLA_ROOTS] = data_xla_roots,
    };
    _Static_assert(COUNT(texts) <= ARENA_MEMOS, "each table has a memo");
    if (!arena->memos[id]) {
        table parsed = table_parse(arena, texts[id]);
        arena->memos[id] = arena_copy(arena, &parsed, sizeof parsed);
    }
    return *(table *)arena->memos[id];
}

table table_load_both(struct arena *arena, enum table_id first, enum table_id second)
{
    table rows = table_load(arena, first);
    table more = table_load(arena, second);
    list_add_all(arena, &rows, &more);
    return rows;
}

table table_of_gpus_with(struct arena *arena, const char *number)
{
    return *number ? table_parse_holding(arena, data_gpus, number) : table_load(arena, TABLE_GPUS);
}

const char *findings_help_text(void)
{
    return data_findings;
}
