#include "rules/wording.h"

#include "base/map.h"
#include "base/path.h"
#include "facts/gpu_vendor.h"
#include "facts/hip_code.h"
#include "facts/soname.h"

const char *words_for_victim(const struct rule_context *context, const struct finding *finding)
{
    bool may_be_other_package = context->facts->log_context && !finding->gpu_only;
    return may_be_other_package ? context->load->program->name : context->target->title;
}

enum loss_kind loss_kind_of(const struct request *request)
{
    const struct request *opening = request->cause ? request->cause : request;
    if (request->need == NEED_GPU)
        return opening->purpose ? LOSS_GPU_FEATURE : LOSS_OTHER;
    return request->need != NEED_START && request->asked == ASKED_PRELOAD ? LOSS_PRELOAD : LOSS_OTHER;
}

const char *words_for_loss(const struct rule_context *context, const struct request *request)
{
    const struct request *opening = request->cause ? request->cause : request;
    if (loss_kind_of(request) == LOSS_GPU_FEATURE)
        return str_format(context->arena, "will fail on the GPU when %s", opening->purpose);
    if (request->need == NEED_GPU)
        return "will not use the GPU";
    if (loss_kind_of(request) == LOSS_PRELOAD)
        return "will run without a preloaded library";
    if (request->asked == ASKED_DELAYED)
        return "may fail when it first calls a delay-loaded DLL";
    if (request->need != NEED_START && opening->purpose)
        return str_format(context->arena, "will lack the feature \"%s\"", opening->purpose);
    if (request->need != NEED_START)
        return "will lack a feature";
    if (context->target->jvms && str_eq(opening->name, context->target->jvms->chosen))
        return "will not start a JVM";
    if (context->target->is_module)
        return "will not import";
    if (opening->asked == ASKED_DLOPEN && opening != context->load->target && !context->target->python)
        return "will fail when it opens a library that it requires";
    return context->target->is_library ? "will not load" : "will not start";
}

const char *words_for_object(const struct object *object)
{
    return path_name(object->path);
}

static const char *words_for_list(struct arena *arena, const struct attempt *attempt, const struct object *requester)
{
    const char *tag = attempt->via == VIA_RPATH ? "RPATH" : "RUNPATH";
    if (via_words(attempt->via))
        return via_words(attempt->via);
    if (attempt->via == VIA_ENV)
        return "LD_LIBRARY_PATH";
    if (attempt->via == VIA_CACHE)
        return "ld.so.cache";
    if (!attempt->owner)
        return "the default folders";
    return attempt->owner == requester ? str_format(arena, "its %s", tag)
                                       : str_format(arena, "the %s of %s", tag, words_for_object(attempt->owner));
}

const char *words_for_route(struct arena *arena, const struct object *object)
{
    if (object->via == VIA_PRELOAD)
        return str_format(arena, "preloaded by %s", object->request->purpose);
    if (object->via == VIA_NONE)
        return "by the text";
    if (object->via < VIA_RPATH)
        return "named by its path";
    return str_format(arena, "found through %s", words_for_list(arena, list_last(&object->request->attempts), NULL));
}

const char *words_for_count(struct arena *arena, size_t count, const char *one, const char *many)
{
    return str_format(arena, "%zu %s", count, count == 1 ? one : many);
}

const char *words_for_no_gpu(struct arena *arena, bool is_image, enum gpu_vendor vendor, size_t waiting)
{
    const char *place = is_image ? "this root" : "this machine";
    if (!waiting)
        return str_format(arena, "%s shows no %s GPU, which is not a fault", place, gpu_vendor_name(vendor));
    return str_format(arena, "%s shows no %s GPU; %s for a machine that has one", place, gpu_vendor_name(vendor),
                      words_for_count(arena, waiting, "fault waits", "faults wait"));
}

const char *words_for_libraries_are(struct arena *arena, const string_list *names)
{
    if (names->count == 1)
        return str_format(arena, "%s is", path_name(names->items[0]));
    bool all_cuda = true;
    bool all_rocm = true;
    EACH (name, names) {
        all_cuda = all_cuda && soname_cuda_package(arena, name);
        all_rocm = all_rocm && soname_is_rocm(arena, name);
    }
    return str_format(arena, "%zu %slibraries are", names->count, all_cuda ? "CUDA " : all_rocm ? "ROCm " : "");
}

static const char *words_for_asker(struct arena *arena, const struct request *request)
{
    if (request->asked == ASKED_PRELOAD)
        return str_format(arena, ", named in %s", request->purpose);
    if (!request->requester)
        return "";
    return str_format(arena, ", %s by %s", request_verb(request), words_for_object(request->requester));
}

void cite_needs(const struct rule_context *context, struct finding *finding, const request_list *requests)
{
    string_list askers = {0};
    struct map known = map_of_strings(context->arena, &finding->libraries);
    EACH (request, requests) {
        strings_add_once(context->arena, &askers, words_for_asker(context->arena, request));
        if (map_add(context->arena, &known, request->name))
            list_add(context->arena, &finding->libraries, request->name);
    }
    EACH (asker, &askers) {
        string_list names = {0};
        EACH (request, requests)
            if (str_eq(words_for_asker(context->arena, request), asker))
                list_add(context->arena, &names, request->name);
        if (*asker)
            evidence_add(context->arena, &finding->evidence, EVIDENCE_NEEDS, "%s%s",
                         strings_phrase(context->arena, &names, 10), asker);
    }
}

static bool was_tried(const struct attempt *attempt)
{
    return attempt->outcome != OUTCOME_SECURE_MODE && attempt->outcome != OUTCOME_PASSED_OVER;
}

/* Of a long list on Windows: the folders of packages, and that of the file which asks. The rest are counted. */
static const char *words_for_dll_folders(struct arena *arena, const struct request *request, const string_list *folders,
                                         enum via via)
{
    enum { MOST_NAMED = 3 };
    const char *home = request->requester ? path_folder(arena, request->requester->path) : NULL;
    string_list named = {0};
    EACH (folder, folders)
        if (home && path_equal(folder, home))
            list_add(arena, &named, folder);
    EACH (folder, folders)
        if (named.count < MOST_NAMED && (via != VIA_PATH || str_has(folder, "\\site-packages\\")))
            strings_add_once(arena, &named, folder);
    size_t rest = folders->count - named.count;
    if (!named.count)
        return words_for_count(arena, rest, "folder", "folders");
    const char *text = strings_join(arena, &named, ", ");
    return rest ? str_format(arena, "%s and %zu more", text, rest) : text;
}

static const char *words_for_folders(struct arena *arena, const struct request *request, const struct attempt *first)
{
    string_list folders = {0};
    EACH (attempt, &request->attempts)
        if (attempt->via == first->via && attempt->owner == first->owner && attempt->folder && was_tried(attempt))
            list_add(arena, &folders, *attempt->folder ? attempt->folder : ".");
    folders = map_add_all(arena, &(struct map){0}, &folders);
    const char *named = strings_join(arena, &folders, ", ");
    if (first->via == VIA_CACHE || first->via == VIA_DEFAULT || first->via == VIA_SYSTEM_FOLDER)
        return "";
    if (strlen(named) > 60 && path_is_windows(named))
        return str_format(arena, " (%s)", words_for_dll_folders(arena, request, &folders, first->via));
    return str_format(arena, " (%s)",
                      strlen(named) <= 60 ? named : words_for_count(arena, folders.count, "folder", "folders"));
}

void cite_search(const struct rule_context *context, struct finding *finding, const struct request *request)
{
    struct arena *arena = context->arena;
    string_list lists = {0};
    const struct attempt *previous = NULL;
    const struct log_context *log_context = context->facts->log_context;
    if (log_context && log_context->shows_its_path && !log_context->inherited.count && request->need == NEED_GPU)
        evidence_add(arena, &finding->evidence, EVIDENCE_SEARCHED,
                     "no LD_LIBRARY_PATH: TensorFlow would print it after that line");
    if (request->stem)
        evidence_add(
            arena, &finding->evidence, EVIDENCE_SEARCHED,
            "ld.so.cache, for any lib%s.*: ctypes.util.find_library looks further only with binutils installed",
            request->stem);
    if (log_context || request->stem || str_has(request->name, "/") || path_is_windows(request->name))
        return;
    EACH (attempt, &request->attempts) {
        if (!was_tried(attempt) || (previous && attempt->via == previous->via && attempt->owner == previous->owner))
            continue;
        previous = attempt;
        list_add(arena, &lists,
                 str_format(arena, "%s%s", words_for_list(arena, attempt, request->requester),
                            words_for_folders(arena, request, attempt)));
    }
    const char *variable = context->load->library_path;
    const char *left_out = variable && *variable ? "" : "; LD_LIBRARY_PATH is not set";
    if (context->load->is_windows)
        left_out = request->ignores_path ? "; never PATH or the current folder" : "";
    evidence_add(arena, &finding->evidence, EVIDENCE_SEARCHED, "%s%s",
                 lists.count ? strings_join(arena, &lists, ", ") : "nowhere", left_out);
}

void cite_attempt(const struct rule_context *context, struct finding *finding, const struct attempt *attempt)
{
    const char *sequel = attempt->ends_list ? "; the loader drops the rest of that list" : "";
    const char *source = attempt->via == VIA_CACHE ? ", which ld.so.cache names," : "";
    const char *text = str_format(context->arena, "%s%s %s%s", attempt->path, source, attempt->detail, sequel);
    EACH (evidence, &finding->evidence)
        if (str_eq(evidence->text, text))
            return;
    evidence_add_file(context, finding, attempt->path, EVIDENCE_SAW, "%s", text);
}
