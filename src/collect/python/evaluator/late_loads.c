/* What no evaluator of an import could see: loads at first use, and loads from C++. See data/python-loads.tsv. */
#include "base/path.h"
#include "base/table.h"
#include "collect/python/evaluator/evaluator.h"
#include "facts/embed.h"
#include "host/folder.h"
#include "loader/find_library.h"

EMBED(data_python_loads, "python-loads.tsv");

/* Qt takes the first that is named, or else chooses by the session. With no display it has nothing to open. */
static const char *qt_platform(struct evaluator *ev)
{
    const char *named = host_getenv(ev->host, "QT_QPA_PLATFORM");
    const char *display = host_getenv(ev->host, "DISPLAY");
    if (named && *named)
        return str_until(ev->arena, named, ":;");
    return display && *display && !host_getenv(ev->host, "WAYLAND_DISPLAY") ? "xcb" : NULL;
}

static void open_files(struct evaluator *ev, const struct py_module *top, const char *pattern, struct failure *failure)
{
    if (str_has(pattern, "$QT_PLATFORM")) {
        const char *platform = qt_platform(ev);
        if (!platform)
            return;
        pattern = str_format(ev->arena, "%s%s.so", str_until(ev->arena, pattern, "$"), platform);
    }
    if (on_windows(ev)) {
        pattern = str_format(ev->arena, "%.*s.pyd", (int)(strlen(pattern) - strlen(".so")), pattern);
        failure->dll_flags = dlopen_import_flags(ev->dl);
    }
    string_list paths = host_glob(ev->host, path_join(ev->arena, top->spot.folders.items[0], pattern));
    struct dlopen_call call = {
        .names = paths, .need = NEED_NONE, .flags = failure->dll_flags, .binds_now = true, .may_fail = true};
    const struct object *program = process_facts(ev->dl->process)->program;
    if (paths.count && !process_dlopen(ev->dl->process, program, &call))
        failure->name = list_last(&paths);
}

static void open_row(struct evaluator *ev, const struct row *row, const struct py_module *module)
{
    const struct py_module *top = map_get(&ev->modules, module->top);
    struct failure failure = {.kind = row_get(row, "files") ? FAILURE_LOAD : FAILURE_SEARCH, .site.importing = module};
    string_list stems = str_words(ev->arena, row_get(row, "stems"), " ");
    if (stems.count)
        failure.name = stems.items[0];
    EACH (stem, &stems)
        if (process_find_library(ev->dl->process, stem))
            return;
    if (!stems.count && top && top->spot.folders.count)
        open_files(ev, top, row_get(row, "files"), &failure);
    EACH (earlier, &ev->failures)
        earlier->is_reported |= str_eq(earlier->name, failure.name);
    if (failure.name)
        outcome_load(ev, &failure, row_get(row, "feature") ? NEED_WANTED : NEED_START, row_get(row, "feature"));
}

void late_loads_open(struct evaluator *ev)
{
    table rows = table_parse(ev->arena, data_python_loads);
    EACH (row, &rows) {
        const struct py_module *module = map_get(&ev->modules, row_get(row, "module"));
        /* Another package may import it only in case it is wanted. */
        if (module && (!on_windows(ev) || str_ends(row_get(row, "files"), ".so")) && module->state == MODULE_DONE &&
            !module_is_optional(module))
            open_row(ev, row, module);
    }
}
