/* The functions by which code looks at its own names and types, and the wrappers that change nothing here. */
#include "collect/python/evaluator/evaluator.h"

static struct value find_named(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_argument(arguments, 1);
    return name ? attribute_find(ev, argument(arguments, 0, NULL), name_for(ev, name)) : UNKNOWN;
}

static struct value get_attribute(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_argument(arguments, 1);
    if (name && arguments->plain.count == 2)
        return attribute_get(ev, argument(arguments, 0, NULL), name_for(ev, name));
    struct value found = find_named(ev, arguments);
    return found.type ? found : argument(arguments, 2, NULL);
}

static struct value has_attribute(struct evaluator *ev, const struct arguments *arguments)
{
    struct value owner = argument(arguments, 0, NULL);
    struct value found = find_named(ev, arguments);
    const char *name = text_argument(arguments, 1);
    bool is_bound = name && owner.type == VALUE_MODULE && scope_get(&owner.module->scope, name_for(ev, name)).type;
    return found.type == VALUE_UNKNOWN && !is_bound ? UNKNOWN : value_bool(found.type != VALUE_UNSET);
}

static void set_named(struct evaluator *ev, struct value owner, struct value name, struct value value)
{
    if (name.type == VALUE_TEXT)
        attribute_set(ev, owner, name_for(ev, name.text), value);
    else if (owner.type == VALUE_INSTANCE)
        owner.instance->scope.is_open = true;
    else
        value_escape(owner);
}

static struct value set_attribute(struct evaluator *ev, const struct arguments *arguments)
{
    set_named(ev, argument(arguments, 0, NULL), argument(arguments, 1, NULL), argument(arguments, 2, NULL));
    return NONE;
}

static struct value is_instance(struct evaluator *ev, const struct arguments *arguments)
{
    struct value value = argument(arguments, 0, NULL);
    const struct class *class = value.is_bytes || value.type == VALUE_VERSION ? NULL : class_of(ev, value);
    return class ? value_of_truth(class_is_within(class, argument(arguments, 1, NULL))) : UNKNOWN;
}

static struct value is_subclass(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    struct value value = argument(arguments, 0, NULL);
    return value.type == VALUE_CLASS ? value_of_truth(class_is_within(value.class, argument(arguments, 1, NULL)))
                                     : UNKNOWN;
}

static struct value type_of(struct evaluator *ev, const struct arguments *arguments)
{
    struct value value = argument(arguments, 0, NULL);
    struct class *class = arguments->plain.count == 1 && value.type == VALUE_INSTANCE ? class_of(ev, value) : NULL;
    return class ? (struct value){.type = VALUE_CLASS, .class = class} : OPAQUE;
}

static struct value is_callable(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    enum value_type type = argument(arguments, 0, NULL).type;
    return type <= VALUE_UNKNOWN || type >= VALUE_INSTANCE ? UNKNOWN : value_bool(type >= VALUE_FUNCTION);
}

static struct value unknown(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    (void)arguments;
    return UNKNOWN;
}

static struct value new_object(struct evaluator *ev, const struct arguments *arguments)
{
    struct value class = argument(arguments, 0, NULL);
    return class.type == VALUE_CLASS && (!class.class->is_model || str_eq(class.class->name, "object"))
               ? instance_new(ev, class.class)
               : UNKNOWN;
}

static struct value super(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    const struct function *function = ev->frame->function;
    if (!function || !function->owner)
        return UNKNOWN;
    struct value above = model_instance(ev, "super", ev->frame->first_argument);
    above.instance->handle = function->owner;
    return above;
}

static struct value super_attribute(struct evaluator *ev, const struct arguments *arguments)
{
    struct value above = argument(arguments, 0, NULL);
    const char *name = text_argument(arguments, 1);
    if (!is_model_instance(above, "super") || !name)
        return UNKNOWN;
    const struct class *class = above.instance->handle;
    EACH (ancestor, &class->ancestors) {
        struct value found = scope_get(&ancestor->scope, name_for(ev, name));
        if (found.type)
            return str_eq(name, "__new__") ? (class->has_unknown_base ? UNKNOWN : found)
                                           : method_bind(ev, found, above.instance->inner);
    }
    return class->has_unknown_base ? UNKNOWN : class_find(model_class(ev, "object"), name_for(ev, name));
}

struct value namespace_of(struct evaluator *ev, struct value owner)
{
    if (owner.type == VALUE_MODULE)
        owner.module->scope.is_open = true;
    else if (owner.type == VALUE_INSTANCE)
        owner.instance->scope.is_open = true;
    else
        return UNKNOWN;
    return model_instance(ev, "namespace", owner);
}

static struct value globals(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return namespace_of(ev, (struct value){.type = VALUE_MODULE, .module = ev->frame->module});
}

static struct value variables(struct evaluator *ev, const struct arguments *arguments)
{
    if (arguments->plain.count)
        return namespace_of(ev, argument(arguments, 0, NULL));
    return ev->frame->function ? UNKNOWN : globals(ev, arguments);
}

/* What the text would bind is not known. */
static struct value run_text(struct evaluator *ev, const struct arguments *arguments)
{
    ev->frame->module->scope.is_open |= arguments->plain.count < 2;
    EACH (value, &arguments->plain)
        value_escape(value);
    return UNKNOWN;
}

static struct value owner_of(const struct arguments *arguments)
{
    struct value self = argument(arguments, 0, NULL);
    return is_model_instance(self, "namespace") ? self.instance->inner : UNKNOWN;
}

static struct value namespace_get(struct evaluator *ev, const struct arguments *arguments)
{
    struct value owner = owner_of(arguments);
    const char *name = text_argument(arguments, 1);
    if (!name || owner.type == VALUE_UNKNOWN)
        return UNKNOWN;
    struct value found =
        scope_get(owner.type == VALUE_MODULE ? &owner.module->scope : &owner.instance->scope, name_for(ev, name));
    return found.type && found.type < VALUE_ABSENT ? found : UNKNOWN;
}

static struct value namespace_set(struct evaluator *ev, const struct arguments *arguments)
{
    set_named(ev, owner_of(arguments), argument(arguments, 1, NULL), argument(arguments, 2, NULL));
    return NONE;
}

/* A package takes over a subpackage in this way, with its __path__. */
static void copy_globals(struct evaluator *ev, struct value owner, const struct scope from)
{
    ev->steps += from.count;
    for (uint32_t i = 0; i < from.capacity; i++)
        if (from.slots[i].name && from.slots[i].value.type && from.slots[i].value.type < VALUE_ABSENT)
            attribute_set(ev, owner, from.slots[i].name, from.slots[i].value);
}

static struct value namespace_update(struct evaluator *ev, const struct arguments *arguments)
{
    struct value dict = argument(arguments, 1, NULL);
    if (is_model_instance(dict, "namespace") && dict.instance->inner.type == VALUE_MODULE)
        copy_globals(ev, owner_of(arguments), dict.instance->inner.module->scope);
    for (size_t i = 0; dict.type == VALUE_DICT && i < dict.container->items.count; i++, ev->steps++)
        set_named(ev, owner_of(arguments), dict.container->items.items[i], dict.container->values.items[i]);
    EACH (named, &arguments->named)
        attribute_set(ev, owner_of(arguments), named.name, named.value);
    return NONE;
}

static struct value second_argument(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    return argument(arguments, 1, NULL);
}

static struct value unchanging_decorator(struct evaluator *ev, const struct arguments *arguments)
{
    static const struct model identity = {.owner = "", .name = "", .call = model_first_argument};
    (void)ev;
    (void)arguments;
    return (struct value){.type = VALUE_MODEL, .model = &identity};
}

static struct value cache(struct evaluator *ev, const struct arguments *arguments)
{
    struct value function = argument(arguments, 0, NULL);
    return function.type == VALUE_FUNCTION ? function : unchanging_decorator(ev, arguments);
}

static struct value partial(struct evaluator *ev, const struct arguments *arguments)
{
    struct value function = argument(arguments, 0, NULL);
    for (size_t i = 1; i < arguments->plain.count; i++)
        function = (struct value){
            .type = VALUE_METHOD,
            .method = NEW(ev->arena, struct method, .self = arguments->plain.items[i], .function = function)};
    return arguments->named.count || arguments->is_open ? OPAQUE : function;
}

static struct value copy(struct evaluator *ev, const struct arguments *arguments)
{
    struct value value = argument(arguments, 0, NULL);
    return value_is_container(value)  ? container_copy(ev, value.type, value)
           : value.type < VALUE_TUPLE ? value
                                      : UNKNOWN;
}

static struct value simple_namespace(struct evaluator *ev, const struct arguments *arguments)
{
    struct value space = model_instance(ev, "SimpleNamespace", UNSET);
    EACH (named, &arguments->named)
        scope_force(ev, &space.instance->scope, named.name, named.value);
    return space;
}

static struct value current_frame(struct evaluator *ev, const struct arguments *arguments)
{
    if (arguments->plain.count || !ev->frame->module)
        return UNKNOWN;
    return model_instance(ev, "frame", value_text(ev->frame->module->spot.file));
}

static struct value source_file(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    struct value value = argument(arguments, 0, NULL);
    const struct py_module *module = value.type == VALUE_MODULE     ? value.module
                                     : value.type == VALUE_FUNCTION ? value.function->module
                                                                    : NULL;
    return is_model_instance(value, "frame") ? value.instance->inner : value_text(module ? module->spot.file : NULL);
}

static struct value exit_stack(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return model_instance(ev, "ExitStack", UNSET);
}

/* Packages keep the path of a resource alive in this way. */
static struct value enter_context(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    return argument(arguments, 1, NULL).type == VALUE_PATH ? argument(arguments, 1, NULL) : UNKNOWN;
}

static struct value suppress(struct evaluator *ev, const struct arguments *arguments)
{
    struct value classes = container_new(ev, VALUE_TUPLE);
    EACH (class, &arguments->plain)
        container_add(ev, classes, class);
    return model_instance(ev, "suppress", classes);
}

static struct value suppress_exit(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    struct value self = argument(arguments, 0, NULL);
    struct value class = argument(arguments, 1, NULL);
    return value_bool(class.type == VALUE_CLASS && self.type == VALUE_INSTANCE &&
                      class_is_within(class.class, self.instance->inner) == TRUTH_YES);
}

const struct model reflection_models[] = {
    {.owner = "builtins", .name = "getattr", .call = get_attribute},
    {.owner = "builtins", .name = "hasattr", .call = has_attribute},
    {.owner = "builtins", .name = "setattr", .call = set_attribute},
    {.owner = "builtins", .name = "isinstance", .call = is_instance},
    {.owner = "builtins", .name = "issubclass", .call = is_subclass},
    {.owner = "builtins", .name = "type", .call = type_of},
    {.owner = "builtins", .name = "callable", .call = is_callable},
    {.owner = "builtins", .name = "dir", .call = unknown},
    {.owner = "builtins", .name = "super", .call = super},
    {.owner = ".object", .name = "__new__", .call = new_object},
    {.owner = ".super", .name = "__getattr__", .call = super_attribute},
    {.owner = "builtins", .name = "globals", .call = globals},
    {.owner = "builtins", .name = "vars", .call = variables},
    {.owner = "builtins", .name = "locals", .call = variables},
    {.owner = "builtins", .name = "exec", .call = run_text},
    {.owner = ".namespace", .name = "__getitem__", .call = namespace_get},
    {.owner = ".namespace", .name = "get", .call = namespace_get},
    {.owner = ".namespace", .name = "__setitem__", .call = namespace_set},
    {.owner = ".namespace", .name = "update", .call = namespace_update},
    {.owner = "typing", .name = "cast", .call = second_argument},
    {.owner = "functools", .name = "wraps", .call = unchanging_decorator},
    {.owner = "functools", .name = "lru_cache", .call = cache},
    {.owner = "functools", .name = "cache", .call = cache},
    {.owner = "functools", .name = "update_wrapper", .call = model_first_argument},
    {.owner = "functools", .name = "partial", .call = partial},
    {.owner = "types", .name = "MappingProxyType", .call = model_first_argument},
    {.owner = "types", .name = "SimpleNamespace", .call = simple_namespace},
    {.owner = "inspect", .name = "currentframe", .call = current_frame},
    {.owner = "inspect", .name = "getfile", .call = source_file},
    {.owner = "inspect", .name = "getsourcefile", .call = source_file},
    {.owner = "inspect", .name = "getabsfile", .call = source_file},
    {.owner = "contextlib", .name = "ExitStack", .call = exit_stack},
    {.owner = ".ExitStack", .name = "enter_context", .call = enter_context},
    {.owner = "copy", .name = "copy", .call = copy},
    {.owner = "copy", .name = "deepcopy", .call = copy},
    {.owner = "contextlib", .name = "suppress", .call = suppress},
    {.owner = ".suppress", .name = "__exit__", .call = suppress_exit},
    {.owner = NULL}};
