/* The parts of the standard library, and of a few packages, that are written here rather than followed. */
#include "base/path.h"
#include "collect/python/evaluator/evaluator.h"

static const struct model *const tables[] = {builtin_models, reflection_models, text_models,      container_models,
                                             path_models,    system_models,     importlib_models, metadata_models,
                                             native_models,  environ_models,    windows_models};

struct value model_first_argument(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    return argument(arguments, 0, NULL);
}

void models_set(struct evaluator *ev, struct scope *scope, const char *name, struct value value)
{
    scope_force(ev, scope, name_for(ev, name), value);
}

typedef LIST(const struct model *) model_list;

static void bind_models(struct evaluator *ev, const char *owner, struct scope *scope)
{
    struct python_sources *sources = ev->sources;
    for (size_t i = 0; i < COUNT(tables) && !sources->has_models; i++) {
        for (const struct model *model = tables[i]; model->owner; model++) {
            model_list *list = map_get(&sources->models, model->owner);
            if (!list)
                map_put(sources->names->arena, &sources->models, model->owner,
                        list = arena_alloc(sources->names->arena, sizeof *list));
            list_add(sources->names->arena, list, model);
        }
    }
    sources->has_models = true;
    const model_list *list = map_get(&sources->models, owner);
    if (list)
        EACH (model, list)
            models_set(ev, scope, model->name, (struct value){.type = VALUE_MODEL, .model = model});
}

/* The classes that `builtins` has, and the base of each. */
static const char *const builtin_classes[][2] = {{"object"},
                                                 {"str"},
                                                 {"int"},
                                                 {"bool", "int"},
                                                 {"tuple"},
                                                 {"list"},
                                                 {"set"},
                                                 {"dict"},
                                                 {"BaseException"},
                                                 {"SystemExit", "BaseException"},
                                                 {"KeyboardInterrupt", "BaseException"},
                                                 {"Exception", "BaseException"},
                                                 {"ImportError", "Exception"},
                                                 {"ModuleNotFoundError", "ImportError"},
                                                 {"OSError", "Exception"},
                                                 {"FileNotFoundError", "OSError"},
                                                 {"PermissionError", "OSError"},
                                                 {"RuntimeError", "Exception"},
                                                 {"NotImplementedError", "RuntimeError"},
                                                 {"AttributeError", "Exception"},
                                                 {"NameError", "Exception"},
                                                 {"LookupError", "Exception"},
                                                 {"KeyError", "LookupError"},
                                                 {"IndexError", "LookupError"},
                                                 {"ValueError", "Exception"},
                                                 {"TypeError", "Exception"},
                                                 {"AssertionError", "Exception"},
                                                 {"SyntaxError", "Exception"},
                                                 {"StopIteration", "Exception"},
                                                 {"SystemError", "Exception"},
                                                 {"Warning", "Exception"}};

static const char *base_of(const char *name)
{
    for (size_t i = 0; i < COUNT(builtin_classes); i++)
        if (str_eq(builtin_classes[i][0], name))
            return builtin_classes[i][1];
    if (str_eq(name, "WinDLL"))
        return "CDLL";
    return str_eq(name, "PackageNotFoundError") ? "ModuleNotFoundError" : NULL;
}

struct class *model_class(struct evaluator *ev, const char *name)
{
    struct class *class = map_get(&ev->classes, name);
    if (class)
        return class;
    class = NEW(ev->arena, struct class, .name = name, .is_model = true, .is_exception = str_eq(name, "BaseException"));
    map_put(ev->arena, &ev->classes, name, class);
    bind_models(ev, str_format(ev->arena, ".%s", name), &class->scope);
    struct class *base = base_of(name) ? model_class(ev, base_of(name)) : NULL;
    if (base) {
        list_add(ev->arena, &class->ancestors, base);
        list_add_all(ev->arena, &class->ancestors, &base->ancestors);
        class->is_exception = base->is_exception;
    }
    return class;
}

struct value model_instance(struct evaluator *ev, const char *class, struct value inner)
{
    struct value value = instance_new(ev, model_class(ev, class));
    value.instance->inner = inner;
    return value;
}

bool is_model_instance(struct value value, const char *class)
{
    return value.type == VALUE_INSTANCE && value.instance->class->is_model &&
           str_eq(value.instance->class->name, class);
}

/* These import nothing that can be missing, or Python has imported them before any code runs. */
bool models_cover(const char *module)
{
    return str_has_word(
        "os posixpath ntpath site importlib importlib.util importlib.machinery importlib.abc importlib.resources "
        "importlib.metadata pathlib platform sysconfig glob pkgutil imp __future__",
        module);
}

static void set_class(struct evaluator *ev, struct py_module *module, const char *name, const char *class)
{
    models_set(ev, &module->scope, name, (struct value){.type = VALUE_CLASS, .class = model_class(ev, class)});
}

static void install_builtins(struct evaluator *ev, struct py_module *module)
{
    static const char others[] =
        "abs aiter anext ascii bin breakpoint bytearray bytes chr classmethod compile complex copyright credits "
        "delattr "
        "divmod eval exit float format hash help hex id input license memoryview oct open ord pow property "
        "quit "
        "repr round slice staticmethod sum __builtins__ __build_class__ __debug__ Ellipsis NotImplemented "
        "ArithmeticError "
        "BaseExceptionGroup BlockingIOError BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionError "
        "ConnectionAbortedError ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError "
        "EncodingWarning "
        "ExceptionGroup FileExistsError FloatingPointError FutureWarning GeneratorExit ImportWarning IndentationError "
        "InterruptedError IsADirectoryError MemoryError NotADirectoryError OverflowError PendingDeprecationWarning "
        "ProcessLookupError RecursionError ReferenceError ResourceWarning RuntimeWarning StopAsyncIteration "
        "SyntaxWarning "
        "TabError TimeoutError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError "
        "UnicodeTranslateError "
        "UnicodeWarning UserWarning ZeroDivisionError";
    static const char of_python_2[] =
        "unicode basestring long xrange unichr raw_input reduce reload file cmp buffer execfile "
        "intern apply StandardError";
    string_list names = str_words(
        ev->arena, str_format(ev->arena, "%s %s", others, ev->python->version[0] == '2' ? of_python_2 : ""), " ");
    EACH (name, &names)
        models_set(ev, &module->scope, name, OPAQUE);
    for (size_t i = 0; i < COUNT(builtin_classes); i++)
        set_class(ev, module, builtin_classes[i][0], builtin_classes[i][0]);
    set_class(ev, module, "IOError", "OSError");
    set_class(ev, module, "EnvironmentError", "OSError");
    if (on_windows(ev))
        set_class(ev, module, "WindowsError", "OSError");
    set_class(ev, module, "frozenset", "set");
    models_set(ev, &module->scope, "None", NONE);
    models_set(ev, &module->scope, "True", value_bool(true));
    models_set(ev, &module->scope, "False", value_bool(false));
    module->scope.is_open = false;
}

static void install_classes(struct evaluator *ev, struct py_module *module)
{
    static const char *const classes[][3] = {{"ctypes", "CDLL", "CDLL"},
                                             {"ctypes", "PyDLL", "CDLL"},
                                             {"pathlib", "Path", "Path"},
                                             {"pathlib", "PurePath", "Path"},
                                             {"pathlib", "PosixPath", "Path"},
                                             {"pathlib", "PurePosixPath", "Path"},
                                             {"pathlib", "WindowsPath", "Path"},
                                             {"pathlib", "PureWindowsPath", "Path"},
                                             {"ctypes", "WinDLL", "WinDLL"},
                                             {"ctypes", "OleDLL", "WinDLL"},
                                             {"abc", "ABC", "object"},
                                             {"importlib.abc", "MetaPathFinder", "object"},
                                             {"importlib.abc", "Loader", "object"},
                                             {"importlib.metadata", "PackageNotFoundError", "PackageNotFoundError"}};
    for (size_t i = 0; i < COUNT(classes); i++)
        if (str_eq(module->name, classes[i][0]) && !str_has(classes[i][1], on_windows(ev) ? "Posix" : "Windows"))
            set_class(ev, module, classes[i][1], classes[i][2]);
    if (str_eq(module->name, "ctypes")) {
        models_set(ev, &module->scope, "cdll", model_instance(ev, "LibraryLoader", value_text("CDLL")));
        models_set(ev, &module->scope, "pydll", model_instance(ev, "LibraryLoader", value_text("CDLL")));
        models_set(ev, &module->scope, "windll", model_instance(ev, "LibraryLoader", value_text("WinDLL")));
        models_set(ev, &module->scope, "oledll", model_instance(ev, "LibraryLoader", value_text("WinDLL")));
    }
}

static bool is_cupy_for_rocm(struct evaluator *ev, const struct py_module *module)
{
    const char *folder = module->spot.file ? path_folder(ev->arena, module->spot.file) : NULL;
    return folder && str_has(host_read_text(ev->host, path_join(ev->arena, folder, ".data/_wheel.json")), "\"rocm-");
}

void models_install(struct evaluator *ev, struct py_module *module)
{
    const char *name = module->name;
    if (str_eq(name, "torch")) {
        models_set(ev, &module->scope, "ops", model_instance(ev, "torch.ops", UNSET));
        models_set(ev, &module->scope, "classes", model_instance(ev, "torch.ops", UNSET));
    }
    struct value stack = str_eq(name, "contextlib") ? scope_get(&module->scope, name_for(ev, "ExitStack")) : UNSET;
    if (stack.type == VALUE_CLASS)
        bind_models(ev, ".ExitStack", &stack.class->scope);
    if (str_eq(name, "cupy._environment") && is_cupy_for_rocm(ev, module)) /* its JSON names nothing to preload */
        models_set(ev, &module->scope, "_preload_library", UNKNOWN);
    if (str_eq(name, "google._upb._message"))
        models_set(ev, &module->scope, "Message", model_instance(ev, "upb.Message", UNSET));
    if (str_eq(name, "torch.torch_version")) {
        const struct py_module *build = map_get(&ev->modules, "torch.version");
        const char *version = build ? text_of_value(scope_get(&build->scope, name_for(ev, "__version__"))) : NULL;
        models_set(ev, &module->scope, "__version__",
                   version ? (struct value){.type = VALUE_VERSION, .text = version} : UNKNOWN);
    }
    if (str_ends(name, "packaging.version")) /* many packages hold a copy */
        bind_models(ev, "packaging.version", &module->scope);
    if (str_eq(name, "importlib_resources"))
        bind_models(ev, "importlib.resources", &module->scope);
    if (str_eq(name, "builtins"))
        install_builtins(ev, module);
    if (module->is_standard ||
        str_has_word("cffi.api _cffi_backend numpy.ctypeslib pkg_resources _win32sysloader", name))
        bind_models(ev, str_eq(name, on_windows(ev) ? "ntpath" : "posixpath") ? "os.path" : name, &module->scope);
    if (module->is_standard) {
        install_classes(ev, module);
        models_install_constants(ev, module);
    }
}
