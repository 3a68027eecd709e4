/* The attributes of modules, classes and instances. A lookup has three results: a value, "unknown", and "none". */
#include "collect/python/evaluator/evaluator.h"

#include <ctype.h>

struct value instance_new(struct evaluator *ev, struct class *class)
{
    return (struct value){.type = VALUE_INSTANCE,
                          .instance = NEW(ev->arena, struct instance, .class = class, .scope.born = ev->clock)};
}

struct class *class_of(struct evaluator *ev, struct value value)
{
    static const char *const names[COUNT(ev->classes_of_types)] = {
        [VALUE_NONE] = "NoneType", [VALUE_BOOL] = "bool",   [VALUE_INTEGER] = "int", [VALUE_TEXT] = "str",
        [VALUE_PATH] = "Path",     [VALUE_TUPLE] = "tuple", [VALUE_LIST] = "list",   [VALUE_SET] = "set",
        [VALUE_DICT] = "dict",     [VALUE_VERSION] = "str"};
    if (value.type == VALUE_INSTANCE)
        return value.instance->class;
    if (value.type >= COUNT(names) || !names[value.type])
        return NULL;
    if (!ev->classes_of_types[value.type])
        ev->classes_of_types[value.type] = model_class(ev, names[value.type]);
    return ev->classes_of_types[value.type];
}

enum truth class_is_within(const struct class *class, struct value classes)
{
    bool is_tuple = classes.type == VALUE_TUPLE;
    const value_list all = is_tuple ? classes.container->items : (value_list){.items = &classes, .count = 1};
    enum truth truth = is_tuple && classes.container->is_open ? TRUTH_MAYBE : TRUTH_NO;
    EACH (one, &all) {
        if (one.type != VALUE_CLASS || one.class->is_reworked || one.class->is_standard || class->has_unknown_base)
            truth = TRUTH_MAYBE;
        if (one.type == VALUE_CLASS &&
            (one.class == class || (one.class->is_model && str_eq(one.class->name, "object"))))
            return TRUTH_YES;
        EACH (ancestor, &class->ancestors)
            if (one.type == VALUE_CLASS && one.class == ancestor)
                return TRUTH_YES;
    }
    return truth;
}

struct value class_find(const struct class *class, const struct py_name *name)
{
    struct value found = scope_get(&class->scope, name);
    for (size_t i = 0; !found.type && i < class->ancestors.count; i++)
        found = scope_get(&class->ancestors.items[i]->scope, name);
    return found;
}

struct value method_bind(struct evaluator *ev, struct value found, struct value self)
{
    bool on_class = self.type == VALUE_CLASS;
    if (found.type == VALUE_FUNCTION && found.function->style == FUNCTION_PROPERTY)
        return on_class ? OPAQUE : call_with(ev, found, 1, &self);
    if (found.type == VALUE_FUNCTION && found.function->style == FUNCTION_OF_CLASS) {
        self = self.type == VALUE_INSTANCE ? (struct value){.type = VALUE_CLASS, .class = self.instance->class} : self;
    } else if (on_class || (found.type == VALUE_FUNCTION ? found.function->style == FUNCTION_STATIC
                                                         : found.type != VALUE_MODEL || found.model->owner[0] != '.')) {
        return found;
    }
    return (struct value){.type = VALUE_METHOD,
                          .method = NEW(ev->arena, struct method, .self = self, .function = found)};
}

static bool is_special(const struct py_name *name)
{
    return name->text[0] == '_' && name->text[1] == '_';
}

/* Calls a __getattr__. Unset if it says that there is no such attribute. */
static struct value ask_for(struct evaluator *ev, struct value function, const struct py_name *name)
{
    struct guard guard = {.outer = ev->guard,
                          .suppressed = {.type = VALUE_CLASS, .class = model_class(ev, "AttributeError")}};
    struct value text = value_text(name->text);
    ev->guard = &guard;
    struct value value = call_with(ev, function, 1, &text);
    ev->guard = guard.outer;
    if (!ev->raised || !exception_is_a(ev, ev->raised, "AttributeError"))
        return value;
    ev->raised = NULL;
    return UNSET;
}

static struct value of_class(struct evaluator *ev, const struct class *class, struct value self,
                             const struct py_name *name)
{
    struct value found = class_find(class, name);
    bool is_data = found.type && found.type != VALUE_FUNCTION && found.type != VALUE_MODEL && found.type != VALUE_CLASS;
    bool is_descriptor =
        found.type == VALUE_INSTANCE && class_find(found.instance->class, name_for(ev, "__get__")).type;
    if (is_descriptor || (is_data && (class->is_reworked || (self.type == VALUE_INSTANCE && self.instance->is_stale))))
        return UNKNOWN;
    return found.type ? method_bind(ev, found, self) : UNSET;
}

static bool may_have_more(const struct class *class, const struct py_name *name)
{
    bool is_open = class->scope.is_open;
    EACH (ancestor, &class->ancestors)
        is_open |= ancestor->scope.is_open;
    return is_open || class->is_model || class->is_exception || class->has_unknown_base || class->is_reworked ||
           is_special(name);
}

static struct value of_instance(struct evaluator *ev, struct value self, const struct py_name *name)
{
    const struct instance *instance = self.instance;
    const struct class *class = instance->class;
    struct value found = scope_get(&instance->scope, name);
    if (found.type)
        return instance->is_stale && found.type < VALUE_MODULE ? UNKNOWN : found;
    if (str_eq(name->text, "__class__"))
        return (struct value){.type = VALUE_CLASS, .class = instance->class};
    if (str_eq(name->text, "__dict__"))
        return namespace_of(ev, self);
    found = of_class(ev, class, self, name);
    struct value asker = found.type || instance->is_stale ? UNSET : class_find(class, name_for(ev, "__getattr__"));
    if (asker.type)
        found = ask_for(ev, method_bind(ev, asker, self), name);
    if (found.type || asker.type == VALUE_MODEL)
        return found;
    return instance->scope.is_open || instance->is_stale || may_have_more(class, name) ? UNKNOWN : UNSET;
}

static bool has_word(const char *text, const struct py_name *word)
{
    struct bytes rest = {.data = (const uint8_t *)text, .size = strlen(text)};
    while (word->length && (rest = bytes_find(rest, word->text)).size) {
        rest = bytes_slice(rest, word->length, UINT64_MAX);
        if (!rest.size || !(isalnum(*rest.data) || *rest.data == '_'))
            return true;
    }
    return false;
}

static struct value of_module(struct evaluator *ev, struct value self, const struct py_name *name)
{
    const struct py_module *module = self.module;
    struct value found = scope_get(&module->scope, name);
    if (found.type)
        return found.type == VALUE_ABSENT ? UNSET : found;
    if (str_eq(name->text, "__dict__"))
        return namespace_of(ev, self);
    struct value asker = scope_get(&module->scope, name_for(ev, "__getattr__"));
    found = asker.type ? ask_for(ev, asker, name) : UNSET;
    if (found.type)
        return found;
    if (module->scope.is_open || module->state != MODULE_DONE)
        return UNKNOWN;
    /* The standard library's functions are not run, and one of them may bind the name. */
    bool may_bind =
        module->is_standard && module->file && has_word(sources_text(ev->sources, ev->host, module->spot.file), name);
    return may_bind ? UNKNOWN : UNSET;
}

static struct value of_plain(struct evaluator *ev, struct value self, const struct py_name *name)
{
    static const char *const parts[] = {"major", "minor", "micro"};
    struct value found = class_find(class_of(ev, self), name);
    if (found.type)
        return method_bind(ev, found, self);
    if (self.type == VALUE_PATH)
        return path_attribute(ev, self.text, name->text);
    if (self.type == VALUE_VERSION)
        return version_attribute(ev, self.text, name->text);
    for (size_t i = 0; i < COUNT(parts) && self.type == VALUE_TUPLE; i++) /* of sys.version_info */
        if (str_eq(name->text, parts[i]) && i < self.container->items.count)
            return self.container->items.items[i];
    if (self.type != VALUE_TEXT) /* a method that is not modelled may change it */
        value_escape(self);
    return self.type == VALUE_NONE && !is_special(name) ? UNSET : UNKNOWN;
}

struct value attribute_find(struct evaluator *ev, struct value owner, const struct py_name *name)
{
    if (owner.type == VALUE_MODULE)
        return of_module(ev, owner, name);
    if (owner.type == VALUE_INSTANCE)
        return of_instance(ev, owner, name);
    if (owner.type != VALUE_CLASS)
        return class_of(ev, owner) ? of_plain(ev, owner, name) : UNKNOWN;
    if (str_eq(name->text, "__name__"))
        return value_text(owner.class->name);
    struct value found = of_class(ev, owner.class, owner, name);
    return found.type || !may_have_more(owner.class, name) ? found : UNKNOWN;
}

/* A symbol that a library lacks is a sure error, unlike an attribute that the model lacks. */
static bool is_library(struct value owner, const struct py_name *name)
{
    return (is_model_instance(owner, "CDLL") || is_model_instance(owner, "WinDLL")) &&
           !scope_get(&owner.instance->scope, name).type;
}

struct value attribute_get(struct evaluator *ev, struct value owner, const struct py_name *name)
{
    struct value found =
        ev->raised ? UNKNOWN
        : is_library(owner, name)
            ? call_method(ev, owner, "__getattr__", 1, &(struct value){.type = VALUE_TEXT, .text = name->text})
            : attribute_find(ev, owner, name);
    if (found.type == VALUE_UNKNOWN && (owner.type != VALUE_MODULE || !scope_get(&owner.module->scope, name).type))
        blind_step(ev);
    if (found.type || ev->raised)
        return found.type ? found : UNKNOWN;
    /* Where None stands for a library that did not load, this is the very error that stops the import. */
    struct failure *cause = owner.type != VALUE_NONE ? NULL
                            : owner.failure          ? owner.failure
                                                     : failure_suspected(ev, false);
    if (!cause || cause->is_made_up || cause->is_past)
        return raise_if_expected(ev, "AttributeError");
    ev->raised = exception_new(ev, "AttributeError", NULL, cause);
    return UNKNOWN;
}

void attribute_set(struct evaluator *ev, struct value owner, const struct py_name *name, struct value value)
{
    if (ev->raised)
        return;
    if (owner.type == VALUE_MODULE) {
        owner.module->scope.is_open |= str_eq(name->text, "__class__");
        scope_set(ev, &owner.module->scope, name, value);
    } else if (owner.type == VALUE_CLASS && !owner.class->is_model) {
        scope_set(ev, &owner.class->scope, name, value);
    } else if (owner.type == VALUE_INSTANCE) {
        struct value existing = class_find(owner.instance->class, name);
        if (existing.type == VALUE_FUNCTION && existing.function->style == FUNCTION_PROPERTY)
            value_escape(owner); /* its setter is not kept */
        else
            scope_set(ev, &owner.instance->scope, name, value);
    }
}
