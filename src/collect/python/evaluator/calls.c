#include "base/path.h"
#include "collect/python/evaluator/evaluator.h"
#include "collect/python/inventory.h"

struct value argument(const struct arguments *arguments, size_t place, const char *name)
{
    if (place < arguments->plain.count)
        return arguments->plain.items[place];
    EACH (named, &arguments->named)
        if (str_eq(named.name->text, name))
            return named.value;
    return arguments->is_open ? UNKNOWN : UNSET;
}

static void add_starred(struct evaluator *ev, struct arguments *arguments, struct value value, bool by_name)
{
    struct container all = value_items(ev, value);
    arguments->is_open |= all.is_open || (by_name && value.type != VALUE_DICT);
    ev->steps += all.items.count;
    for (size_t i = 0; i < all.items.count && !arguments->is_open; i++) {
        const char *key = text_of_value(all.items.items[i]);
        if (!by_name)
            list_add(ev->arena, &arguments->plain, all.items.items[i]);
        else if (key)
            list_add(ev->arena, &arguments->named,
                     ((struct binding){.name = name_for(ev, key), .value = all.values.items[i]}));
    }
}

static struct arguments evaluate_arguments(struct evaluator *ev, const struct py_node *first)
{
    struct arguments arguments = {0};
    for (const struct py_node *node = first; node; node = node->next) {
        bool is_wrapped = node->kind == NODE_STAR || node->kind == NODE_DOUBLE_STAR || node->kind == NODE_KEYWORD;
        struct value value = evaluate(ev, is_wrapped ? node->a : node);
        if (node->kind == NODE_KEYWORD)
            list_add(ev->arena, &arguments.named, ((struct binding){.name = node->name, .value = value}));
        else if (is_wrapped)
            add_starred(ev, &arguments, value, node->kind == NODE_DOUBLE_STAR);
        else if (!arguments.is_open)
            list_add(ev->arena, &arguments.plain, value);
    }
    return arguments;
}

static bool is_parameter(const struct py_node *parameter, const struct py_name *name)
{
    while (parameter && (parameter->name != name || parameter->op == PY_STAR || parameter->op == PY_DOUBLE_STAR))
        parameter = parameter->next;
    return parameter != NULL;
}

static struct value gather(struct evaluator *ev, const struct py_function *code, const struct arguments *arguments,
                           bool by_name, size_t *place)
{
    struct value rest = container_new(ev, by_name ? VALUE_DICT : VALUE_TUPLE);
    while (!by_name && *place < arguments->plain.count)
        container_add(ev, rest, arguments->plain.items[(*place)++]);
    EACH (named, &arguments->named)
        if (by_name && !is_parameter(code->parameters, named.name))
            container_put(ev, rest, value_text(named.name->text), named.value);
    rest.container->is_open |= arguments->is_open;
    ev->steps += rest.container->items.count;
    return rest;
}

/* A default is worked out at the call, since most functions are never called. */
static void bind_parameters(struct evaluator *ev, const struct function *function, const struct arguments *arguments)
{
    struct scope *scope = ev->frame->scope;
    size_t place = 0;
    for (const struct py_node *parameter = function->code->parameters; parameter; parameter = parameter->next) {
        bool gathers = parameter->op == PY_STAR || parameter->op == PY_DOUBLE_STAR;
        struct value value = gathers ? gather(ev, function->code, arguments, parameter->op == PY_DOUBLE_STAR, &place)
                                     : argument(arguments, parameter->op ? SIZE_MAX : place++, parameter->name->text);
        ev->frame->scope = function->closure;
        if (!value.type)
            value = parameter->a ? evaluate(ev, parameter->a) : UNKNOWN;
        ev->frame->scope = scope;
        scope_force(ev, scope, parameter->name, value);
        ev->steps++;
    }
}

struct value function_run(struct evaluator *ev, struct function *function, const struct arguments *arguments,
                          struct with_body *with_body)
{
    struct scope *scope = scope_new(ev, function->closure);
    struct frame *caller = ev->frame;
    struct frame frame = {.module = function->module,
                          .scope = scope,
                          .closure = scope,
                          .function = function,
                          .first_argument = argument(arguments, 0, NULL),
                          .yielded = function->code->is_generator ? container_new(ev, VALUE_TUPLE) : UNSET,
                          .with_body = with_body,
                          .loads = ev->loads,
                          .line = function->code->line};
    struct branch before = branch_state(ev);
    struct failure *taint = ev->taint;
    size_t steps = ev->steps;
    size_t effects = ev->effects;
    ev->frame = &frame;
    ev->calls++;
    function->running++;
    function->was_run = true;
    bind_parameters(ev, function, arguments);
    if (execute_block(ev, function->code->body) == FLOW_NEXT)
        frame.result = value_join(frame.result, NONE);
    branch_land(ev, ~0U, &before);
    function->running--;
    ev->calls--;
    ev->frame = caller;
    ev->taint = taint;
    function->idle_steps =
        ev->effects == effects && !with_body ? function->idle_steps + (uint32_t)(ev->steps - steps) : 0;
    if (frame.result.type == VALUE_UNKNOWN && !frame.result.failure)
        frame.result.failure = failure_since(ev, before.first_failure);
    return frame.yielded.type ? frame.yielded : frame.result.type ? frame.result : UNKNOWN;
}

static struct value call_unknown(struct evaluator *ev, const struct arguments *arguments)
{
    EACH (value, &arguments->plain)
        if (value.type != VALUE_INSTANCE)
            value_escape(value);
    return blind_step(ev);
}

static struct value call_function(struct evaluator *ev, struct function *function, const struct arguments *arguments)
{
    if (function->module->is_standard)
        function_skip(ev, function);
    if (function->module->is_standard || function->code->is_async)
        return call_unknown(ev, arguments);
    if (function->decorators || function->decorated.type)
        return call_value(ev, function_decorated(ev, function), arguments);
    if (!function_is_worth_running(ev, function)) {
        function_skip(ev, function);
        if (function->owner && arguments->plain.count)
            value_escape(arguments->plain.items[0]);
        return call_unknown(ev, arguments);
    }
    if (function->style != FUNCTION_MANAGER)
        return function_run(ev, function, arguments, NULL);
    struct value manager =
        model_instance(ev, "contextmanager", (struct value){.type = VALUE_FUNCTION, .function = function});
    struct arguments *kept = NEW(ev->arena, struct arguments, .named = arguments->named, .is_open = arguments->is_open);
    list_add_all(ev->arena, &kept->plain, &arguments->plain);
    manager.instance->handle = kept;
    return manager;
}

static struct value call_bound(struct evaluator *ev, struct value function, struct value self,
                               const struct arguments *arguments)
{
    size_t count = arguments->plain.count + 1;
    struct arguments all = *arguments;
    all.plain = (value_list){.items = arena_alloc(ev->arena, count * sizeof self), .count = count};
    for (size_t i = 0; i < count; i++)
        all.plain.items[i] = i ? arguments->plain.items[i - 1] : self;
    return call_value(ev, function, &all);
}

static bool is_followed(struct value function)
{
    return function.type == VALUE_MODEL || (function.type == VALUE_FUNCTION && !function.function->module->is_standard);
}

static struct value call_class(struct evaluator *ev, struct class *class, const struct arguments *arguments)
{
    struct value own = {.type = VALUE_CLASS, .class = class};
    struct value maker = class_find(class, name_for(ev, "__new__"));
    if (maker.type == VALUE_MODEL && !str_eq(maker.model->owner, ".object"))
        return class->is_model ? call_value(ev, maker, arguments) : call_unknown(ev, arguments);
    if (!class->is_exception && (class->is_standard || (maker.type && !is_followed(maker))))
        return call_unknown(ev, arguments);
    struct value self = is_followed(maker) ? call_bound(ev, maker, own, arguments) : instance_new(ev, class);
    if (self.type != VALUE_INSTANCE || class_is_within(self.instance->class, own) != TRUTH_YES)
        return self;
    struct value start = class_find(self.instance->class, name_for(ev, "__init__"));
    if (class->is_exception)
        self.instance->inner = argument(arguments, 0, NULL);
    if (is_followed(start))
        call_bound(ev, start, self, arguments);
    return self;
}

struct value call_value(struct evaluator *ev, struct value callee, const struct arguments *arguments)
{
    if (!evaluator_enter(ev))
        return UNKNOWN;
    struct value own =
        callee.type == VALUE_INSTANCE ? class_find(callee.instance->class, name_for(ev, "__call__")) : UNSET;
    struct value result;
    if (callee.type == VALUE_FUNCTION)
        result = call_function(ev, callee.function, arguments);
    else if (callee.type == VALUE_METHOD)
        result = call_bound(ev, callee.method->function, callee.method->self, arguments);
    else if (callee.type == VALUE_CLASS)
        result = call_class(ev, callee.class, arguments);
    else if (callee.type == VALUE_MODEL)
        result = callee.model->call(ev, arguments);
    else if (own.type > VALUE_UNKNOWN)
        result = call_bound(ev, own, callee, arguments);
    else
        result = call_unknown(ev, arguments);
    if (callee.type == VALUE_MODEL && result.type <= VALUE_UNKNOWN)
        blind_step(ev);
    ev->depth--;
    return result.type ? result : UNKNOWN;
}

struct value call_with(struct evaluator *ev, struct value callee, size_t count, const struct value *values)
{
    return call_value(ev, callee, &(struct arguments){.plain = {.items = (struct value *)values, .count = count}});
}

struct value call_method(struct evaluator *ev, struct value self, const char *name, size_t count,
                         const struct value *values)
{
    const struct class *class = class_of(ev, self);
    struct value found = class ? class_find(class, name_for(ev, name)) : UNSET;
    return found.type ? call_with(ev, method_bind(ev, found, self), count, values) : UNSET;
}

/* A call that is not followed may still be recognised by the function's name. */
static void note_unknown_callee(struct evaluator *ev, const struct py_node *callee, const struct arguments *arguments)
{
    const char *name = callee->kind == NODE_NAME || callee->kind == NODE_ATTRIBUTE ? callee->name->text : "";
    const char *file = text_argument(arguments, 0);
    if (py_is_loader(callee) || (str_has(name, "load") && file && path_is_absolute(file) && path_is_native(file)))
        native_load_by_unknown(ev, arguments);
    /* With a module's name, a function can add names to that module. A logger does not. */
    EACH (value, &arguments->plain)
        if (value.type == VALUE_TEXT && value.text == ev->frame->module->name && !str_ends(name, "ogger"))
            ev->frame->module->scope.is_open = true;
}

struct value evaluate_call(struct evaluator *ev, const struct py_node *node)
{
    struct value callee = evaluate(ev, node->a);
    struct arguments arguments = evaluate_arguments(ev, node->b);
    if ((callee.type == VALUE_UNKNOWN || callee.type == VALUE_OPAQUE) && !ev->raised)
        note_unknown_callee(ev, node->a, &arguments);
    return call_value(ev, callee, &arguments);
}
