/* The Python package starts its command lines with `--caller JSON`, to describe the process that it runs in:
 *
 *   python     sys.executable, which takes the place of the Python on PATH
 *   path       sys.path
 *   libraries  the files that the loader has loaded there already
 *   text       whether to write a JSON report to standard error too, as text
 *   no_gpu     whether the program can do without a GPU, so that a fault that costs only the GPU is a warning
 *
 * The package runs only the binary that was installed with it, so this is no public interface. */
#include "base/json.h"
#include "cli/cli.h"
#include "host/own.h"
#include "rules/rules.h"

const struct caller *caller_read(struct arena *arena, const char *text)
{
    const struct json *given = text ? json_parse(arena, text) : NULL;
    if (!given || given->type != JSON_OBJECT)
        return NULL;
    return NEW(arena, struct caller, .python = json_member_string(given, "python"),
               .path = json_member_strings(arena, given, "path"), .pythonpath = own_variable("PYTHONPATH"),
               .libraries = json_member_strings(arena, given, "libraries"),
               .wants_text = json_member_is_true(given, "text"), .needs_no_gpu = json_member_is_true(given, "no_gpu"));
}

static bool is_about_a_python(const struct options *options, enum command_bit command)
{
    const struct analysis_request *request = &options->request;
    if (command == FOR_EXPLAIN)
        return options->joins_here || request->search.count || strings_have(&request->arguments, "-m");
    if (command == FOR_MATCH)
        return !options->platform.python;
    if (!(command & (FOR_CHECK | FOR_TREE | FOR_FIX | FOR_ENV | FOR_SNAPSHOT)))
        return false;
    EACH (target, &request->targets)
        if (target->is_module || str_ends(target->name, ".py"))
            return true;
    return !request->targets.count && !options->command.count;
}

/* The commands that a report prints are made from the arguments, and must name the same Python in any shell. */
static void name_python(struct arena *arena, struct analysis_request *request, size_t command_words)
{
    string_list arguments = {0};
    size_t end = 0;
    while (end < request->arguments.count - command_words && !str_eq(request->arguments.items[end], "--"))
        list_add(arena, &arguments, request->arguments.items[end++]);
    list_add(arena, &arguments, "--python");
    list_add(arena, &arguments, request->python);
    while (end < request->arguments.count)
        list_add(arena, &arguments, request->arguments.items[end++]);
    request->arguments = arguments;
}

void caller_apply(struct arena *arena, const struct caller *caller, enum command_bit command, struct options *options)
{
    options->adds_text = caller->wants_text;
    bool is_elsewhere = options->request.python || options->root || options->pid || options->snapshot ||
                        options->kernel || options->unit;
    if (!caller->python || is_elsewhere || !is_about_a_python(options, command))
        return;
    options->request.python = caller->python;
    name_python(arena, &options->request, options->command.count);
    if (options->env_file || options->launcher || options->request.asks_python) /* these mean a new process */
        return;
    struct caller *own = arena_copy(arena, caller, sizeof *caller);
    if (!(command & (FOR_CHECK | FOR_TREE | FOR_EXPLAIN))) /* a repair or a variable must serve the next process too */
        own->libraries = (string_list){0};
    options->caller = own;
}

void caller_excuse_gpu(const struct caller *caller, struct diagnosis *diagnosis)
{
    if (!caller || !caller->needs_no_gpu || diagnosis->verdict != VERDICT_BROKEN)
        return;
    EACH (finding, &diagnosis->findings)
        if (finding->gpu_only && finding->severity == SEVERITY_ERROR)
            finding->severity = SEVERITY_WARNING;
    diagnosis->verdict = VERDICT_OK;
    rules_conclude(diagnosis);
}
