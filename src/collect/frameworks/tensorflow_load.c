#include "base/version.h"
#include "collect/frameworks/tensorflow.h"
#include "collect/loader/runtime_needs.h"
#include "facts/soname.h"
#include "facts/tables.h"
#include "loader/pe/win32.h"

/* Several objects define the function that calls dlopen. The search path of the one that the others bind to is used. */
static const struct object *find_caller(const struct tensorflow *tensorflow, struct process *process,
                                        const struct object *extension)
{
    static const char *const dlopen_functions[] = {
        "_ZN3tsl8internal18LoadDynamicLibraryEPKcPPv",
        "_ZN10tensorflow8internal18LoadDynamicLibraryEPKcPPv",
        "_ZN10tensorflow8internal11LoadLibraryEPKcPPv",
    };
    for (size_t i = 0; i < COUNT(dlopen_functions); i++) {
        const struct object *definer = process_definer(process, extension, dlopen_functions[i]);
        if (definer)
            return definer;
    }
    bool in_extension = version_at_least(tensorflow->release, "2.4") && !version_at_least(tensorflow->release, "2.12");
    EACH (object, &process_facts(process)->objects)
        if (!in_extension && str_starts(object->name, "libtensorflow_framework.so"))
            return object;
    return extension;
}

static bool exports_getter(struct catalog *catalog, const struct object *caller, const char *library)
{
    const struct elf_symbols *symbols = image_symbols(catalog, process_image(caller));
    const char *name = str_format(catalog->arena, "Get%sDsoHandle", library);
    const char *rest = str_format(catalog->arena, "8internal9DsoLoader%zu%sEv", strlen(name), name);
    return elf_defines(symbols, str_format(catalog->arena, "_ZN3tsl%s", rest)) ||
           elf_defines(symbols, str_format(catalog->arena, "_ZN15stream_executor%s", rest));
}

static bool release_opens(const char *release, const struct row *row)
{
    const char *last = row_get(row, "last");
    return version_at_least(release, row_get(row, "first")) && (!last || version_compare(release, last) <= 0);
}

static void cannot_tell(struct arena *arena, struct process *process, const char *what)
{
    struct unknown *unknown = NEW(arena, struct unknown, .what = what, .decides = true);
    unknown->command = command_of(arena, "env TF_CPP_VMODULE=dso_loader=1", process_facts(process)->program->path);
    list_add(arena, &unknown->command, "-c");
    list_add(arena, &unknown->command, "import tensorflow as tf; print(tf.config.list_physical_devices())");
    list_add(arena, &process_facts(process)->unknowns, unknown);
}

/* Returns whether its name is known. */
static bool open_library(struct arena *arena, const struct tensorflow *tensorflow, struct process *process,
                         const struct object *caller, const struct row *row)
{
    struct dlopen_call call = {.need = need_of_row(row), .purpose = row_get(row, "purpose"), .binds_now = true};
    const char *version = tensorflow_soname_version(arena, tensorflow, row_get(row, "version"));
    if (!version || (str_eq(call.purpose, "TensorRT") && !tensorflow_has_tensorrt(arena, tensorflow)))
        return call.need != NEED_GPU;
    list_add(arena, &call.names, str_format(arena, "%s.so.%s", row_get(row, "library"), version));
    process_dlopen(process, caller, &call);
    return true;
}

static const struct object *open_cuda(struct catalog *catalog, const struct tensorflow *tensorflow,
                                      struct process *process, const struct object *extension)
{
    struct arena *arena = catalog->arena;
    const struct object *caller = find_caller(tensorflow, process, extension);
    if (!tensorflow->build_kind_known)
        cannot_tell(arena, process, "whether this TensorFlow was built with CUDA: its build_info.py does not say");
    if (!tensorflow->installation.facts.gpu_build)
        return caller;
    bool has_getters = exports_getter(catalog, caller, "Cudnn");
    bool all_known = has_getters || tensorflow->release;
    table libraries = table_load(arena, TABLE_TENSORFLOW_LIBRARIES);
    EACH (row, &libraries)
        if (has_getters ? exports_getter(catalog, caller, row_get(row, "getter"))
                        : release_opens(tensorflow->release, row))
            all_known &= open_library(arena, tensorflow, process, caller, row);
    if (!all_known)
        cannot_tell(arena, process,
                    "which CUDA libraries this TensorFlow opens: neither its files nor whyload's tables say");
    return caller;
}

/* It lists no GPU unless all of these open. Releases whose header names no version open the plain names. */
static const struct object *open_rocm(const struct dlopen_context *dl, const struct tensorflow *tensorflow,
                                      const struct object *extension)
{
    static const char *const libraries[][2] = {{"libamdhip64", "TF_HIPRUNTIME_SOVERSION"},
                                               {"librocblas", "TF_ROCBLAS_SOVERSION"},
                                               {"libMIOpen", "TF_MIOPEN_SOVERSION"},
                                               {"libhipfft", "TF_HIPFFT_SOVERSION"},
                                               {"librocrand", "TF_ROCRAND_SOVERSION"}};
    const struct object *caller = find_caller(tensorflow, dl->process, extension);
    for (size_t i = 0; i < COUNT(libraries); i++) {
        const char *version = tensorflow_soname_version(dl->arena, tensorflow, libraries[i][1]);
        dlopen_open(dl, caller,
                    str_format(dl->arena, "%s.so%s%s", libraries[i][0], version ? "." : "", version ? version : ""),
                    (struct dlopen_call){.need = NEED_GPU, .binds_now = true});
    }
    return caller;
}

void tensorflow_load(struct dlopen_context *dl, const struct installation *installation)
{
    const struct tensorflow *tensorflow = (const struct tensorflow *)installation;
    const struct object *first = NULL;
    EACH (path, &tensorflow->extensions) {
        const struct object *opened = dlopen_from_python(dl, path, (struct dlopen_call){.is_target = !first});
        first = first ? first : opened;
    }
    if (first && dl->follows_known)
        dl->caller = installation->facts.vendor == VENDOR_AMD ? open_rocm(dl, tensorflow, first)
                                                              : open_cuda(dl->catalog, tensorflow, dl->process, first);
}

/* The names come from its headers or from the table. build_info.py's cudart_dll_name is of a DLL that does not exist.
 */
void tensorflow_start_on_windows(struct dlopen_context *dl, const struct installation *installation)
{
    static const char listing[] = "import tensorflow as tf; print(tf.config.list_physical_devices())";
    const struct tensorflow *tensorflow = (const struct tensorflow *)installation;
    const struct load *load = process_facts(dl->process);
    const struct object *caller = process_module_handle(dl->process, "_pywrap_tensorflow_internal.pyd");
    if (!installation->facts.gpu_build)
        return;
    bool all_known = version_at_least(tensorflow->release, "1.14");
    table libraries = table_load(dl->arena, TABLE_TENSORFLOW_LIBRARIES);
    EACH (row, &libraries) {
        if (need_of_row(row) != NEED_GPU || !release_opens(tensorflow->release, row))
            continue;
        const char *version = tensorflow_soname_version(dl->arena, tensorflow, row_get(row, "version"));
        all_known &= version != NULL;
        if (version)
            dlopen_open(dl, caller ? caller : load->program,
                        dll_of_soname(dl->arena, str_format(dl->arena, "%s.so.%s", row_get(row, "library"), version)),
                        (struct dlopen_call){.need = NEED_GPU});
    }
    if (!all_known)
        dlopen_cannot_tell(dl, "which CUDA libraries this TensorFlow opens: neither its files nor whyload's tables say",
                           listing);
}
