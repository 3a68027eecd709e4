/* On Windows the CUDA provider is loaded by the legacy search, which takes PATH and ignores added folders. */
#include "base/letter_case.h"
#include "base/path.h"
#include "collect/frameworks/onnxruntime.h"
#include "collect/loader/dll_needs.h"
#include "facts/soname.h"
#include "loader/pe/win32.h"

static const char *cudnn_dll(struct arena *arena, const struct framework *facts)
{
    return str_format(arena, "cudnn64_%s.dll", facts->cudnn);
}

/* The folders from which preload_dlls takes the provider's CUDA: PyTorch's, or else those of NVIDIA's wheels. Empty
 * unless they have it all. */
static string_list preloaded_folders(const struct dlopen_context *dl, const struct framework *facts,
                                     struct pe *provider)
{
    string_list folders = {0};
    if (!provider || !str_has(framework_file(dl->host, facts, "__init__.py"), "def preload_dlls"))
        return folders;
    string_list names = {0};
    EACH (import, &pe_imports(provider)->dlls)
        if (soname_cuda_package(dl->arena, import->dll))
            list_add(dl->arena, &names, import->dll);
    if (facts->cudnn)
        list_add(dl->arena, &names, cudnn_dll(dl->arena, facts));
    EACH (name, &names) {
        const char *in_torch = dlopen_on_python_path(dl, str_format(dl->arena, "torch/lib/%s", name));
        const char *folder = in_torch ? path_folder(dl->arena, in_torch) : dll_wheel_folder(dl, name);
        if (!folder)
            return (string_list){0};
        strings_add_once(dl->arena, &folders, folder);
    }
    return folders;
}

/* A DLL that is loaded already wins over any other, much as one at the start of PATH does. */
static void preload(const struct dlopen_context *dl, string_list folders)
{
    const char *rest = process_getenv(dl->process, "PATH");
    list_add(dl->arena, &folders, rest ? rest : "");
    process_setenv(dl->process, "PATH", strings_join(dl->arena, &folders, ";"));
}

void onnxruntime_start_on_windows(struct dlopen_context *dl, const struct installation *installation)
{
    struct arena *arena = dl->arena;
    const struct framework *facts = &installation->facts;
    const struct object *core = process_module_handle(dl->process, "onnxruntime_pybind11_state.pyd");
    if (!core || !facts->gpu_build)
        return;
    const char *path = path_join(arena, facts->folder, "capi/onnxruntime_providers_cuda.dll");
    string_list folders = preloaded_folders(dl, facts, catalog_sound_pe(dl->catalog, dl->host, path));
    if (folders.count && dl->importer && str_has(host_read_text(dl->host, dl->importer), "preload_dlls("))
        preload(dl, folders);
    else if (folders.count)
        dl->needs_call = "onnxruntime.preload_dlls()";
    struct dlopen_call call = {.need = NEED_GPU, .flags = DLL_ALTERED_SEARCH_PATH};
    dlopen_open(dl, core, path_join(arena, facts->folder, "capi/onnxruntime_providers_shared.dll"), call);
    const struct object *provider = dlopen_open(dl, core, path, call);
    bool has_driver = dll_open_driver(dl, provider ? provider : core);
    if (provider && has_driver && facts->cudnn) /* newer releases do not import it, and run what they can without it */
        dlopen_open(dl, provider, cudnn_dll(arena, facts),
                    (struct dlopen_call){.need = NEED_WANTED, .purpose = "convolutions on the GPU"});
}
