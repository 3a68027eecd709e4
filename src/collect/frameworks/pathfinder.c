#include "collect/frameworks/pathfinder.h"

#include "base/path.h"
#include "base/version.h"
#include "host/folder.h"

static bool source_has(const struct dlopen_context *dl, const char *file, const char *text)
{
    const char *path = dlopen_on_python_path(dl, path_join(dl->arena, "cuda/pathfinder", file));
    return path && str_has(host_read_text(dl->host, path), text);
}

/* NVRTC 13.0 has no RUNPATH, so every release that CuPy accepts preloads for that one. Later releases also do it for a
 * toolkit's NVRTC, whose file is named after its whole version. */
void pathfinder_preload_builtins(const struct dlopen_context *dl, const struct object *nvrtc)
{
    struct arena *arena = dl->arena;
    const char *version = str_eq(path_name(nvrtc->path), "libnvrtc.so.13") ? "13.0" : NULL;
    if (!version && source_has(dl, "_dynamic_libs/load_dl_linux.py", "_preload_nvrtc_builtins"))
        version = version_prefix(arena, str_after(path_name(nvrtc->real_path), "libnvrtc.so."), 2);
    const char *path =
        version ? str_format(arena, "%s/libnvrtc-builtins.so.%s", path_folder(arena, nvrtc->path), version) : NULL;
    if (path && host_is_file(dl->host, path))
        dlopen_from_python(dl, path, (struct dlopen_call){.need = NEED_GPU, .is_global = true, .may_fail = true});
}

static bool has_headers(const struct dlopen_context *dl, const char *root)
{
    return root && host_is_file(dl->host, path_join(dl->arena, root, "include/cuda_runtime.h"));
}

static const char *variable(const struct dlopen_context *dl, const char *name)
{
    const char *value = host_getenv(dl->host, name);
    return value && *value ? value : NULL;
}

static const char *conda_target(const struct dlopen_context *dl, const char *prefix)
{
    string_list folders =
        prefix ? host_glob(dl->host, path_join(dl->arena, prefix, "targets/*/include")) : (string_list){0};
    return folders.count == 1 ? path_folder(dl->arena, folders.items[0]) : NULL;
}

/* Only one of the two is read. */
static const char *named_toolkit(const struct dlopen_context *dl)
{
    const char *path = variable(dl, "CUDA_PATH");
    const char *home = variable(dl, "CUDA_HOME");
    return home && (!path || source_has(dl, "_headers/find_nvidia_headers.py", "get_cuda_home_or_path")) ? home : path;
}

/* The toolkit around the CUDA runtime that the loader finds. */
static const char *loaders_toolkit(const struct dlopen_context *dl)
{
    struct arena *arena = dl->arena;
    if (!source_has(dl, "_headers/find_nvidia_headers.py", "canary"))
        return NULL;
    const struct dlopen_call probe = {.need = NEED_NONE, .may_fail = true};
    const struct object *runtime = dlopen_from_python(dl, "libcudart.so.13", probe);
    runtime = runtime ? runtime : dlopen_from_python(dl, "libcudart.so.12", probe);
    const char *folder = runtime ? path_folder(arena, runtime->path) : NULL;
    if (!folder || !str_has_word("lib lib64", path_name(folder)))
        return NULL;
    const char *root = path_folder(arena, folder);
    const char *above = path_folder(arena, root);
    return str_eq(path_name(above), "targets") ? path_folder(arena, above) : root;
}

static bool search(const struct dlopen_context *dl, struct missing_headers *missing, const char *root)
{
    if (root)
        strings_add_once(dl->arena, &missing->searched, root);
    return has_headers(dl, root);
}

const struct missing_headers *pathfinder_miss_headers(const struct dlopen_context *dl)
{
    struct missing_headers *missing = NEW(dl->arena, struct missing_headers, .spare = NULL);
    if (dlopen_on_python_path(dl, "nvidia/cu13/include/cuda_runtime.h") ||
        dlopen_on_python_path(dl, "nvidia/cuda_runtime/include/cuda_runtime.h") ||
        search(dl, missing, conda_target(dl, variable(dl, "CONDA_PREFIX"))) || search(dl, missing, named_toolkit(dl)) ||
        search(dl, missing, loaders_toolkit(dl)))
        return NULL;
    const char *const spares[] = {conda_target(dl, dl->python->prefix), variable(dl, "CUDA_HOME"), "/usr/local/cuda",
                                  "/opt/cuda", "/usr"};
    for (size_t i = 0; i < COUNT(spares) && !missing->spare; i++)
        missing->spare = has_headers(dl, spares[i]) ? spares[i] : NULL;
    return missing;
}
