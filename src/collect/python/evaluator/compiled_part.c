/* A package of pure Python can have its compiled code in a distribution that it requires, as polars has in
 * polars-runtime-32. If it catches the failure of that code, the import succeeds and the package may be of no use. */
#include "collect/python/changes.h"
#include "collect/python/evaluator/evaluator.h"
#include "formats/python/pep508.h"

static bool always_requires(struct evaluator *ev, const struct inventory *inventory, struct installed *installed,
                            const char *name)
{
    EACH (text, &installed_metadata(inventory, installed)->requirements) {
        const struct requirement *requirement = pep508_parse(ev->arena, text);
        if (requirement && !requirement->marker && str_eq(requirement->name, name))
            return true;
    }
    return false;
}

static const char *lost_extension(struct evaluator *ev, struct inventory *inventory, struct installed *part,
                                  const char *module)
{
    EACH (file, installed_changes(inventory, part))
        if (file->change == FILE_LOST && path_is_native(file->path) &&
            str_eq(module_of_path(ev->arena, installed_relative_path(part, file->path)), module))
            return file->path;
    return NULL;
}

/* With no files to go by, only its name shows that a requirement is a part of the package. */
static void doubt_absent_part(struct evaluator *ev, const struct inventory *inventory, struct installed *user,
                              const char *module)
{
    const char *name = pep508_name(ev->arena, module + strspn(module, "_"));
    if (str_starts(str_after(name, user->package.name), "-") && always_requires(ev, inventory, user, name) &&
        !inventory_find(inventory, name))
        outcome_cannot_tell(ev,
                            str_format(ev->arena, "whether %s works without %s, which it requires and does not find",
                                       user->package.name, name));
}

void compiled_part_judge(struct evaluator *ev, struct failure *failure)
{
    const struct py_module *catcher = failure->catcher;
    const struct py_module *package = catcher ? map_get(&ev->modules, catcher->top) : NULL;
    bool is_load = failure->kind == FAILURE_LOAD && failure->is_present && !failure->taken_back;
    if (!(is_load || failure->kind == FAILURE_MODULE) || failure->is_reported || failure->is_made_up ||
        failure->is_unsure || !package || package->has_native_code || package->is_standard || package->is_framework ||
        module_is_optional(catcher) || !catcher->spot.file || !ev->dl->collector)
        return;
    struct inventory *inventory = inventory_of(ev->dl->collector, ev->python);
    const char *name = str_copy(ev->dl->arena, failure->name, strlen(failure->name));
    struct installed *user =
        inventory_owner(inventory, str_copy(ev->dl->arena, catcher->spot.file, strlen(catcher->spot.file)));
    if (!user)
        return;
    struct installed *part = is_load ? inventory_owner(inventory, name) : inventory_owner_of_module(inventory, name);
    if (!part && !is_load)
        doubt_absent_part(ev, inventory, user, name);
    if (!part || part == user || !always_requires(ev, inventory, user, part->package.name))
        return;
    struct failure load = *failure;
    load.kind = FAILURE_LOAD;
    load.name = is_load ? name : lost_extension(ev, inventory, part, name);
    if (load.name)
        outcome_load(
            ev, &load, NEED_WANTED,
            str_format(ev->arena, "%s's compiled code",
                       str_starts(part->package.name, user->package.name) ? user->package.name : part->package.name));
}
