/* The ways from Python to native code: ctypes, cffi and torch.ops.
 *
 * Each load is first tried in the modelled process at no cost, since only the package's handlers can say what its
 * failure means. If it turns out to matter, outcome.c makes the same call again with that cost. */
#include "base/path.h"
#include "collect/python/evaluator/evaluator.h"
#include "loader/find_library.h"

enum { STEPS_A_LOAD = 2000, STEPS_A_SYMBOL = 20 };

const struct taken_back *native_take_back(struct evaluator *ev, size_t first_request, size_t first_unbound)
{
    struct load *load = process_facts(ev->dl->process);
    struct taken_back *taken =
        NEW(ev->arena, struct taken_back, .load = load, .first_request = first_request, .first_unbound = first_unbound);
    for (size_t i = first_request; i < load->requests.count; i++) {
        list_add(ev->arena, &taken->of_requests, load->requests.items[i]->need);
        ((struct request *)load->requests.items[i])->need = NEED_NONE;
    }
    for (size_t i = first_unbound; i < load->unbound.count; i++) {
        list_add(ev->arena, &taken->of_unbound, load->unbound.items[i]->need);
        ((struct unbound *)load->unbound.items[i])->need = NEED_NONE;
    }
    return taken;
}

void native_put_back(const struct taken_back *taken)
{
    for (size_t i = 0; i < taken->of_requests.count; i++)
        ((struct request *)taken->load->requests.items[taken->first_request + i])->need = taken->of_requests.items[i];
    for (size_t i = 0; i < taken->of_unbound.count; i++)
        ((struct unbound *)taken->load->unbound.items[taken->first_unbound + i])->need = taken->of_unbound.items[i];
}

/* A package that loads one library after failing on others has, as a rule, found what it was looking for. */
static void make_up_for_failures(struct evaluator *ev)
{
    enum { MOST_LOOKED_AT = 256 };
    const struct py_module *module = ev->frame->module;
    for (size_t i = ev->failures.count; module && i-- > 0 && ev->failures.count - i < MOST_LOOKED_AT;) {
        struct failure *failure = ev->failures.items[i];
        bool is_same_place = failure->site.module == module && failure->site.line == ev->frame->line;
        if (failure->site.importing && ev->importing && str_eq(failure->site.importing->top, ev->importing->top) &&
            (failure->kind == FAILURE_LOAD || failure->kind == FAILURE_SEARCH) &&
            (is_same_place || !failure->is_operators))
            failure->is_made_up = true;
    }
}

static const char *message_of(struct evaluator *ev, const struct load *load, size_t first)
{
    for (size_t i = first; i < load->requests.count; i++) {
        const struct request *request = load->requests.items[i];
        if (request_failed(request) && !request_refusal(request))
            return str_format(ev->arena, "%s: cannot open shared object file: No such file or directory",
                              request->name);
    }
    return NULL;
}

/* Packages load the C library or kernel32.dll for a call or two. That is not their compiled code. */
static bool is_of_the_system(const struct object *object)
{
    return object && (object->is_system || str_starts(path_name(object->path), "libc.so"));
}

const struct object *native_load(struct evaluator *ev, const char *name, const char *error_class, struct value mode)
{
    /* A mode that is not known is taken to be the kindest. */
    bool is_global =
        !on_windows(ev) && (mode.type == VALUE_UNKNOWN || (value_is_number(mode) && mode.integer & MODE_GLOBAL));
    bool is_lazy = str_eq(error_class, "ImportError") && value_is_number(mode) && !(mode.integer & MODE_NOW);
    const struct load *load = process_facts(ev->dl->process);
    size_t first = load->requests.count;
    size_t known = load->objects.count;
    /* What an optional library opens later is optional too. */
    bool is_needed =
        str_eq(error_class, "ImportError") || exception_is_fatal(ev, exception_new(ev, error_class, NULL, NULL));
    struct dlopen_call call = {
        .need = is_needed ? NEED_START : NEED_NONE, .is_global = is_global, .binds_now = !is_lazy, .may_fail = true};
    if (on_windows(ev)) {
        name = path_has_folder(ev, name) ? host_absolute(ev->host, name) : name;
        call.flags =
            (unsigned)(value_is_number(mode) ? mode : windows_ctypes_flags(ev, value_text(name), UNSET)).integer;
    }
    name = str_copy(ev->dl->arena, name, strlen(name));
    const struct object *object = dlopen_open(ev->dl, load->program, name, call);
    ev->steps += STEPS_A_LOAD;
    evaluator_note_effect(ev);
    if (object || load->requests.items[first]->assumed) {
        ev->changes += is_global || (!str_eq(error_class, "ImportError") && load->objects.count > known);
        ev->loads++;
        make_up_for_failures(ev);
        struct py_module *package = ev->importing ? map_get(&ev->modules, ev->importing->top) : NULL;
        if (package && !is_of_the_system(object))
            package->has_native_code = true;
        return object ? object : load->program;
    }
    struct failure *failure = failure_new(ev, FAILURE_LOAD, name);
    failure->is_global = is_global;
    failure->is_present = load->requests.items[first]->object || request_refusal(load->requests.items[first]);
    if (on_windows(ev)) {
        failure->dll_flags = call.flags;
        ev->raised = windows_load_error(ev, error_class, failure);
        return NULL;
    }
    const char *message = message_of(ev, load, first);
    failure->lacks_library = message != NULL;
    ev->raised = exception_new(ev, error_class, message, failure);
    return NULL;
}

const struct object *native_load_named(struct evaluator *ev, struct value name, struct value mode)
{
    if (ev->far_fetched || ev->frame->module->has_own_model || ev->frame->module->is_standard)
        return NULL;
    if (name.type == VALUE_NONE && on_windows(ev)) {
        ev->raised = exception_new(ev, "TypeError", NULL, name.failure);
        return NULL;
    }
    if (name.type == VALUE_NONE || (text_of_value(name) && !*name.text)) {
        if (name.type == VALUE_NONE && name.failure) /* this opens the program itself, and hides the failed search */
            name.failure->is_costly = true;
        return process_facts(ev->dl->process)->program;
    }
    /* A generator is run to its end here, where next() would stop at the first library that loads. */
    if (ev->generator && ev->loads > ev->generator->loads && !text_of_value(name))
        return NULL;
    if (text_of_value(name))
        return native_load(ev, name.text, "OSError", mode);
    raise_unseen(ev, "OSError", str_format(ev->arena, "which library %s loads", site_in_words(ev, site_here(ev))));
    return NULL;
}

void native_load_by_unknown(struct evaluator *ev, const struct arguments *arguments)
{
    struct value name = argument(arguments, 0, NULL);
    bool is_file = text_of_value(name) ? path_is_library(ev, name.text) : name.type == VALUE_NONE && !on_windows(ev);
    native_load_named(ev, is_file ? name : UNKNOWN, on_windows(ev) ? UNSET : argument(arguments, 1, "mode"));
}

static struct value start_library(struct evaluator *ev, const struct arguments *arguments)
{
    struct value self = argument(arguments, 0, NULL);
    struct value name = argument(arguments, 1, "name");
    if (self.type != VALUE_INSTANCE || argument(arguments, 3, "handle").type > VALUE_NONE)
        return NONE;
    struct value mode = on_windows(ev) ? windows_ctypes_flags(ev, name, argument(arguments, 6, "winmode"))
                                       : argument(arguments, 2, "mode");
    self.instance->handle = native_load_named(ev, name, mode);
    self.instance->inner = name;
    models_set(ev, &self.instance->scope, "_name", name);
    return NONE;
}

static struct value open_library(struct evaluator *ev, const char *class, struct value name)
{
    struct value library = model_instance(ev, class, UNSET);
    call_method(ev, library, "__init__", 1, &name);
    return library;
}

static struct value find_symbol(struct evaluator *ev, const struct arguments *arguments)
{
    struct value self = argument(arguments, 0, NULL);
    const struct object *library = self.type == VALUE_INSTANCE ? self.instance->handle : NULL;
    const char *name = text_argument(arguments, 1);
    struct value known = name && self.type == VALUE_INSTANCE ? windows_function(ev, self.instance, name) : UNSET;
    if (known.type && on_windows(ev))
        return known;
    if (!library || !name || str_has_word("_handle _FuncPtr", name) || str_starts(name, "__"))
        return UNKNOWN;
    ev->steps += STEPS_A_SYMBOL;
    if (process_defines(ev->dl->process, library, name))
        return OPAQUE;
    if (is_model_instance(self, "WinDLL") && windows_has_stdcall(ev, library, name))
        return UNKNOWN;
    if (library->is_system) /* it may forward the name by a way that is not followed */
        return UNKNOWN;
    if (self.instance->inner.type == VALUE_NONE && !self.instance->inner.failure) /* a module may have added it */
        return UNKNOWN;
    struct failure *search = self.instance->inner.type == VALUE_NONE ? self.instance->inner.failure : NULL;
    ev->raised = exception_new(ev, "AttributeError",
                               str_format(ev->arena, "%s: undefined symbol: %s", library->path, name), search);
    return UNKNOWN;
}

static struct value load_library(struct evaluator *ev, const struct arguments *arguments)
{
    struct value loader = argument(arguments, 0, NULL);
    const char *class = loader.type == VALUE_INSTANCE ? text_of_value(loader.instance->inner) : NULL;
    return open_library(ev, class ? class : "CDLL", argument(arguments, 1, "name"));
}

/* windll.kernel32 is the same object each time. */
static struct value library_attribute(struct evaluator *ev, const struct arguments *arguments)
{
    struct value loader = argument(arguments, 0, NULL);
    struct value library = load_library(ev, arguments);
    if (!ev->raised && loader.type == VALUE_INSTANCE && text_argument(arguments, 1))
        models_set(ev, &loader.instance->scope, text_argument(arguments, 1), library);
    return library;
}

static struct value find_library(struct evaluator *ev, const struct arguments *arguments)
{
    const char *stem = text_of_value(argument(arguments, 0, "name"));
    ev->steps += STEPS_A_LOAD;
    evaluator_note_effect(ev);
    if (stem && on_windows(ev))
        return windows_find_library(ev, stem);
    const char *found = stem ? process_find_library(ev->dl->process, stem) : NULL;
    if (!stem || found)
        return value_text(found);
    return (struct value){.type = VALUE_NONE, .failure = failure_new(ev, FAILURE_SEARCH, stem)};
}

/* cffi's Python class takes a stem too. The object of a compiled ffi module does not. */
static struct value cffi_open(struct evaluator *ev, const struct arguments *arguments)
{
    struct value self = argument(arguments, 0, NULL);
    struct value name = argument(arguments, 1, "name");
    struct value flags = argument(arguments, 2, "flags");
    /* On Windows a path is loaded as ctypes would, and a bare name by the legacy search. */
    bool is_bare = on_windows(ev) && !flags.type && text_of_value(name) && !path_has_folder(ev, name.text);
    bool searches = self.type == VALUE_INSTANCE && value_truth(self.instance->inner) == TRUTH_YES &&
                    name.type == VALUE_TEXT && name.text && !path_has_folder(ev, name.text);
    if (!searches || strchr(name.text, '.') || on_windows(ev)) {
        native_load_named(ev, name, is_bare ? value_integer(0) : flags);
        if (!searches || !ev->raised || ev->gave_up)
            return OPAQUE;
    }
    struct exception *first = ev->raised;
    ev->raised = NULL;
    struct value found = find_library(ev, &(struct arguments){.plain = {.items = &name, .count = 1}});
    if (found.type == VALUE_NONE)
        ev->raised = first ? first : exception_new(ev, "OSError", NULL, found.failure);
    else
        native_load_named(ev, found, flags);
    return OPAQUE;
}

/* It builds an extension from C source, unless an earlier run has left one under a name that holds a checksum. */
static struct value cffi_verify(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    raise_unseen(ev, "Exception",
                 str_format(ev->arena, "whether the C code that %s compiles will build and load",
                            site_in_words(ev, site_here(ev))));
    return OPAQUE;
}

static struct value cffi_new(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    module_import(ev, "_cffi_backend");
    return model_instance(ev, "FFI", value_bool(true));
}

static struct value cffi_new_compiled(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return model_instance(ev, "FFI", value_bool(false));
}

static struct value load_operators(struct evaluator *ev, const struct arguments *arguments)
{
    size_t first = ev->failures.count;
    struct py_module *package = ev->importing ? map_get(&ev->modules, ev->importing->top) : NULL;
    if (native_load_named(ev, argument(arguments, 1, "path"), UNSET) && package)
        package->has_operators = true;
    for (size_t i = first; i < ev->failures.count; i++)
        ev->failures.items[i]->is_operators = true;
    return NONE;
}

/* numpy.ctypeslib.load_library(name, folder) */
static struct value numpy_load(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_of_value(argument(arguments, 0, "libname"));
    const char *place = text_of_value(argument(arguments, 1, "loader_path"));
    if (!name || !place)
        return open_library(ev, "CDLL", UNKNOWN);
    const char *folder = host_is_folder(ev->host, place) ? place : path_folder(ev->arena, place);
    const char *path = strchr(name, '.') ? path_join(ev->arena, folder, name) : dlopen_extension(ev->dl, folder, name);
    if (on_windows(ev) && !strchr(name, '.') && !host_exists(ev->host, path))
        path = path_join(ev->arena, folder, str_format(ev->arena, "%s.dll", name));
    return open_library(ev, "CDLL", value_text(path));
}

/* From protobuf 4.21 on, the C code refuses each descriptor that a file from an older protoc makes. */
static struct value refuse_descriptor(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    if (!ev->importing || !ev->importing->frame || !str_ends(ev->importing->name, "_pb2"))
        return UNKNOWN;
    ev->raised = exception_new(
        ev, "TypeError", "Descriptors cannot be created directly: the file was generated for protobuf 3.20 or older",
        NULL);
    ev->raised->requirement = "protobuf==3.20.*";
    ev->raised->site.module = ev->importing;
    ev->raised->site.line = ev->importing->frame->line;
    return UNKNOWN;
}

const struct model native_models[] = {
    {.owner = ".upb.Message", .name = "_CheckCalledFromGeneratedFile", .call = refuse_descriptor},
    {.owner = ".CDLL", .name = "__init__", .call = start_library},
    {.owner = ".CDLL", .name = "__getattr__", .call = find_symbol},
    {.owner = ".CDLL", .name = "__getitem__", .call = find_symbol},
    {.owner = ".LibraryLoader", .name = "LoadLibrary", .call = load_library},
    {.owner = ".LibraryLoader", .name = "__getitem__", .call = load_library},
    {.owner = ".LibraryLoader", .name = "__getattr__", .call = library_attribute},
    {.owner = "ctypes.util", .name = "find_library", .call = find_library},
    {.owner = "cffi.api", .name = "FFI", .call = cffi_new},
    {.owner = "_cffi_backend", .name = "FFI", .call = cffi_new_compiled},
    {.owner = ".FFI", .name = "dlopen", .call = cffi_open},
    {.owner = ".FFI", .name = "verify", .call = cffi_verify},
    {.owner = ".torch.ops", .name = "load_library", .call = load_operators},
    {.owner = "numpy.ctypeslib", .name = "load_library", .call = numpy_load},
    {.owner = NULL}};
