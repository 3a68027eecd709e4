/* The evaluator runs an import in the abstract. Private to this folder.
 *
 * It walks the tree as CPython would, but has no effect on the machine, and whatever it does not model is an unknown
 * value. Three ideas carry it:
 *
 * - Where a condition is unknown, both ways are run and what they bound is joined (branch.c).
 * - A module that is absent, or a library that does not load, is a *failure*. It raises the exception that Python
 *   would, and the package's own handlers decide what comes of it (exceptions.c). An exception that is sure to end the
 *   import is an error. One that may end it is a doubt, and the verdict is "could not tell" (outcome.c).
 * - A call is followed while it is cheap, or while it imports or loads something. Else it is skipped, and what it
 *   might have changed becomes unknown (skipping.c). */
#pragma once

#include "collect/loader/dlopen.h"
#include "collect/python/evaluator/value.h"
#include "collect/python/find.h"

enum { MODE_LAZY = 1, MODE_NOW = 2, MODE_GLOBAL = 0x100 }; /* of dlopen, on Linux */

enum flow { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN, FLOW_RAISE };

/* A line of code, and the imports that led to it. */
struct site {
    const struct py_module *module; /* null for the target */
    uint32_t line;
    const struct py_module *importing; /* whose top level was running */
};

struct py_module {
    const char *name;
    const char *top; /* the first part of the name */
    struct spot spot;
    struct py_file *file; /* null unless its source is followed */
    struct scope scope;
    struct py_module *parent;  /* the package from which it was imported, or null */
    const struct frame *frame; /* while its top level runs */
    struct site imported_at;
    struct value replacement; /* what has taken its place in sys.modules, or unset */
    enum { MODULE_NEW, MODULE_RUNNING, MODULE_DONE, MODULE_FAILED } state;
    struct exception *raised;    /* why it failed */
    size_t raised_in;            /* the evaluator's `changes` then */
    struct exception *may_raise; /* a doubt that each import of it raises again */
    size_t first_failure;
    const char *probe_doubt; /* of a top-level package: it has looked for a module that a hook may supply */
    bool is_standard;
    bool has_native_code; /* of a top-level package: some of its own has loaded */
    bool has_operators;   /* the same, of PyTorch's */
    bool gets_patience;
    bool is_optional;   /* of a top-level package: the import would go on if it failed */
    bool is_framework;  /* or a part of one */
    bool has_own_model; /* of the libraries that such a framework's import loads */
    bool has_aliases;   /* of a top-level package: code has put names that are not known into sys.modules */
    bool makes_modules; /* its code may supply submodules that no file holds */
};

enum failure_kind {
    FAILURE_MODULE,
    FAILURE_NAME,   /* that a module lacks */
    FAILURE_LOAD,   /* of a library or an extension module */
    FAILURE_SEARCH, /* ctypes.util.find_library found nothing */
    FAILURE_UNSEEN, /* something could not be followed, and may fail */
};

/* The original costs of a load's requests and symbols, saved while they count as harmless. */
struct taken_back {
    struct load *load;
    size_t first_request, first_unbound;
    LIST(enum need) of_requests, of_unbound;
};

/* What os.add_dll_directory has added. */
struct dll_folder {
    const char *path;
    bool is_closed;
};

typedef LIST(struct dll_folder *) dll_folder_list;

struct failure {
    enum failure_kind kind;
    const char *name;
    struct site site;
    struct spot spot;      /* of a module for another Python, or of the module that lacks the name */
    const char *doubt;     /* if it may not be real: a phrase that completes "could not tell" */
    const char *built_for; /* the Python whose DLL an extension module links, if that is another */
    unsigned dll_flags;    /* with these two, a load on Windows can be made again as it was */
    dll_folder_list dll_folders;
    const struct py_module *catcher;
    const struct taken_back *taken_back; /* set only if a framework's model failed */
    bool is_present;                     /* the library is there, and lacks something itself */
    bool lacks_library;
    bool is_global;
    bool is_operators; /* PyTorch's, which a package cannot do its work without */
    bool is_unsure;    /* it happened in a branch that may not run */
    bool is_made_up;   /* another library was loaded in its place */
    bool is_past;      /* the package that met it was imported all the same */
    bool is_costly;    /* the package goes on, but cannot work */
    bool is_reported;
};

struct exception {
    struct value value;
    struct site site;
    struct failure *failure; /* that it comes from, or null */
    struct failure *suspect; /* else an earlier one that would explain it, or null */
    const char *requirement; /* the release of another package that would not raise it, or null */
    bool is_explicit;
    bool is_in_call; /* and not at the top level of a module */
};

/* Something that may catch an exception as it propagates. */
struct guard {
    struct guard *outer;
    const struct py_node *handlers; /* of a `try` */
    struct frame *frame;
    struct value suppressed;    /* of a `with`: the classes that it may stop */
    struct py_module *module;   /* of an import */
    bool is_unsure;             /* that import may not happen */
    struct exception *possible; /* one that it would catch may have been raised */
};

struct frame {
    struct py_module *module;
    struct scope *scope;
    struct scope *closure; /* of the functions that are defined here */
    struct class *class;   /* whose body this is, or null */
    struct function *function;
    struct value first_argument;
    struct value result; /* all that it may have returned so far */
    struct value yielded;
    struct with_body *with_body; /* what runs at its `yield`, or null */
    uint32_t line;
    size_t loads;         /* the evaluator's count when it began */
    unsigned maybe_jumps; /* a bit for each flow that may have left the code that is still being run */
    size_t fork_mark;     /* the trail's length at the first of them */
};

struct generator {
    size_t loads; /* the evaluator's count when it began */
};

struct write {
    struct scope *scope;
    const struct py_name *name;
    struct value value;
};

typedef LIST(struct write) write_list;

struct evaluator {
    struct arena *arena; /* is freed when the import has been evaluated */
    struct dlopen_context *dl;
    struct host *host;
    const struct python *python;
    struct python_sources *sources;
    struct imports *result;
    const char *target; /* one of these two is set */
    const char *script;
    string_list builtin_modules;
    struct map modules;
    LIST(const struct py_module *) packages; /* the top-level ones, but for the standard library's */
    struct map classes;                      /* that are modelled, by name */
    struct class *classes_of_types[VALUE_DICT + 1];
    struct py_module *builtins, *sys;
    struct scope variables;       /* those of the environment that code has set, or with None unset */
    struct value dlopen_flags;    /* for extension modules; on Windows, those of LoadLibraryExW */
    dll_folder_list dll_folders;  /* that are open */
    const char *dll_folder_doubt; /* the place of code that added one that is not known, or null */
    const char *dll_path_doubt;   /* the same for PATH */
    struct value last_error;      /* what GetLastError gives */
    struct failure *last_failure; /* behind that, or null */
    struct py_module *importing;
    const struct py_module *path_opener; /* the first that left something unknown on sys.path */
    struct value hook_loader;            /* of the spec that was made last */
    const char *path_changer;            /* a file that changed how modules are found, in a way that is not known */

    struct frame *frame;
    const struct generator *generator; /* the innermost generator expression that is being run, or null */
    struct guard *guard;
    struct exception *raised; /* while this is set, nothing runs */
    struct exception *handling;
    LIST(struct failure *) failures;
    struct failure *taint; /* behind an unknown value that the statement has read */
    size_t doubts;
    bool has_failed;
    bool knows_mismatch;   /* a framework's model has found that its packages do not suit each other */
    struct map frameworks; /* their modules, by the folder of their code: TensorFlow 1.15's is tensorflow_core */

    write_list trail;      /* with the values from before */
    uint32_t clock;        /* ticks when a branch opens */
    uint32_t trail_since;  /* a write to a scope that is older goes on the trail */
    uint32_t unsure_since; /* a change to a container that is older may not happen */
    uint32_t try_since;    /* the same, once the `try` under way has done something that is not followed */
    size_t blind_steps;    /* operations on unknown values, which might raise anything */

    size_t steps;
    size_t fresh_at; /* the step at which something was last imported or loaded */
    size_t effects;  /* how often that happened */
    size_t loads;    /* that succeeded */
    size_t changes;  /* of the process or the path, after which a failed import may succeed */
    unsigned depth;
    unsigned calls;       /* that are open, since the last import */
    unsigned far_fetched; /* running handlers that no known failure leads to */
    unsigned guesses;     /* the same for `if` statements with an unknown condition */
    bool gave_up;
};

/* sources.c */
struct python_sources {
    struct py_names *names;
    struct map files; /* real path -> struct py_file */
    struct map texts; /* path -> the text, of the few that are searched */
    uint8_t *block;   /* into which each file is read to be parsed */
    size_t block_size;
    struct map extensions; /* real path -> string_list: the modules that it names */
    struct map models;     /* owner -> its rows of the tables of models */
    bool has_models;
    struct arena *scratch; /* for one import at a time */
    /* Where names were found in lists of folders. That holds for one view of the files, and one interpreter. */
    struct map spots;
    const struct host *spots_host;
    size_t spots_overlay;
    const char *spots_python;
};

struct python_sources *sources_of(struct catalog *catalog);
/* Null if it cannot be read. */
struct py_file *sources_file(struct python_sources *sources, struct host *host, const char *path);
/* Empty if it cannot be read. */
const char *sources_text(struct python_sources *sources, struct host *host, const char *path);

static inline const struct py_name *name_for(const struct evaluator *ev, const char *text)
{
    return py_name_of(ev->sources->names, text, strlen(text));
}

static inline struct site site_here(const struct evaluator *ev)
{
    return (struct site){.module = ev->frame->module, .line = ev->frame->line, .importing = ev->importing};
}

static inline bool on_windows(const struct evaluator *ev)
{
    return ev->python->windows_tag != NULL;
}

/* Unset if it is not given. The name may be null. */
struct value argument(const struct arguments *arguments, size_t place, const char *name);

static inline const char *text_argument(const struct arguments *arguments, size_t place)
{
    return text_of_value(argument(arguments, place, NULL));
}

/* branch.c */
struct branch {
    size_t trail_mark;
    size_t first_failure;
    uint32_t since, outer_trail_since, outer_unsure_since;
    /* How it ended. A zeroed branch is a way on which nothing happens. */
    enum flow flow;
    struct exception *raised;
    write_list writes;
    struct failure *taint;
};

void branch_open(struct evaluator *ev, struct branch *branch);
/* Undoes the branch's bindings, and keeps them for the merge. */
void branch_close(struct evaluator *ev, struct branch *branch, enum flow flow);
/* Keeps the branch's bindings: it turned out to be the only path. */
void branch_commit(struct evaluator *ev, const struct branch *branch);
enum flow branch_merge(struct evaluator *ev, const struct branch *first, const struct branch *second);
/* Closes a branch whose alternative is to do nothing, and merges the two. */
void branch_close_alone(struct evaluator *ev, struct branch *branch, enum flow flow);
/* Call this at the place where these flows may have jumped to. The other flows are restored from `before`. */
void branch_land(struct evaluator *ev, unsigned jumps, const struct branch *before);
struct branch branch_state(const struct evaluator *ev);
bool branch_is_sure(const struct evaluator *ev);
/* Notes an operation that is not followed, and gives its result. */
struct value blind_step(struct evaluator *ev);

/* expressions.c */
struct value evaluate(struct evaluator *ev, const struct py_node *node);
enum truth evaluate_test(struct evaluator *ev, const struct py_node *node);
/* Unset if it is not bound. */
struct value find_name(const struct evaluator *ev, const struct scope *scope, const struct py_name *name);
/* Counts a step and a level of depth. If it returns true, the caller must undo the level. */
bool evaluator_enter(struct evaluator *ev);

/* operators.c */
struct value operate(struct evaluator *ev, enum py_token_kind op, struct value left, struct value right);
enum truth compare_values(struct evaluator *ev, enum py_token_kind op, struct value left, struct value right);
struct value subscript_get(struct evaluator *ev, struct value owner, struct value index);
void subscript_set(struct evaluator *ev, struct value owner, struct value index, struct value value);
struct value slice_get(struct evaluator *ev, struct value owner, const struct value bounds[3]);

/* statements.c */
enum flow execute_block(struct evaluator *ev, const struct py_node *first);
enum flow execute(struct evaluator *ev, const struct py_node *statement);
void assign_name(struct evaluator *ev, const struct py_name *name, struct value value);
void assign(struct evaluator *ev, const struct py_node *target, struct value value);

/* loops.c */
enum flow execute_loop(struct evaluator *ev, const struct py_node *loop);
struct value evaluate_comprehension(struct evaluator *ev, const struct py_node *node);

/* handlers.c */
enum flow execute_try(struct evaluator *ev, const struct py_node *node);
enum flow execute_with(struct evaluator *ev, const struct py_node *manager, const struct py_node *body);
struct value evaluate_yield(struct evaluator *ev, const struct py_node *node);

/* exceptions.c */
struct failure *failure_new(struct evaluator *ev, enum failure_kind kind, const char *name);
/* The last failure from this place in the list on that still matters, or null. */
struct failure *failure_since(const struct evaluator *ev, size_t first);
/* The failure that best explains an exception of the code that is running, or null. */
struct failure *failure_suspected(const struct evaluator *ev, bool modules_too);
/* The message and the failure may be null. */
struct exception *exception_new(struct evaluator *ev, const char *class, const char *message, struct failure *failure);
void raise_value(struct evaluator *ev, struct value value);
/* An error that a gap in the model could cause as well. It counts only where the code expects it. */
struct value raise_if_expected(struct evaluator *ev, const char *class);
void raise_maybe(struct evaluator *ev, struct exception *exception);
/* Something that could raise this class cannot be followed. The phrase completes "could not tell". */
void raise_unseen(struct evaluator *ev, const char *class, const char *phrase);
/* The handler of this `try` that takes it, or null. */
const struct py_node *handler_for(struct evaluator *ev, const struct guard *guard, const struct exception *exception);
bool exception_is_fatal(struct evaluator *ev, const struct exception *exception);
bool exception_is_a(struct evaluator *ev, const struct exception *exception, const char *class);

/* calls.c */
struct value evaluate_call(struct evaluator *ev, const struct py_node *node);
struct value call_value(struct evaluator *ev, struct value callee, const struct arguments *arguments);
struct value call_with(struct evaluator *ev, struct value callee, size_t count, const struct value *values);
/* Unset if the class has no such method. */
struct value call_method(struct evaluator *ev, struct value self, const char *name, size_t count,
                         const struct value *values);
struct value function_run(struct evaluator *ev, struct function *function, const struct arguments *arguments,
                          struct with_body *with_body);

/* definitions.c */
struct value define_function(struct evaluator *ev, const struct py_node *node);
struct value define_class(struct evaluator *ev, const struct py_node *node);
/* What the name of a decorated function stands for. */
struct value function_decorated(struct evaluator *ev, struct function *function);

/* skipping.c */
bool evaluator_is_tired(const struct evaluator *ev);
bool evaluator_is_astray(const struct evaluator *ev);
void evaluator_note_effect(struct evaluator *ev);
bool function_is_worth_running(struct evaluator *ev, struct function *function);
void function_skip(struct evaluator *ev, struct function *function);
/* Marks a value that was passed to code that is not followed, and so may have changed. */
void value_escape(struct value value);

/* attributes.c */
/* Unset if there is certainly none. */
struct value attribute_find(struct evaluator *ev, struct value owner, const struct py_name *name);
struct value attribute_get(struct evaluator *ev, struct value owner, const struct py_name *name);
void attribute_set(struct evaluator *ev, struct value owner, const struct py_name *name, struct value value);
struct value class_find(const struct class *class, const struct py_name *name);
struct value method_bind(struct evaluator *ev, struct value found, struct value self);
enum truth class_is_within(const struct class *class, struct value classes);
struct class *class_of(struct evaluator *ev, struct value value);
struct value instance_new(struct evaluator *ev, struct class *class);

/* modules.c */
struct py_module *module_new(struct evaluator *ev, const char *name, struct spot spot);
struct value module_value(struct py_module *module);
/* The package that code has entered in sys.modules under this other name; or else the module itself. */
struct py_module *module_behind_alias(struct py_module *module);
/* With its parents. Null if that raises. */
struct py_module *module_import(struct evaluator *ev, const char *name);
/* Null, and nothing is raised, if there is no such module. */
struct py_module *module_import_if_present(struct evaluator *ev, const char *name);
void module_run(struct evaluator *ev, struct py_module *module);
bool module_is_optional(const struct py_module *module);
/* sys.modules[name] = value */
void module_register(struct evaluator *ev, const char *name, struct value value);

/* finder.c */
void finder_start(struct evaluator *ev);
/* The parent, if there is one, has been imported. */
struct spot finder_locate(struct evaluator *ev, const struct py_module *parent, const char *name);
/* Whether code supplies a module that no file holds. A finder may raise. */
enum truth finder_supplies(struct evaluator *ev, const struct py_module *parent, const char *name, const char **why);
/* These give a phrase that completes "could not tell". */
const char *finder_doubt(struct evaluator *ev, const char *name, const char *why);
/* Null unless code that Python runs as it starts may supply the module. Such a module is taken as absent. */
const char *finder_hook_doubt(struct evaluator *ev, const struct py_module *parent, const char *name);
/* The same for a name that a module lacks, which a finder may mend by supplying another module. */
const char *finder_member_doubt(struct evaluator *ev, const struct py_module *module, const char *name);
struct spot finder_locate_in(struct evaluator *ev, const string_list *folders, const char *name);
bool finder_knows_path(struct evaluator *ev);
bool finder_is_builtin(const struct evaluator *ev, const char *name);

/* import_statements.c */
void execute_import(struct evaluator *ev, const struct py_node *node);
void execute_from(struct evaluator *ev, const struct py_node *node);
/* Null if the dots lead out of the package. */
const char *absolute_name(struct evaluator *ev, const char *package, size_t dots, const char *name);
const char *package_of(struct evaluator *ev, const struct py_module *module);
struct value import_member(struct evaluator *ev, struct py_module *module, const struct py_name *name);

/* native_code.c */
/* Null if it raises. */
const struct object *native_load(struct evaluator *ev, const char *name, const char *error_class, struct value mode);
/* A function that is not known, but is named like CDLL, is called. */
void native_load_by_unknown(struct evaluator *ev, const struct arguments *arguments);
/* Marks the failures from these positions in the lists on as harmless. */
const struct taken_back *native_take_back(struct evaluator *ev, size_t first_request, size_t first_unbound);
void native_put_back(const struct taken_back *taken);

/* Null if it raises, if the name is not known, or if the framework's own model has dealt with it. */
const struct object *native_load_named(struct evaluator *ev, struct value name, struct value mode);

/* windows.c */
/* The flags with which ctypes loads this name. */
struct value windows_ctypes_flags(struct evaluator *ev, struct value name, struct value winmode);
/* Completes the failure of the last load, and gives the exception that Python raises for it. */
struct exception *windows_load_error(struct evaluator *ev, const char *class, struct failure *failure);
/* Makes a failed load again, with the folders that were open then. */
void windows_load_again(struct evaluator *ev, const struct failure *failure, const char *name, struct dlopen_call call);
/* The model of a function of kernel32 that steers the loader. Unset for any other. */
struct value windows_function(struct evaluator *ev, struct instance *library, const char *name);
/* In a 32-bit Python, a WinDLL also tries the names that __stdcall gives a function, such as _name@8. */
bool windows_has_stdcall(struct evaluator *ev, const struct object *library, const char *name);
struct value windows_find_library(struct evaluator *ev, const char *name);
void windows_note_variable(struct evaluator *ev, const char *name, struct value value);

/* paths.c */
/* The characters that part a path. */
const char *path_slashes(const struct evaluator *ev);
bool path_has_folder(const struct evaluator *ev, const char *path);
/* As os.path.join. Null if that is too long. */
const char *path_joined(struct evaluator *ev, const char *path, const char *name);
/* Whether it is named as this system's libraries are. */
bool path_is_library(const struct evaluator *ev, const char *path);

/* extension.c */
/* Gives the Python source that it was compiled from, if that lies beside it; else null. */
const char *extension_import(struct evaluator *ev, struct py_module *module);
void extension_behind_wrapper(struct evaluator *ev, struct py_module *package);
/* Loads one of the files such as MPI.mpich.SUFFIX, among which a finder chooses. Returns whether there are any. */
bool extension_of_variants(struct evaluator *ev, const struct py_module *parent, const char *name);

/* late_loads.c */
void late_loads_open(struct evaluator *ev);

/* outcome.c */
void outcome_error(struct evaluator *ev, const struct exception *exception);
void outcome_doubt(struct evaluator *ev, const struct exception *exception);
void outcome_cannot_tell(struct evaluator *ev, const char *what);
/* Makes the failed load a fact, with this cost. */
void outcome_load(struct evaluator *ev, struct failure *failure, enum need need, const char *purpose);
/* Gives the requests from this one on the chain of the import under way. */
void outcome_chain_from(struct evaluator *ev, size_t first_request);
void outcome_warnings(struct evaluator *ev);
/* Reports a failure that was caught, if it is of compiled code that the catcher's distribution requires. */
void compiled_part_judge(struct evaluator *ev, struct failure *failure);
const char *site_in_words(struct evaluator *ev, struct site site);

/* models.c, and the tables of the files that it names */
struct class *model_class(struct evaluator *ev, const char *name);
struct value model_instance(struct evaluator *ev, const char *class, struct value inner);
bool is_model_instance(struct value value, const char *class);
/* Binds what is modelled of this module, over what its source has bound. */
void models_install(struct evaluator *ev, struct py_module *module);
/* Whether the models are all that is needed of a standard module, so that its source is not run. */
bool models_cover(const char *module);
void models_set(struct evaluator *ev, struct scope *scope, const char *name, struct value value);
void models_install_constants(struct evaluator *ev, struct py_module *module);
struct value model_first_argument(struct evaluator *ev, const struct arguments *arguments);
struct value spec_new(struct evaluator *ev, const char *name, struct spot spot);
struct value text_percent(struct evaluator *ev, const char *format, struct value values);
struct value path_attribute(struct evaluator *ev, const char *path, const char *name);
struct value version_attribute(struct evaluator *ev, const char *version, const char *name);
/* Of sys.version, which goes on with a patch level that is not known. Null for any other value. */
const char *known_start_of(struct value value);
/* What globals() or __dict__ gives. */
struct value namespace_of(struct evaluator *ev, struct value owner);
extern const struct model builtin_models[], reflection_models[], text_models[], container_models[], path_models[],
    system_models[], environ_models[], importlib_models[], metadata_models[], native_models[], windows_models[];
