/* Converts what the evaluator found to facts. Everything that is kept is copied out of the evaluator's arena. */
#include "base/path.h"
#include "collect/python/evaluator/evaluator.h"
#include "loader/find_library.h"

static const char *kept(const struct evaluator *ev, const char *text)
{
    return text ? str_copy(ev->dl->arena, text, strlen(text)) : NULL;
}

const char *site_in_words(struct evaluator *ev, struct site site)
{
    if (!site.module)
        return "its first line";
    return str_format(ev->arena, "%s, line %u,", site.module->spot.file, site.line);
}

/* The modules whose imports led here, from the target on. */
static string_list chain_of(const struct evaluator *ev, struct site site)
{
    enum { LONGEST = 1000 };
    string_list chain = {0};
    for (const struct py_module *module = site.importing; module && chain.count < LONGEST;
         module = module->imported_at.importing)
        list_add(ev->dl->arena, &chain,
                 kept(ev, ev->target || module->imported_at.module ? module->name : module->spot.file));
    for (size_t i = 0; i < chain.count / 2; i++) {
        const char *name = chain.items[i];
        chain.items[i] = chain.items[chain.count - 1 - i];
        chain.items[chain.count - 1 - i] = name;
    }
    return chain;
}

static const char *file_of(const struct evaluator *ev, struct site site)
{
    return site.module ? kept(ev, site.module->spot.file) : NULL;
}

static void add_route(struct evaluator *ev, struct site site, size_t first_request)
{
    const struct load *load = process_facts(ev->dl->process);
    if (first_request >= load->requests.count)
        return;
    size_t last = list_last(&load->requests)->order;
    if (load->unbound.count && list_last(&load->unbound)->order > last)
        last = list_last(&load->unbound)->order;
    list_add(ev->dl->arena, &ev->result->routes,
             NEW(ev->dl->arena, struct import_route, .first_order = load->requests.items[first_request]->order,
                 .last_order = last, .chain = chain_of(ev, site), .file = file_of(ev, site), .line = site.line));
}

void outcome_chain_from(struct evaluator *ev, size_t first_request)
{
    add_route(ev, site_here(ev), first_request);
}

void outcome_load(struct evaluator *ev, struct failure *failure, enum need need, const char *purpose)
{
    struct load *load = process_facts(ev->dl->process);
    size_t first = load->requests.count;
    if (on_windows(ev) && !failure->taken_back) {
        windows_load_again(ev, failure, kept(ev, failure->name),
                           (struct dlopen_call){.need = need, .purpose = kept(ev, purpose)});
    } else if (failure->kind == FAILURE_SEARCH) {
        process_note_failed_search(ev->dl->process, kept(ev, failure->name), need, kept(ev, purpose));
    } else if (failure->taken_back) {
        native_put_back(failure->taken_back);
        first = failure->taken_back->first_request;
    } else {
        dlopen_from_python(
            ev->dl, kept(ev, failure->name),
            (struct dlopen_call){.need = need, .purpose = kept(ev, purpose), .is_global = failure->is_global});
    }
    failure->is_reported = true;
    add_route(ev, failure->site, first);
}

static void add_fault(struct evaluator *ev, const struct failure *failure)
{
    struct arena *arena = ev->dl->arena;
    const char *other_build = failure->kind == FAILURE_MODULE && failure->spot.kind ? failure->spot.file : NULL;
    EACH (fault, &ev->result->faults)
        if (str_eq(fault->name, failure->name))
            return;
    list_add(arena, &ev->result->faults,
             NEW(arena, struct import_fault, .name = kept(ev, failure->name), .importer = file_of(ev, failure->site),
                 .line = failure->site.line, .other_build = kept(ev, other_build),
                 .built_for = other_build && !failure->built_for ? python_of_extension(arena, other_build)
                                                                 : kept(ev, failure->built_for),
                 .lacking_in = failure->kind == FAILURE_NAME ? kept(ev, failure->spot.file) : NULL,
                 .chain = chain_of(ev, failure->site)));
}

static const char *class_name(const struct exception *exception)
{
    return exception->value.type == VALUE_INSTANCE ? exception->value.instance->class->name : "an exception";
}

static void add_raise(struct evaluator *ev, const struct exception *exception)
{
    const char *message = value_as_text(ev, exception->value);
    ev->result->raised = NEW(ev->dl->arena, struct import_raise, .class = kept(ev, class_name(exception)),
                             .message = message ? str_trim(ev->dl->arena, message) : NULL,
                             .file = file_of(ev, exception->site), .line = exception->site.line,
                             .requirement = exception->requirement, .chain = chain_of(ev, exception->site));
}

/* The library may load by now, if code that ran since has supplied what it lacked. The error stands all the same. */
static void blame_load(struct evaluator *ev, const struct exception *exception, struct failure *failure)
{
    outcome_load(ev, failure, NEED_START, NULL);
    if (load_is_whole(process_facts(ev->dl->process)) && !ev->has_failed)
        add_raise(ev, exception);
}

/* Some errors say that a function was misused. In a released package, a gap in the model is a likelier cause than a
 * real bug. */
static bool is_refusal(struct evaluator *ev, const struct exception *exception)
{
    static const char *const misuses[] = {"AssertionError", "TypeError", "ValueError", "LookupError",
                                          "NotImplementedError"};
    for (size_t i = 0; i < COUNT(misuses) && exception->is_in_call; i++)
        if (exception_is_a(ev, exception, misuses[i]))
            return false;
    return true;
}

static void note_doubted(struct evaluator *ev, struct site site)
{
    if (!ev->dl->doubted && !ev->has_failed && site.module && !site.module->is_framework)
        ev->dl->doubted = kept(ev, site.module->top);
}

void outcome_error(struct evaluator *ev, const struct exception *exception)
{
    struct failure *failure = exception->failure ? exception->failure : exception->suspect;
    /* After one error, the state may differ from Python's, so only a direct failure is trusted. */
    if (ev->has_failed && (!exception->failure || failure->kind == FAILURE_NAME || failure->is_reported))
        return;
    bool is_own_exit = !ev->target && exception->site.importing && !exception->site.importing->imported_at.module;
    if (!failure && (is_own_exit || ev->knows_mismatch))
        return;
    /* A package that refuses to go on may do so for want of a module that was only taken as absent. */
    const struct py_module *raiser =
        !failure && exception->site.importing ? map_get(&ev->modules, exception->site.importing->top) : NULL;
    if (raiser && raiser->probe_doubt && !exception->requirement) {
        failure = failure_new(ev, FAILURE_UNSEEN, "");
        failure->doubt = raiser->probe_doubt;
    }
    if (failure ? failure->doubt != NULL : !is_refusal(ev, exception))
        note_doubted(ev, failure ? failure->site : exception->site);
    if (!failure && !is_refusal(ev, exception))
        outcome_cannot_tell(ev, str_format(ev->arena, "whether %s raises %s, as it seems to",
                                           site_in_words(ev, exception->site), class_name(exception)));
    else if (!failure)
        add_raise(ev, exception);
    else if (failure->doubt)
        outcome_cannot_tell(ev, failure->doubt);
    else if (failure->kind == FAILURE_MODULE || failure->kind == FAILURE_NAME)
        add_fault(ev, failure);
    else
        blame_load(ev, exception, failure);
    ev->has_failed = true;
}

void outcome_cannot_tell(struct evaluator *ev, const char *what)
{
    enum { MOST_DOUBTS = 3 };
    struct arena *arena = ev->dl->arena;
    struct load *load = process_facts(ev->dl->process);
    EACH (unknown, &load->unknowns)
        if (str_eq(unknown->what, what))
            return;
    if (ev->has_failed || ev->doubts++ >= MOST_DOUBTS)
        return;
    struct unknown *unknown = NEW(arena, struct unknown, .what = kept(ev, what), .decides = true);
    unknown->command = str_words(arena, "whyload run --", " ");
    list_add(arena, &unknown->command,
             ev->python->wrapper ? ev->python->wrapper
             : on_windows(ev)    ? ev->python->program
                                 : load->program->path);
    if (ev->target)
        list_add(arena, &unknown->command, "-c");
    list_add(arena, &unknown->command, ev->target ? str_format(arena, "import %s", ev->target) : ev->script);
    list_add(arena, &load->unknowns, unknown);
}

void outcome_doubt(struct evaluator *ev, const struct exception *exception)
{
    static const char *const troubles[] = {[FAILURE_MODULE] = "is not installed",
                                           [FAILURE_NAME] = "does not exist",
                                           [FAILURE_LOAD] = "does not load",
                                           [FAILURE_SEARCH] = "is a library that is not found"};
    const struct failure *failure = exception->failure;
    note_doubted(ev, failure->site);
    outcome_cannot_tell(
        ev, failure->doubt ? failure->doubt
                           : str_format(ev->arena, "whether the import can do without %s, which %s: %s may ask for it",
                                        failure->name, troubles[failure->kind], site_in_words(ev, failure->site)));
}

/* A package that catches the failure of its own compiled code runs without that code, which is a loss. Its other
 * attempts are optional. */
static bool is_costly(const struct failure *failure)
{
    const struct py_module *asker = failure->site.importing;
    if (failure->is_reported || failure->is_made_up || failure->is_unsure || !asker || module_is_optional(asker) ||
        asker->is_standard || asker->is_framework)
        return false;
    if (failure->is_costly || (failure->is_operators && failure->is_present))
        return true;
    return failure->kind == FAILURE_LOAD && failure->is_present && failure->catcher && !failure->taken_back &&
           str_eq(failure->catcher->top, asker->top) && path_name(failure->name) != failure->name;
}

void outcome_warnings(struct evaluator *ev)
{
    EACH (package, &ev->packages)
        if (package->is_optional)
            list_add(ev->dl->arena, &ev->result->done_without, kept(ev, package->name));
    EACH (failure, &ev->failures) {
        if (failure->kind <= FAILURE_NAME && failure->catcher && strchr(failure->name, '.'))
            list_add(ev->dl->arena, &ev->result->done_without, kept(ev, failure->name));
        if (!is_costly(failure)) {
            compiled_part_judge(ev, failure);
            continue;
        }
        const char *top = failure->site.importing->top;
        const struct py_module *package = map_get(&ev->modules, top);
        /* Beside operators that work, those that need a library from elsewhere are a plugin for it. */
        if (failure->is_operators && failure->lacks_library && package && package->has_operators)
            continue;
        if (failure->is_costly || failure->is_operators || !package || !package->has_native_code)
            outcome_load(
                ev, failure, NEED_WANTED,
                str_format(ev->arena,
                           failure->kind == FAILURE_SEARCH ? "%s's calls to its library" : "%s's compiled code", top));
    }
}
