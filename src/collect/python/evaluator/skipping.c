/* Which calls are followed, and what is lost by those that are not.
 *
 * An import spends most of its time building tables and docstrings, which decide nothing. So each function has an
 * allowance of steps, and so has each statement of a module. Importing or loading anything renews both. A call that is
 * skipped gives an unknown value, and the globals that its function could change become unknown or open. */
#include "collect/python/evaluator/evaluator.h"

enum {
    STATEMENT_ALLOWANCE = 20000,
    UNSURE_ALLOWANCE = 1500,
    FUNCTION_ALLOWANCE = 4000,
    PATIENCE = 16, /* the factor on all three, for a package that has left the import in doubt */
    RECURSION_PATIENCE = 4,
    MOST_CALLS = 48,
    MOST_GUESSES_AND_CALLS = 3,
    MOST_RECURSION = 4,
    SKIP_DEPTH = 2
};

/* A function that calls itself is walking through nested data, which is of no use unless it gets through. */
static size_t patience_of(const struct evaluator *ev)
{
    const struct frame *frame = ev->frame;
    if (frame->module && frame->module->gets_patience)
        return PATIENCE;
    return frame->function && ev->calls == frame->function->running && !ev->unsure_since &&
                   frame->module == ev->importing && frame->function->is_recursive
               ? RECURSION_PATIENCE
               : 1;
}

bool evaluator_is_tired(const struct evaluator *ev)
{
    size_t allowance = ev->calls && ev->unsure_since ? UNSURE_ALLOWANCE : STATEMENT_ALLOWANCE;
    return ev->steps - ev->fresh_at > allowance * patience_of(ev);
}

/* Most of a large package lies deep in calls or behind unknown conditions, and almost none of that runs. */
bool evaluator_is_astray(const struct evaluator *ev)
{
    return ev->far_fetched || (ev->guesses && ev->calls && ev->guesses + ev->calls > MOST_GUESSES_AND_CALLS);
}

void evaluator_note_effect(struct evaluator *ev)
{
    ev->effects++;
    ev->fresh_at = ev->steps;
}

/* A script calls into packages to do its work, and that is no part of its imports. */
static bool is_work_of_script(const struct evaluator *ev, const struct function *function)
{
    return !ev->target && ev->importing && !ev->importing->imported_at.module &&
           spot_is_in_site(function->module->spot);
}

bool function_is_worth_running(struct evaluator *ev, struct function *function)
{
    if (is_work_of_script(ev, function))
        return false;
    if (!py_parse_function(function->module->file, function->code)) {
        raise_unseen(
            ev, "SyntaxError",
            str_format(ev->arena, "what the function at %s does: whyload cannot parse it",
                       site_in_words(ev, (struct site){.module = function->module, .line = function->code->line})));
        return false;
    }
    function->is_recursive |= function->running > 0;
    /* Many packages may each call one function to check a version, as with protobuf. */
    if (!ev->calls && ev->importing && !str_eq(function->last_user, ev->importing->top)) {
        function->last_user = ev->importing->top;
        function->idle_steps = 0;
    }
    bool has_allowance =
        function->idle_steps < FUNCTION_ALLOWANCE * patience_of(ev) || (function->running && patience_of(ev) > 1);
    bool is_fresh = !evaluator_is_tired(ev) && has_allowance && !evaluator_is_astray(ev);
    bool is_new_and_reaches_out = !function->was_run && function->code->has_imports && !ev->unsure_since;
    bool has_room = ev->calls < MOST_CALLS && function->running < MOST_RECURSION;
    if (has_room && (is_fresh || is_new_and_reaches_out))
        return true;
    if (!function->code->has_loads || ev->far_fetched)
        return false;
    if (!has_room)
        raise_unseen(ev, "OSError", str_format(ev->arena, "what %s loads", site_in_words(ev, site_here(ev))));
    return has_room;
}

void value_escape(struct value value)
{
    if (value.type >= VALUE_LIST && value.type <= VALUE_DICT)
        value.container->is_open = true;
    else if (value.type == VALUE_MODULE)
        value.module->scope.is_open = true;
    else if (value.type == VALUE_CLASS && !value.class->is_model)
        value.class->scope.is_open = true;
    else if (value.type == VALUE_INSTANCE && !value.instance->class->is_model)
        value.instance->is_stale = true;
}

struct skip {
    struct evaluator *ev;
    struct function *function;
    int depth;
    unsigned nesting;
};

static void skip_function(struct evaluator *ev, struct function *function, int depth);

static void skip_use(const struct skip *skip, const struct py_node *node)
{
    const struct py_node *user = node->a;
    if (!user || user->kind != NODE_NAME)
        return;
    struct scope *globals = &skip->function->module->scope;
    struct value value = find_name(skip->ev, skip->function->closure, user->name);
    if (node->kind == NODE_CALL && value.type == VALUE_FUNCTION && skip->depth < SKIP_DEPTH)
        skip_function(skip->ev, value.function, skip->depth + 1);
    else if (node->kind == NODE_CALL)
        globals->is_open |= str_has_word("globals exec", user->name->text);
    else if (value.type != VALUE_MODULE)
        value_escape(value);
    else if (value.module == skip->ev->sys && node->kind == NODE_ATTRIBUTE && str_eq(node->name->text, "modules") &&
             skip->ev->frame->module)
        skip->ev->frame->module->scope.is_open = globals->is_open = true;
}

static void skip_nodes(struct skip *skip, const struct py_node *node)
{
    enum { MOST_NESTING = 100 };
    for (skip->nesting++; node && skip->nesting < MOST_NESTING; node = node->next) {
        if (node->kind == NODE_GLOBAL && !node->op)
            for (const struct py_node *name = node->a; name; name = name->next)
                scope_force(skip->ev, &skip->function->module->scope, name->name, UNKNOWN);
        if (node->kind == NODE_CALL || node->kind == NODE_ATTRIBUTE || node->kind == NODE_SUBSCRIPT)
            skip_use(skip, node);
        if (node->kind == NODE_DEF && py_parse_function(skip->function->module->file, node->function))
            skip_nodes(skip, node->function->body);
        if (node->kind != NODE_STRING)
            skip_nodes(skip, node->a);
        skip_nodes(skip, node->b);
        skip_nodes(skip, node->c);
    }
    skip->nesting--;
}

static void skip_function(struct evaluator *ev, struct function *function, int depth)
{
    /* A standard module's tables are filled while it is imported, as opcode's are. */
    if (function->was_skipped || (function->module->is_standard && function->module->state != MODULE_RUNNING))
        return;
    function->was_skipped = true;
    ev->steps += (function->code->length + function->code->left_out) / 64;
    if (py_parse_function(function->module->file, function->code))
        skip_nodes(&(struct skip){.ev = ev, .function = function, .depth = depth}, function->code->body);
}

void function_skip(struct evaluator *ev, struct function *function)
{
    skip_function(ev, function, 0);
}
