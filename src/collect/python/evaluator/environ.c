/* os.environ: the host's variables, as code has changed them. */
#include "base/letter_case.h"
#include "collect/python/evaluator/evaluator.h"

static const struct py_name *key_of(struct evaluator *ev, const char *name)
{
    return name_for(ev, on_windows(ev) ? case_fold(ev->arena, name) : name);
}

static struct value variable(struct evaluator *ev, struct value name)
{
    struct value changed = name.type == VALUE_TEXT ? scope_get(&ev->variables, key_of(ev, name.text)) : UNKNOWN;
    if (changed.type)
        return changed.type == VALUE_NONE ? UNSET : changed;
    const char *text = host_getenv(ev->host, name.text);
    return text ? value_text(text) : UNSET;
}

static struct value get_variable_at(struct evaluator *ev, const struct arguments *arguments, size_t place)
{
    struct value value = variable(ev, argument(arguments, place, "key"));
    struct value fallback = argument(arguments, place + 1, "default");
    return value.type ? value : fallback.type ? fallback : NONE;
}

static struct value get_variable(struct evaluator *ev, const struct arguments *arguments)
{
    return get_variable_at(ev, arguments, 0);
}

static struct value environment_get(struct evaluator *ev, const struct arguments *arguments)
{
    return get_variable_at(ev, arguments, 1);
}

static struct value environment_item(struct evaluator *ev, const struct arguments *arguments)
{
    struct value value = variable(ev, argument(arguments, 1, NULL));
    return value.type ? value : raise_if_expected(ev, "KeyError");
}

static struct value environment_has(struct evaluator *ev, const struct arguments *arguments)
{
    struct value value = variable(ev, argument(arguments, 1, NULL));
    return value.type == VALUE_UNKNOWN ? UNKNOWN : value_bool(value.type != VALUE_UNSET);
}

static void set_variable(struct evaluator *ev, struct value name, struct value value)
{
    if (name.type != VALUE_TEXT)
        return;
    struct value old = variable(ev, name);
    scope_force(ev, &ev->variables, key_of(ev, name.text), old.type ? old : NONE); /* for a branch to go back to */
    scope_set(ev, &ev->variables, key_of(ev, name.text), value);
    if (on_windows(ev))
        windows_note_variable(ev, name.text, value);
}

static struct value environment_set(struct evaluator *ev, const struct arguments *arguments)
{
    set_variable(ev, argument(arguments, 1, NULL), value_text(text_argument(arguments, 2)));
    return NONE;
}

static struct value environment_set_default(struct evaluator *ev, const struct arguments *arguments)
{
    struct value value = environment_get(ev, arguments);
    set_variable(ev, argument(arguments, 1, NULL), value);
    return value;
}

static struct value environment_pop(struct evaluator *ev, const struct arguments *arguments)
{
    struct value value = environment_get(ev, arguments);
    set_variable(ev, argument(arguments, 1, NULL), NONE);
    return value;
}

const struct model environ_models[] = {{.owner = "os", .name = "getenv", .call = get_variable},
                                       {.owner = ".environ", .name = "get", .call = environment_get},
                                       {.owner = ".environ", .name = "__getitem__", .call = environment_item},
                                       {.owner = ".environ", .name = "__contains__", .call = environment_has},
                                       {.owner = ".environ", .name = "__setitem__", .call = environment_set},
                                       {.owner = ".environ", .name = "setdefault", .call = environment_set_default},
                                       {.owner = ".environ", .name = "pop", .call = environment_pop},
                                       {.owner = NULL}};
