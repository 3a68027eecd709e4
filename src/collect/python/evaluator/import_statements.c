/* `import` and `from ... import`. */
#include "collect/frameworks/framework.h"
#include "collect/python/evaluator/evaluator.h"

const char *package_of(struct evaluator *ev, const struct py_module *module)
{
    return text_of_value(scope_get(&module->scope, name_for(ev, "__package__")));
}

const char *absolute_name(struct evaluator *ev, const char *package, size_t dots, const char *name)
{
    if (!dots)
        return name;
    size_t length = package ? strlen(package) : 0;
    while (length && --dots) {
        while (length && package[length - 1] != '.')
            length--;
        length -= length > 0;
    }
    return length ? str_format(ev->arena, "%.*s%s%s", (int)length, package, *name ? "." : "", name) : NULL;
}

/* Python 2 looks in the importer's own package first. */
static const char *implicit_name(struct evaluator *ev, const char *name)
{
    const struct py_module *importer = ev->frame->module;
    if (!ev->target && !importer->imported_at.module && framework_reader(str_until(ev->arena, name, ".")))
        strings_add_once(ev->dl->arena, &ev->result->frameworks, str_until(ev->dl->arena, name, "."));
    if (ev->python->version[0] != '2' || scope_get(&importer->scope, name_for(ev, "absolute_import")).type)
        return name;
    const char *package = package_of(ev, importer);
    const struct py_module *parent = package ? map_get(&ev->modules, package) : NULL;
    bool is_sibling = parent && finder_locate(ev, parent, str_until(ev->arena, name, ".")).kind >= SPOT_SOURCE;
    return is_sibling ? absolute_name(ev, package, 1, name) : name;
}

void execute_import(struct evaluator *ev, const struct py_node *node)
{
    for (const struct py_node *alias = node->a; alias && !ev->raised; alias = alias->next) {
        const char *name = implicit_name(ev, alias->name->text);
        struct py_module *module = module_import(ev, name);
        size_t first = strcspn(alias->name->text, ".");
        if (module && !alias->a && alias->name->text[first])
            module = map_get(&ev->modules, str_copy(ev->arena, name, strlen(name) - alias->name->length + first));
        assign_name(ev, alias->a ? alias->a->name : py_name_of(ev->sources->names, alias->name->text, first),
                    module ? module_value(module) : UNKNOWN);
    }
}

/* Whether a statement of the module, which has not finished, binds the name other than by asking itself for it. */
static bool binds_later(const struct py_module *module, const struct py_node *node, const struct py_name *name,
                        int depth)
{
    enum { MOST_DEPTH = 20 };
    for (; node; node = node->next) {
        bool asks_itself = node->kind == NODE_FROM && (!node->name->length || str_eq(node->name->text, module->name));
        bool is_named = node->kind == NODE_NAME || node->kind == NODE_CLASS || node->kind == NODE_ALIAS;
        if (depth > MOST_DEPTH || (is_named && node->name == name))
            return true;
        if (node->kind == NODE_DEF && node->b->name == name)
            return true;
        bool has_targets = node->kind == NODE_ASSIGN || node->kind == NODE_TUPLE || node->kind == NODE_TRY ||
                           node->kind == NODE_ALIAS || node->kind == NODE_IMPORT || node->kind == NODE_FROM;
        bool has_blocks = node->kind >= NODE_IF && node->kind <= NODE_WITH;
        if ((has_targets && !asks_itself && binds_later(module, node->a, name, depth + 1)) ||
            (has_blocks && binds_later(module, node->b, name, depth + 1)) ||
            (has_blocks && node->c &&
             binds_later(module, node->c->kind == NODE_PAIR ? node->c->a : node->c, name, depth + 1)))
            return true;
    }
    return false;
}

static void raise_lacking(struct evaluator *ev, const struct py_module *module, const char *member, struct spot spot)
{
    /* A name that a package lacks in itself is a missing file. In another package, all we can say is that the name is
     * missing. */
    bool is_own = ev->frame->module && str_eq(ev->frame->module->top, module->top) && module->spot.folders.count;
    struct failure *failure = failure_new(ev, is_own || spot.kind ? FAILURE_MODULE : FAILURE_NAME,
                                          str_format(ev->arena, "%s.%s", module->name, member));
    failure->spot = failure->kind == FAILURE_MODULE ? spot : module->spot;
    failure->doubt = spot.kind ? NULL : finder_member_doubt(ev, module, failure->name);
    ev->raised = exception_new(
        ev, "ImportError", str_format(ev->arena, "cannot import name '%s' from '%s'", member, module->name), failure);
}

struct value import_member(struct evaluator *ev, struct py_module *module, const struct py_name *name)
{
    struct value owner = module_value(module);
    struct value value = owner.type == VALUE_MODULE ? scope_get(&owner.module->scope, name) : UNSET;
    if (value.type && value.type != VALUE_ABSENT)
        return value;
    module = module_behind_alias(module);
    const char *full = str_format(ev->arena, "%s.%s", module->name, name->text);
    bool is_package = module->spot.folders.count || map_get(&ev->modules, full);
    struct py_module *child = is_package ? module_import_if_present(ev, full) : NULL;
    if (!child && is_package && evaluator_is_astray(ev))
        return UNKNOWN;
    if (child || ev->raised)
        return child ? module_value(child) : UNKNOWN;
    value = attribute_find(ev, owner, name);
    if (ev->raised || value.type > VALUE_UNKNOWN)
        return value;
    struct spot spot = is_package ? finder_locate(ev, module, name->text) : (struct spot){.kind = SPOT_ABSENT};
    bool is_closed = owner.type == VALUE_MODULE && owner.module == module && module->file && !module->scope.is_open &&
                     !module->is_standard && !scope_get(&module->scope, name_for(ev, "__getattr__")).type;
    bool is_lacking =
        !value.type || (spot.kind && module->file) ||
        (is_closed && module->state == MODULE_RUNNING && !binds_later(module, module->file->body, name, 0));
    if (is_lacking && is_package && !spot.kind && finder_supplies(ev, module, full, &(const char *){NULL}) != TRUTH_NO)
        return UNKNOWN;
    if (is_lacking && !ev->raised)
        raise_lacking(ev, module, name->text, spot);
    return UNKNOWN;
}

static void import_all(struct evaluator *ev, struct py_module *module)
{
    struct value owner = module_value(module);
    struct scope *into = &ev->frame->module->scope;
    if (owner.type != VALUE_MODULE) {
        into->is_open = true;
        return;
    }
    const struct scope from = owner.module->scope;
    struct value all = scope_get(&from, name_for(ev, "__all__"));
    struct container listed = value_items(ev, all);
    bool is_listed = !listed.is_open;
    ev->steps += listed.items.count;
    EACH (item, &listed.items) {
        const struct py_name *name = item.type == VALUE_TEXT ? name_for(ev, item.text) : NULL;
        struct value value = name ? scope_get(&from, name) : UNSET;
        const char *full = name && !value.type && module->spot.folders.count && !listed.is_open
                               ? str_format(ev->arena, "%s.%s", module->name, item.text)
                               : NULL;
        struct py_module *child = full ? module_import_if_present(ev, full) : NULL;
        value = child ? module_value(child) : value;
        if (name)
            assign_name(ev, name, value.type && value.type != VALUE_ABSENT ? value : UNKNOWN);
        is_listed &= name != NULL;
    }
    if (is_listed)
        return;
    into->is_open |= all.type || from.is_open || owner.module->is_standard || owner.module->state != MODULE_DONE;
    ev->steps += from.count / 4;
    for (uint32_t i = 0; i < from.capacity; i++) {
        const struct binding *slot = &from.slots[i];
        if (slot->name && slot->name->text[0] != '_' && slot->value.type && slot->value.type < VALUE_ABSENT)
            assign_name(ev, slot->name, all.type ? value_join(scope_get(into, slot->name), slot->value) : slot->value);
    }
}

void execute_from(struct evaluator *ev, const struct py_node *node)
{
    const char *name = node->op ? absolute_name(ev, package_of(ev, ev->frame->module), node->op, node->name->text)
                                : implicit_name(ev, node->name->text);
    struct py_module *module = name ? module_import(ev, name) : NULL;
    if (!name)
        raise_unseen(
            ev, "ImportError",
            str_format(ev->arena, "what %s imports: it is in no such package", site_in_words(ev, site_here(ev))));
    if (module && !node->a)
        import_all(ev, module);
    for (const struct py_node *alias = node->a; alias && !ev->raised; alias = alias->next)
        assign_name(ev, alias->a ? alias->a->name : alias->name,
                    module ? import_member(ev, module, alias->name) : UNKNOWN);
}
