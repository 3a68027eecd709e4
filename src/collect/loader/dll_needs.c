#include "collect/loader/dll_needs.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "formats/pe/pe.h"
#include "loader/pe/win32.h"

/* What inference needs. Applications ship cuDNN 8 without its parts for training, and work. */
static const struct cudnn_part {
    const char *caller;
    const char *name;
    const char *purpose;
} cudnn_parts[] = {
    {.caller = "cudnn64_8.dll", .name = "cudnn_ops_infer64_8.dll", .purpose = "cuDNN starts"},
    {.caller = "cudnn64_8.dll", .name = "cudnn_cnn_infer64_8.dll", .purpose = "a convolution runs"},
    {.caller = "cudnn64_9.dll", .name = "cudnn_graph64_9.dll", .purpose = "cuDNN starts"},
    {.caller = "cudnn64_9.dll", .name = "cudnn_ops64_9.dll", .purpose = "cuDNN starts"},
    {.caller = "cudnn64_9.dll", .name = "cudnn_cnn64_9.dll", .purpose = "a convolution runs"},
    {.caller = "cudnn_graph64_9.dll", .name = "cudnn_engines_precompiled64_9.dll", .purpose = "a convolution runs"},
    {.caller = "cudnn_graph64_9.dll",
     .name = "cudnn_engines_runtime_compiled64_9.dll",
     .purpose = "a convolution runs"},
    {.caller = "cudnn_graph64_9.dll", .name = "cudnn_heuristic64_9.dll", .purpose = "a convolution runs"},
};

bool dll_open_driver(const struct dlopen_context *dl, const struct object *caller)
{
    struct dlopen_call call = {.need = NEED_GPU, .flags = DLL_SEARCH_SYSTEM32};
    return dlopen_open(dl, caller, "nvcuda.dll", call) || list_last(&process_facts(dl->process)->requests)->assumed;
}

const char *dll_wheel_folder(const struct dlopen_context *dl, const char *name)
{
    const char *path = dlopen_on_python_path(dl, str_format(dl->arena, "nvidia/*/bin/%s", name));
    path = path ? path : dlopen_on_python_path(dl, str_format(dl->arena, "nvidia/*/bin/x86_64/%s", name));
    return path ? path_folder(dl->arena, path) : NULL;
}

static bool mentions(const struct dlopen_context *dl, const struct object *object, const char *text)
{
    struct pe *pe = catalog_sound_pe(dl->catalog, dl->host, object->real_path);
    return pe && bytes_find(pe_section(pe, ".rdata"), text).size;
}

/* Before it asks for cuBLAS, it gives SetDllDirectory the toolkit that CUDA_PATH names. */
static void open_for_ctranslate2(const struct dlopen_context *dl, const struct object *caller)
{
    static const char *const names[] = {"cublas64_12.dll", "cublas64_11.dll", "cublas64_13.dll"};
    const char *toolkit = process_getenv(dl->process, "CUDA_PATH");
    for (size_t i = 0; i < COUNT(names); i++) {
        if (!mentions(dl, caller, names[i]))
            continue;
        dll_open_driver(dl, caller);
        if (toolkit && *toolkit)
            process_set_dll_directory(dl->process, str_format(dl->arena, "%s\\bin", toolkit));
        dlopen_open(dl, caller, names[i], (struct dlopen_call){.need = NEED_GPU, .purpose = "matrices are multiplied"});
        return;
    }
}

/* The request that makes the most of it; or null. A package may load every DLL in its folder, and so one that nothing
 * calls. */
static const struct request *use_of(const struct load *load, const struct object *dll)
{
    const struct request *use = NULL;
    EACH (request, &load->requests) {
        bool is_use =
            request->asked == ASKED_NEEDED || request->purpose || request->need == NEED_GPU || request == load->target;
        if (request->object == dll && is_use && request->need <= NEED_WANTED && (!use || request->need < use->need))
            use = request;
    }
    return use;
}

/* cuDNN asks for its parts with LoadLibrary, which searches PATH, but neither cuDNN's own folder nor added ones. */
static void open_cudnn_parts(const struct dlopen_context *dl, const struct object *caller)
{
    const struct request *use = use_of(process_facts(dl->process), caller);
    for (const struct cudnn_part *part = cudnn_parts; use && part < cudnn_parts + COUNT(cudnn_parts); part++) {
        const char *stem = str_copy(dl->arena, part->name, (size_t)(strstr(part->name, "64_") - part->name));
        if (str_eq(caller->soname, part->caller) && mentions(dl, caller, stem))
            dlopen_open(dl, caller, part->name,
                        use->need == NEED_WANTED ? (struct dlopen_call){.need = NEED_WANTED, .purpose = use->purpose}
                                                 : (struct dlopen_call){.need = NEED_GPU, .purpose = part->purpose});
    }
}

/* PyTorch brings a whole cuDNN, and sees to it that the parts are found. */
static bool is_torchs_own(const struct dlopen_context *dl, const struct object *dll)
{
    return case_ends(path_folder(dl->arena, dll->path), "\\torch\\lib") &&
           process_module_handle(dl->process, "c10.dll");
}

void dll_needs_open(const struct dlopen_context *dl)
{
    const struct load *load = process_facts(dl->process);
    const struct object *translator = process_module_handle(dl->process, "ctranslate2.dll");
    if (translator && translator->request->need <= NEED_GPU)
        open_for_ctranslate2(dl, translator);
    for (size_t i = 0; i < load->objects.count; i++) { /* the list grows meanwhile */
        const struct object *dll = load->objects.items[i];
        if (!dll->unloaded && str_starts(dll->soname, "cudnn") && !is_torchs_own(dl, dll))
            open_cudnn_parts(dl, dll);
    }
}
