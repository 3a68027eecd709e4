/* Failures, the exceptions that they raise, and who would catch those.
 *
 * A package often tries several names, swallows each error, and at last raises one of its own. That exception names no
 * library, so the failures are kept in a list, and the one that explains it best gets the blame. */
#include "base/path.h"
#include "collect/python/evaluator/evaluator.h"

struct failure *failure_new(struct evaluator *ev, enum failure_kind kind, const char *name)
{
    struct failure *failure = NEW(ev->arena, struct failure, .kind = kind, .name = name, .site = site_here(ev),
                                  .is_unsure = !branch_is_sure(ev), .dll_folders = ev->dll_folders);
    if (kind == FAILURE_LOAD && on_windows(ev))
        failure->dll_flags = (unsigned)windows_ctypes_flags(ev, value_text(name), UNSET).integer;
    /* A function that may have returned a library already is only trying further candidates. */
    failure->is_made_up = ev->frame->function && ev->frame->maybe_jumps && ev->loads > ev->frame->loads &&
                          (kind == FAILURE_LOAD || kind == FAILURE_SEARCH);
    list_add(ev->arena, &ev->failures, failure);
    return failure;
}

struct failure *failure_since(const struct evaluator *ev, size_t first)
{
    enum { MOST_LOOKED_AT = 64 };
    for (size_t i = ev->failures.count; i > first && ev->failures.count - i < MOST_LOOKED_AT; i--) {
        struct failure *failure = ev->failures.items[i - 1];
        if (!failure->is_past && !failure->is_made_up && failure->kind >= FAILURE_LOAD)
            return failure;
    }
    return NULL;
}

enum rank { RANK_NONE, RANK_MODULE, RANK_MADE_UP, RANK_FOREIGN, RANK_PATH, RANK_STEM, RANK_SONAME, RANK_PRESENT };

/* Lists of candidates hold the names for other systems too. */
static enum rank rank_of(const struct evaluator *ev, const struct failure *failure)
{
    if (failure->kind < FAILURE_LOAD || failure->kind == FAILURE_UNSEEN)
        return failure->kind == FAILURE_UNSEEN ? RANK_NONE : RANK_MODULE;
    if (failure->is_made_up)
        return RANK_MADE_UP;
    if (failure->is_present)
        return RANK_PRESENT;
    if (on_windows(ev) && (str_has(failure->name, ".so") || str_has(failure->name, ".dylib")) &&
        !path_is_windows(failure->name))
        return RANK_FOREIGN;
    if (on_windows(ev))
        return failure->kind == FAILURE_SEARCH      ? RANK_STEM
               : path_has_folder(ev, failure->name) ? RANK_PATH
                                                    : RANK_SONAME;
    if (failure->kind == FAILURE_SEARCH)
        return str_starts(failure->name, "lib") || strchr(failure->name, '/') ? RANK_FOREIGN : RANK_STEM;
    if (!str_has(path_name(failure->name), ".so"))
        return RANK_FOREIGN;
    return strchr(failure->name, '/') ? RANK_PATH : str_has(failure->name, ".so.") ? RANK_SONAME : RANK_STEM;
}

struct failure *failure_suspected(const struct evaluator *ev, bool modules_too)
{
    enum { MOST_LOOKED_AT = 512 };
    struct failure *best = NULL;
    enum rank best_rank = modules_too ? RANK_MODULE : RANK_MADE_UP;
    size_t first = ev->importing ? ev->importing->first_failure : 0;
    for (size_t i = ev->failures.count; i-- > 0 && ev->failures.count - i < MOST_LOOKED_AT;) {
        struct failure *failure = ev->failures.items[i];
        bool is_own = failure->site.module && ev->frame->module &&
                      str_eq(failure->site.module->top, ev->frame->module->top) && failure->kind >= FAILURE_LOAD;
        enum rank rank = is_own || (i >= first && !failure->is_past) ? rank_of(ev, failure) : RANK_NONE;
        /* For libraries, name the first choice. For modules, name the last, which is nearest to the `raise`. */
        if (rank > best_rank || (rank == best_rank && (!best || rank > RANK_MADE_UP))) {
            best = failure;
            best_rank = rank;
        }
    }
    return best;
}

/* After a first error, the module's earliest candidates are for a library that has been reported already. */
static struct failure *nearest_soname(const struct evaluator *ev, struct failure *failure)
{
    enum { MOST_LOOKED_AT = 16 };
    for (size_t i = ev->failures.count; i-- > 0 && ev->failures.count - i < MOST_LOOKED_AT;) {
        struct failure *other = ev->failures.items[i];
        if (other->is_reported || other->site.module != failure->site.module)
            break;
        if (rank_of(ev, other) == RANK_SONAME)
            return other;
    }
    return failure;
}

static struct failure *best_of_candidates(const struct evaluator *ev, struct failure *failure)
{
    if (failure && ev->has_failed && rank_of(ev, failure) == RANK_FOREIGN)
        return nearest_soname(ev, failure);
    if (!failure || failure->kind != FAILURE_LOAD || rank_of(ev, failure) >= RANK_SONAME)
        return failure;
    struct failure *other = failure_suspected(ev, false);
    bool is_alternative = other && (rank_of(ev, failure) == RANK_FOREIGN || other->site.module == failure->site.module);
    return is_alternative && rank_of(ev, other) > rank_of(ev, failure) ? other : failure;
}

struct exception *exception_new(struct evaluator *ev, const char *class, const char *message, struct failure *failure)
{
    struct value value = model_instance(ev, class, value_text(message));
    struct value arguments = container_new(ev, VALUE_TUPLE);
    container_add(ev, arguments, value.instance->inner);
    models_set(ev, &value.instance->scope, "args", arguments);
    models_set(ev, &value.instance->scope, "msg", value.instance->inner);
    value.instance->exception = NEW(ev->arena, struct exception, .value = value, .site = site_here(ev),
                                    .failure = best_of_candidates(ev, failure));
    return value.instance->exception;
}

bool exception_is_a(struct evaluator *ev, const struct exception *exception, const char *class)
{
    return exception->value.type == VALUE_INSTANCE &&
           class_is_within(exception->value.instance->class,
                           (struct value){.type = VALUE_CLASS, .class = model_class(ev, class)}) == TRUTH_YES;
}

void raise_value(struct evaluator *ev, struct value value)
{
    if (value.type == VALUE_CLASS)
        value = instance_new(ev, value.class);
    const struct exception *earlier = value.type == VALUE_INSTANCE ? value.instance->exception : NULL;
    earlier = earlier && (earlier->failure || !ev->handling) ? earlier : ev->handling;
    struct exception *exception = NEW(ev->arena, struct exception, .value = value, .site = site_here(ev),
                                      .is_explicit = true, .is_in_call = ev->calls > 0);
    exception->failure = earlier ? best_of_candidates(ev, earlier->failure) : NULL;
    exception->suspect = earlier ? earlier->suspect : NULL;
    /* A module's __getattr__ raises this routinely. */
    if (!exception->failure && !exception->suspect && !exception_is_a(ev, exception, "AttributeError"))
        exception->suspect = failure_suspected(ev, exception_is_a(ev, exception, "ImportError"));
    if (value.type == VALUE_INSTANCE)
        value.instance->exception = exception;
    ev->raised = exception;
}

static bool is_caught_by(struct evaluator *ev, const struct exception *exception, struct value classes)
{
    if (exception->value.type == VALUE_INSTANCE)
        return class_is_within(exception->value.instance->class, classes) == TRUTH_YES;
    return class_is_within(model_class(ev, "Exception"), classes) == TRUTH_YES;
}

const struct py_node *handler_for(struct evaluator *ev, const struct guard *guard, const struct exception *exception)
{
    if (ev->gave_up)
        return NULL;
    struct frame *frame = ev->frame;
    struct guard *innermost = ev->guard;
    struct exception *raised = ev->raised;
    size_t blind_steps = ev->blind_steps;
    const struct py_node *handler = guard->handlers;
    ev->frame = guard->frame;
    ev->guard = NULL;
    for (; handler && handler->a && !ev->gave_up; handler = handler->next) {
        ev->raised = NULL;
        if (is_caught_by(ev, exception, evaluate(ev, handler->a)))
            break;
    }
    ev->frame = frame;
    ev->guard = innermost;
    ev->blind_steps = blind_steps;
    ev->raised = ev->gave_up ? ev->raised : raised;
    return ev->gave_up ? NULL : handler;
}

static bool catches(struct evaluator *ev, const struct guard *guard, const struct exception *exception)
{
    if (guard->handlers)
        return handler_for(ev, guard, exception) != NULL;
    return guard->suppressed.type == VALUE_UNKNOWN ||
           (guard->suppressed.type && is_caught_by(ev, exception, guard->suppressed));
}

bool exception_is_fatal(struct evaluator *ev, const struct exception *exception)
{
    for (const struct guard *guard = ev->guard; guard; guard = guard->outer)
        if (catches(ev, guard, exception))
            return false;
    return branch_is_sure(ev) && !ev->gave_up;
}

struct value raise_if_expected(struct evaluator *ev, const char *class)
{
    const struct guard *guard = ev->guard;
    while (guard && !guard->module && !guard->handlers && guard->suppressed.type != VALUE_TUPLE)
        guard = guard->outer;
    if (!guard || guard->module || ev->raised)
        return UNKNOWN;
    struct exception *exception = exception_new(ev, class, NULL, NULL);
    for (; guard && !guard->module && !ev->raised; guard = guard->outer)
        if (guard->suppressed.type != VALUE_UNKNOWN && catches(ev, guard, exception))
            ev->raised = exception;
    return UNKNOWN;
}

/* A `raise` under an unknown condition, with no failure behind it, is taken for a check that passes. */
void raise_maybe(struct evaluator *ev, struct exception *exception)
{
    const struct failure *suspect = exception->suspect;
    if (!exception->failure && suspect && suspect->kind >= FAILURE_LOAD && !suspect->is_made_up && !suspect->is_past &&
        suspect->site.importing == exception->site.importing)
        exception->failure = exception->suspect;
    const struct failure *failure = exception->failure;
    if (failure && (ev->far_fetched || (failure->site.module && failure->site.module->is_standard)))
        return;
    for (struct guard *guard = ev->guard; guard; guard = guard->outer) {
        if (guard->module && !failure)
            return;
        if (guard->module && !guard->module->may_raise)
            guard->module->may_raise = exception;
        if (catches(ev, guard, exception)) {
            guard->possible = guard->possible && (guard->possible->failure || !failure) ? guard->possible : exception;
            return;
        }
    }
    if (failure)
        outcome_doubt(ev, exception);
}

void raise_unseen(struct evaluator *ev, const char *class, const char *phrase)
{
    if (ev->raised)
        return;
    struct failure *failure = failure_new(ev, FAILURE_UNSEEN, "");
    failure->doubt = phrase;
    raise_maybe(ev, exception_new(ev, class, NULL, failure));
}
