/* What a target that loads will use. */
#include "base/path.h"
#include "facts/gpu_vendor.h"
#include "facts/hip_code.h"
#include "facts/soname.h"
#include "rules/wording.h"

enum { MOST_FOLDERS = 8 };

/* Of a framework only the GPU libraries are of interest; of a program, those that are not the system's own. */
static bool is_notable(const struct rule_context *context, const struct object *object)
{
    if (object->unloaded || object->via == VIA_TARGET || object->via == VIA_INTERPRETER)
        return false;
    if (context->target->framework)
        return soname_cuda_package(context->arena, path_name(object->name)) || soname_is_driver(object->name) ||
               (context->target->framework->vendor == VENDOR_AMD && soname_is_rocm(context->arena, object->name));
    if (context->target->python)
        return str_eq(path_name(object->path), facts_os(context->facts)->jvm_library) ||
               (context->load->is_windows && soname_cuda_package(context->arena, path_name(object->name)));
    return object->request == context->load->target ||
           !strings_have(&context->load->default_folders, path_folder(context->arena, object->path));
}

/* NVIDIA's wheels have a folder each, and count as one place. */
static const char *place_of(struct arena *arena, const struct object *object)
{
    const char *folder = path_folder(arena, object->tidy_path);
    const char *wheels = path_folder(arena, path_folder(arena, folder));
    if (str_ends(wheels, "-packages\\nvidia"))
        return path_join(arena, wheels, "*/bin");
    return str_ends(wheels, "-packages/nvidia") ? str_format(arena, "%s/*/lib", wheels) : folder;
}

static void cite_folders(const struct rule_context *context, struct summary *summary)
{
    struct arena *arena = context->arena;
    LIST(const struct object *) notable = {0};
    string_list folders = {0};
    EACH (object, &context->load->objects) {
        if (is_notable(context, object)) {
            list_add(arena, &notable, object);
            strings_add_once(arena, &folders, place_of(arena, object));
        }
    }
    for (size_t i = 0; i < folders.count && i < MOST_FOLDERS; i++) {
        string_list names = {0};
        EACH (object, &notable)
            if (str_eq(place_of(arena, object), folders.items[i]))
                list_add(arena, &names, words_for_object(object));
        evidence_add(arena, &summary->evidence, EVIDENCE_USES, "%s from %s", strings_phrase(arena, &names, 3),
                     folders.items[i]);
    }
    if (folders.count > MOST_FOLDERS)
        evidence_add(arena, &summary->evidence, EVIDENCE_USES, "libraries from %s; --json lists them all",
                     words_for_count(arena, folders.count - MOST_FOLDERS, "more folder", "more folders"));
}

static void cite_absent_options(const struct rule_context *context, struct summary *summary)
{
    string_list absent = {0};
    EACH (request, &context->load->requests)
        if (request_failed(request) && request->need == NEED_NONE && request->purpose &&
            !str_eq(request->purpose, "TensorRT") && request->requester &&
            request->requester->request->need == NEED_START)
            list_add(context->arena, &absent, str_format(context->arena, "%s (%s)", request->name, request->purpose));
    if (absent.count)
        evidence_add(context->arena, &summary->evidence, EVIDENCE_LACKS, "the optional %s",
                     strings_phrase(context->arena, &absent, 4));
}

static const char *title_of_framework(const struct rule_context *context)
{
    const struct target *target = context->target;
    bool finds_cuda = target->framework->gpu_build && context->facts->gpu.matters;
    EACH (request, &context->load->requests)
        finds_cuda &= !(request->need == NEED_GPU && request_failed(request) && !soname_is_driver(request->name));
    EACH (unbound, &context->load->unbound)
        finds_cuda &= severity_of_unbound(context->load, unbound) != SEVERITY_ERROR;
    if (!finds_cuda)
        return str_format(context->arena, "%s loads", target->title);
    return str_format(context->arena, "%s loads, and so do its %s libraries", target->title,
                      gpu_vendor_api(target_vendor(target, context->load)));
}

static const char *title_of(const struct rule_context *context)
{
    const struct load *load = context->load;
    size_t libraries = 0;
    EACH (object, &load->objects)
        libraries += !object->unloaded && object->via > VIA_INTERPRETER && object->request != load->target;
    if (context->target->python)
        return str_format(context->arena, "%s %s, with %s", context->target->title,
                          context->target->is_module ? "imports" : "finds what it imports at its top level",
                          words_for_count(context->arena, context->target->imports.extensions, "extension module",
                                          "extension modules"));
    if (load->target->assumed)
        return str_format(context->arena, "%s is assumed present", context->target->title);
    if (load->is_static)
        return str_format(context->arena, "%s is linked statically, and needs no library", context->target->title);
    return str_format(context->arena, "%s loads, with %s (%s%s%s, %s)", context->target->title,
                      words_for_count(context->arena, libraries, "library", "libraries"), load->libc,
                      load->libc_version ? " " : "", load->libc_version ? load->libc_version : "", load->machine);
}

void rule_summary(const struct rule_context *context)
{
    if (context->target->is_surveyed) /* the environment has one line for all */
        return;
    struct arena *arena = context->arena;
    const struct target *target = context->target;
    const struct object *program = context->load->program;
    struct summary *summary =
        NEW(arena, struct summary, .title = target->framework ? title_of_framework(context) : title_of(context));
    if (target->framework)
        evidence_add(arena, &summary->evidence, EVIDENCE_FOUND, "%s, for Python %s", target->framework->folder,
                     target->python->version);
    else if (target->python)
        evidence_add(arena, &summary->evidence, EVIDENCE_FOUND, "%s, for %s (Python %s)",
                     target->imports.found ? target->imports.found : "each module", target->python->program,
                     target->python->version);
    else if (program && context->load->target->object && context->load->target->object != program)
        evidence_add(arena, &summary->evidence, target->is_library ? EVIDENCE_HOST : EVIDENCE_RUNS, "%s%s",
                     program->tidy_path,
                     target->is_library || context->load->target->object->is_shim
                         ? ""
                         : "; what the script itself starts or imports is not checked");
    if (target->profiler && context_expects_vendor(context, VENDOR_NVIDIA))
        evidence_add(arena, &summary->evidence, EVIDENCE_SUPPORTS, "a GPU here");
    if (target->kernel)
        evidence_add(arena, &summary->evidence, EVIDENCE_HAS, "the debug information and headers of kernel %s",
                     target->kernel->release);
    cite_folders(context, summary);
    if (target->framework && context_expects_gpu(context))
        cite_absent_options(context, summary);
    cite_stack(context, summary);
    list_add(arena, &context->diagnosis->summaries, summary);
}
