/* What a program writes, as lines. The lines that may be about a load are kept, with what kind of line each is. */
#include "trace/captured_output.h"

#include "base/path.h"

#include <ctype.h>

enum { MOST_LINES = 512, LONGEST_LINE = 8192 };

/* As Python, Java, Node.js and Ruby print one: a type such as OSError, and then its message or the line's end. */
static bool names_exception(const char *line, const char *ending)
{
    for (const char *at = line; (at = strstr(at, ending)); at++) {
        const char *rest = at + strlen(ending);
        if (at > line && isalpha((unsigned char)at[-1]) && (str_starts(rest, ": ") || *rest == '\n'))
            return true;
    }
    return false;
}

static bool starts_exception(const char *line)
{
    return (names_exception(line, "Error") || names_exception(line, "Exception")) && !str_has(line, "except ");
}

/* Python says so where a traceback follows from the one before it, or from the exit that is under way. */
static bool links_tracebacks(const char *line)
{
    return str_has(line, "During handling of the above exception") || str_has(line, "The above exception was") ||
           str_starts(line, "Exception ignored") || str_starts(line, "Error in ");
}

/* From a frame such as: File "/env/lib/python3.12/site-packages/a/b.py", line 3, in <module> */
static void note_import_frame(struct arena *arena, struct traced *traced, const char *line)
{
    const char *quote = strchr(line, '"');
    if (!quote || !str_ends(line, ", in <module>\n"))
        return;
    const char *path = str_after(strstr(path_with_slashes(arena, quote + 1), "-packages/"), "-packages/");
    const char *end = path ? strstr(path, ".py\", line ") : NULL;
    if (!end || str_has(path, "/__main__.py"))
        return;
    size_t length = (size_t)(end - path) - (str_has(path, "/__init__.py") ? strlen("/__init__") : 0);
    if (!traced->failed_module.arena)
        traced->failed_module = buffer_new(arena);
    traced->failed_module.length = 0;
    for (size_t i = 0; i < length && path + i < end; i++)
        buffer_add_char(&traced->failed_module, (char)(path[i] == '/' ? '.' : path[i]));
}

static void follow_tracebacks(struct arena *arena, struct traced *traced, const struct said_line *line)
{
    bool is_start = str_has(line->text, "Traceback (most recent call last)");
    if (line->text[0] == '\n')
        return;
    if (is_start && !traced->is_between_tracebacks)
        traced->failed_module.length = 0;
    note_import_frame(arena, traced, line->text);
    traced->tracebacks += is_start && !traced->is_between_tracebacks;
    traced->is_between_tracebacks = links_tracebacks(line->text);
    traced->ends_in_exception = line->is_raised;
}

/* glibc's message for a failed dlsym looks like that for a failed dlopen. But only a failed dlopen unmaps the
 * library. */
static bool tells_of_dlsym(struct arena *arena, const struct traced *traced, const char *line)
{
    const char *end = strstr(line, ": undefined symbol: ");
    if (!end || str_has(line, "symbol lookup error") || str_has(line, "relocation error") ||
        str_has(line, "ImportError"))
        return false;
    if (str_has(line, "AttributeError: ")) /* from ctypes, perhaps in a worker */
        return true;
    const char *start = end;
    while (start > line && !strchr(" /'\"", start[-1]))
        start--;
    const char *name = str_copy(arena, start, (size_t)(end - start));
    const struct seen_search *search = traced_search(traced, name);
    const string_list *arguments = &traced->launch.arguments;
    return search ? search->address && !search->was_unmapped
                  : arguments->count && str_eq(name, path_name(arguments->items[0]));
}

/* Qt names its plugin "xcb" or "wayland" for libqxcb.so or libqwayland-generic.so, and hides the loader's reason. */
static const struct seen_search *qt_plugin_in(const struct traced *traced, const char *line)
{
    static const char words[] = "Qt platform plugin \"";
    const char *name = strstr(line, words);
    if (!name)
        return NULL;
    name += strlen(words);
    size_t length = strcspn(name, "\"");
    for (size_t i = traced->searches.count; i-- > 0;) {
        const char *sought = str_after(traced->searches.items[i]->name, "libq");
        if (sought && strcspn(sought, ".-") == length && !strncmp(sought, name, length))
            return traced->searches.items[i];
    }
    return NULL;
}

static bool may_be_about_loading(const struct traced *traced, const struct said_line *line)
{
    const char *text = line->text;
    return line->plugin || str_has(text, ".so") || str_has(text, "symbol") || str_has(text, "No module named") ||
           str_has(text, "ImportError: ") ||
           (traced->searches.count && str_has(text, list_last(&traced->searches)->name));
}

/* Exceptions, the first lines and the last lines are the most useful. A new line reuses the memory of the one that it
 * evicts. */
static void keep(struct arena *arena, struct traced *traced, const struct said_line *line)
{
    struct said_line *kept = NULL;
    if (traced->lines.count == MOST_LINES) {
        size_t at = MOST_LINES / 2;
        while (at + 1 < MOST_LINES && traced->lines.items[at]->is_raised)
            at++;
        kept = traced->lines.items[at];
        for (; at + 1 < MOST_LINES; at++)
            traced->lines.items[at] = traced->lines.items[at + 1];
        list_truncate(&traced->lines, MOST_LINES - 1);
    } else {
        kept = NEW(arena, struct said_line, .room = buffer_with_room(arena, strlen(line->text)));
    }
    struct buffer room = kept->room;
    room.length = 0;
    buffer_add(&room, line->text);
    *kept = *line;
    kept->room = room;
    kept->text = room.text;
    list_add(arena, &traced->lines, kept);
}

static void finish_line(struct trace *trace, struct traced *traced, enum stream stream, long long time_in_ms)
{
    struct open_line *open = &traced->open_lines[stream == STREAM_ERROR];
    buffer_add_char(&open->buffer, '\n');
    const char *text = open->buffer.text;
    /* pytest marks each line of an exception. Elsewhere its lines are those that come in one write. */
    open->is_in_exception =
        starts_exception(text) || (open->is_in_exception && (stream == STREAM_ERROR || str_starts(text, "E ")));
    struct said_line line = {.text = text,
                             .searches_before = traced->searches.count,
                             .time_in_ms = time_in_ms,
                             .stream = stream,
                             .is_raised = open->is_in_exception,
                             .plugin = qt_plugin_in(traced, text)};
    if (stream == STREAM_ERROR) {
        follow_tracebacks(trace->arena, traced, &line);
        line.traceback = traced->tracebacks;
        traced->searches_before_last_line = traced->searches.count;
    }
    traced->has_raised |= line.is_raised;
    traced->searches_before_exception = line.is_raised ? traced->searches.count : traced->searches_before_exception;
    /* Qt uses the same words for a plugin that loads, and then finds no display. */
    bool has_loaded = line.plugin && line.plugin->address && !line.plugin->was_unmapped;
    if (trace->hear && !has_loaded && !tells_of_dlsym(trace->arena, traced, text))
        trace->hear(trace->listener, traced, &line);
    if (!has_loaded && may_be_about_loading(traced, &line))
        keep(trace->arena, traced, &line);
    open->buffer.length = 0;
}

/* Binary data must not hide the text after it. */
static void blank_binary(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' && text[i] != '\t' && text[i] != '\r' && text[i] != '\033')
            text[i] = ' ';
}

void trace_see_output(struct trace *trace, struct traced *traced, const struct trace_event *event, const char *text)
{
    enum stream stream = (enum stream)event->number;
    struct open_line *open = &traced->open_lines[stream == STREAM_ERROR];
    if (!open->buffer.arena)
        open->buffer = buffer_new(trace->arena);
    open->stream = stream;
    traced->diverts_errors = stream == STREAM_ERROR ? event->flags : traced->diverts_errors;
    open->is_in_exception &= stream != STREAM_ERROR || open->buffer.length;
    for (const char *end = text + event->length; text < end;) {
        const char *line_end = memchr(text, '\n', (size_t)(end - text));
        size_t start = open->buffer.length;
        buffer_add_bytes(&open->buffer, text, (size_t)((line_end ? line_end : end) - text));
        blank_binary(open->buffer.text + start, open->buffer.length - start);
        if (line_end || open->buffer.length >= LONGEST_LINE)
            finish_line(trace, traced, stream, event->time_in_ms);
        text = line_end ? line_end + 1 : end;
    }
}

void trace_end_output(struct trace *trace, struct traced *traced, long long time_in_ms)
{
    for (size_t i = 0; i < COUNT(traced->open_lines); i++)
        if (traced->open_lines[i].buffer.length)
            finish_line(trace, traced, traced->open_lines[i].stream, time_in_ms);
}
