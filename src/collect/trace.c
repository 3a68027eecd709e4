#include "collect/trace.h"

#include "base/path.h"

#include <errno.h>
#include <stdio.h>

enum { MOST_SEARCHES = 20000, MOST_LINES = 256, LONGEST_LINE = 8192 };

/* What is kept for each pid. */
struct process_record {
    struct traced *running;
    struct traced *refused; /* the exec that failed last */
};

/* A build starts thousands of programs, nearly all with the same strings. */
static const char *take_string(struct trace *trace, const char **text, const char *end)
{
    const char *string = *text < end ? *text : "";
    *text += *text < end ? strlen(string) + 1 : 0;
    char *kept = map_get(&trace->strings, string);
    if (!kept) {
        kept = str_copy(trace->arena, string, strlen(string));
        map_put(trace->arena, &trace->strings, kept, kept);
    }
    return kept;
}

static struct process_record *record_of(struct trace *trace, pid_t pid)
{
    char key[16];
    (void)snprintf(key, sizeof key, "%d", pid);
    struct process_record *record = map_get(&trace->by_pid, key);
    if (!record) {
        record = arena_alloc(trace->arena, sizeof *record);
        map_put(trace->arena, &trace->by_pid, str_copy(trace->arena, key, strlen(key)), record);
    }
    return record;
}

static struct traced *read_launch(struct trace *trace, const struct sighting *sighting, const char *text)
{
    const char *end = text + sighting->length;
    struct traced *traced = arena_alloc(trace->arena, sizeof *traced);
    struct invocation *launch = &traced->launch;
    launch->name = take_string(trace, &text, end);
    launch->program = take_string(trace, &text, end);
    launch->cwd = take_string(trace, &text, end);
    while (text < end) {
        string_list *list =
            launch->arguments.count < sighting->argument_count ? &launch->arguments : &launch->environment;
        list_add(trace->arena, list, take_string(trace, &text, end));
    }
    return traced;
}

static const struct seen_search *library_at(const struct traced *traced, uint64_t address)
{
    for (size_t i = traced->searches.count; address && i-- > 0;) {
        const struct seen_search *search = traced->searches.items[i];
        if (!search->was_unmapped && address >= search->address && address - search->address < search->size)
            return search;
    }
    return NULL;
}

static const struct seen_search *caller_of(const struct traced *traced, const struct sighting *open)
{
    const struct seen_search *caller = library_at(traced, open->address);
    return caller ? caller : library_at(traced, open->other_address);
}

static bool continues(const struct traced *traced, const char *path, const char *dlopen_name)
{
    const struct seen_search *last = traced->searches.count ? list_last(&traced->searches) : NULL;
    bool is_inherited = traced->forked_from && traced->searches.capacity == traced->searches.count &&
                        traced->searches.count <= traced->forked_from->searches.count;
    return last && !is_inherited && !last->address && str_eq(last->name, path_name(path)) &&
           last->dlopen_name == dlopen_name;
}

static void see_open(struct trace *trace, struct traced *traced, const struct sighting *sighting, const char *text)
{
    const char *end = text + sighting->length;
    const char *path = take_string(trace, &text, end);
    const char *cwd = take_string(trace, &text, end);
    const char *dlopen_name = text < end ? take_string(trace, &text, end) : NULL;
    if (!continues(traced, path, dlopen_name))
        list_add(trace->arena, &traced->searches,
                 NEW(trace->arena, struct seen_search, .name = path_name(path), .cwd = cwd, .dlopen_name = dlopen_name,
                     .dlopen_flags = (int)sighting->flags, .caller = caller_of(traced, sighting)));
    struct seen_search *search = list_last(&traced->searches);
    if (!sighting->number && !(search->tried.count && list_last(&search->tried) == path))
        list_add(trace->arena, &search->tried, path);
    strings_add_once(trace->arena, &search->tried, path);
    search->cwd = *cwd ? cwd : search->cwd;
    search->has_opened |= !sighting->number;
    search->time_in_ms = sighting->time_in_ms;
}

static void see_load(struct trace *trace, struct traced *traced, const struct sighting *sighting, const char *text)
{
    struct seen_search *mapped = sighting->sight == SIGHT_UNMAP ? (void *)library_at(traced, sighting->address) : NULL;
    if (traced->searches.count >= MOST_SEARCHES) {
        traced->has_gaps = true;
    } else if (sighting->sight == SIGHT_OPEN) {
        see_open(trace, traced, sighting, text);
    } else if (sighting->sight == SIGHT_MAP && traced->searches.count) {
        list_last(&traced->searches)->address = sighting->address;
        list_last(&traced->searches)->size = sighting->size;
    } else if (mapped && mapped->address == sighting->address) {
        mapped->was_unmapped = true;
    }
}

static bool may_be_about_loading(const struct traced *traced, const char *line)
{
    return str_has(line, ".so") || str_has(line, "symbol") || str_has(line, "No module named") ||
           (traced->searches.count && str_has(line, list_last(&traced->searches)->name));
}

/* glibc words a failed dlsym like a failed dlopen. But it takes back what a failed dlopen has mapped. */
static bool tells_of_dlsym(struct arena *arena, const struct traced *traced, const char *line)
{
    const char *end = strstr(line, ": undefined symbol: ");
    if (!end || str_has(line, "symbol lookup error") || str_has(line, "relocation error") ||
        str_has(line, "ImportError"))
        return false;
    const char *start = end;
    while (start > line && !strchr(" /'\"", start[-1]))
        start--;
    const char *name = str_copy(arena, start, (size_t)(end - start));
    const struct seen_search *search = traced_search(traced, name);
    const string_list *arguments = &traced->launch.arguments;
    return search ? search->address && !search->was_unmapped
                  : arguments->count && str_eq(name, path_name(arguments->items[0]));
}

static void finish_line(struct trace *trace, struct traced *traced)
{
    struct buffer *line = &traced->unfinished_line;
    if (!line->length)
        return;
    if (line->text[line->length - 1] != '\n')
        buffer_add_char(line, '\n');
    if (trace->hear && !tells_of_dlsym(trace->arena, traced, line->text))
        trace->hear(trace->listener, line->text, line->length);
    traced->searches_before_last_line = traced->searches.count;
    if (may_be_about_loading(traced, line->text)) {
        const char *text = line->text;
        traced->lines.count -= traced->lines.count == MOST_LINES; /* the first ones and the last tell the most */
        list_add(trace->arena, &traced->lines,
                 NEW(trace->arena, struct said_line, take_string(trace, &text, text + 1), traced->searches.count));
    }
    line->length = 0;
}

static void see_output(struct trace *trace, struct traced *traced, const char *text, size_t length)
{
    if (!traced->unfinished_line.arena)
        traced->unfinished_line = buffer_new(trace->arena);
    for (size_t i = 0; i < length; i++) {
        buffer_add_char(&traced->unfinished_line, text[i]);
        if (text[i] == '\n' || traced->unfinished_line.length >= LONGEST_LINE)
            finish_line(trace, traced);
    }
}

static void add_program(struct trace *trace, struct process_record *record, struct traced *traced)
{
    *record = (struct process_record){.running = traced};
    list_add(trace->arena, &trace->programs, traced);
}

static void see_fork(struct trace *trace, struct process_record *record, const struct traced *parent)
{
    struct traced *child = NEW(trace->arena, struct traced, parent->launch, parent->inode, parent->is_musl, parent);
    child->starter = parent->starter;
    child->searches.items = parent->searches.items;
    child->searches.count = child->searches.capacity = parent->searches.count; /* so that adding to it copies it */
    add_program(trace, record, child);
}

static void see_launch(struct trace *trace, struct process_record *record, const struct sighting *sighting,
                       const char *text)
{
    struct traced *traced = read_launch(trace, sighting, text);
    traced->starter = record->running;
    if (sighting->sight == SIGHT_EXEC_FAILED) {
        traced->exec_error = sighting->number;
        record->refused = traced;
        return;
    }
    /* Some callers hand what the kernel does not know to a shell, which only hides the reason. */
    if (record->refused && record->refused->exec_error == ENOEXEC)
        list_add(trace->arena, &trace->programs, record->refused);
    traced->inode = sighting->address;
    traced->is_unwatched = sighting->sight == SIGHT_LET_GO;
    traced->is_musl = !traced->is_unwatched && sighting->number;
    traced->why_unwatched = (enum reason_to_let_go)sighting->number;
    add_program(trace, record, traced);
}

static void see_end(struct trace *trace, struct process_record *record, int status, long long time_in_ms)
{
    struct traced *traced = record->running;
    if (record->refused && status != 0)
        list_add(trace->arena, &trace->programs, record->refused);
    *record = (struct process_record){0};
    if (!traced)
        return;
    finish_line(trace, traced);
    traced->has_ended = true;
    traced->status = status;
    traced->end_in_ms = time_in_ms;
}

static void see(struct watch *watch, const struct sighting *sighting, const char *text)
{
    struct trace *trace = (struct trace *)watch;
    struct process_record *record = record_of(trace, sighting->pid);
    enum sight sight = sighting->sight;
    if (sight == SIGHT_START || sight == SIGHT_EXEC_FAILED || (sight == SIGHT_LET_GO && sighting->length)) {
        see_launch(trace, record, sighting, text);
    } else if (sight == SIGHT_FORK && record_of(trace, sighting->number)->running) {
        see_fork(trace, record, record_of(trace, sighting->number)->running);
    } else if (sight == SIGHT_END) {
        see_end(trace, record, sighting->number, sighting->time_in_ms);
    } else if (record->running && sight == SIGHT_OUTPUT) {
        see_output(trace, record->running, text, sighting->length);
    } else if (record->running && sight == SIGHT_REST) {
        record->running->has_gaps = true;
    } else if (record->running && sight == SIGHT_LET_GO) {
        record->running->is_unwatched = true;
        record->running->why_unwatched = (enum reason_to_let_go)sighting->number;
    } else if (record->running) {
        see_load(trace, record->running, sighting, text);
    }
}

struct trace *trace_new(struct arena *arena)
{
    return NEW(arena, struct trace, .watch.see = see, .arena = arena);
}

void trace_finish(struct trace *trace, const struct invocation *launch, struct ending ending)
{
    struct process_record *record = record_of(trace, ending.pid);
    if (record->running && !record->running->is_unwatched) { /* or the tracer would have told of its end */
        record->running->is_unwatched = true;
        record->running->why_unwatched = LET_GO_KILLED;
    }
    if (!trace->programs.count)
        add_program(trace, record,
                    NEW(trace->arena, struct traced, *launch, .is_unwatched = !ending.exec_error,
                        .why_unwatched = LET_GO_FORBIDDEN, .exec_error = ending.exec_error));
    see_end(trace, record, ending.status, 0);
    EACH (traced, &trace->programs)
        finish_line(trace, traced);
}
