/* Programs of which only the launch is known. The model predicts the rest, as it does for `check`. */
#include "base/path.h"
#include "trace/command_line.h"
#include "trace/steps.h"

#include <errno.h>

static void add_target(struct arena *arena, struct analysis_request *request, const char *name, bool is_module)
{
    list_add(arena, &request->targets, NEW(arena, struct named_target, .name = name, .is_module = is_module));
}

static bool ask_about(struct arena *arena, const struct inner_command *command, struct analysis_request *request)
{
    request->targets.count = 0;
    request->python = command->modules.count || command->script ? command->python : NULL;
    EACH (module, &command->modules)
        add_target(arena, request, module, true);
    if (command->words.count && !command->modules.count)
        add_target(arena, request, command->script ? command->script : command->words.items[0], false);
    EACH (tool, &command->tools)
        add_target(arena, request, tool, false);
    return request->targets.count > 0;
}

bool request_of_command(struct host *host, const string_list *command, struct analysis_request *request)
{
    struct inner_command inner = inner_command_read(host, command);
    request->launcher = inner.host->launcher != host->launcher ? inner.host->launcher : request->launcher;
    return ask_about(host->arena, &inner, request);
}

void request_spell_targets(struct arena *arena, struct analysis_request *request)
{
    EACH (target, &request->targets) {
        if (target->is_module)
            list_add(arena, &request->arguments, "-m");
        list_add(arena, &request->arguments, target->name);
    }
}

/* With the file's path in the place of the name that it was given. */
static string_list words_of(struct arena *arena, const struct invocation *launch)
{
    string_list words = {0};
    list_add(arena, &words,
             strchr(launch->name, '/') || path_is_windows(launch->name) ? launch->name
                                                                        : str_format(arena, "./%s", launch->name));
    for (size_t i = 1; i < launch->arguments.count; i++)
        list_add(arena, &words, launch->arguments.items[i]);
    return words;
}

static struct analysis predict(const struct run *run, struct host *host, const struct inner_command *command,
                               const string_list *words)
{
    struct analysis_request *request = run_analysis_request(run);
    if (!ask_about(run->arena, command, request))
        return (struct analysis){.problem = "it shows no program"};
    size_t start = 0;
    while (command->tools.count && start < words->count && words->items[start] != command->tools.items[0])
        start++;
    request->command = command->tools.count
                           ? (string_list){.items = words->items + start, .count = words->count - start}
                           : command->words;
    request->arguments = command_of(run->arena, "whyload check", NULL);
    request_spell_targets(run->arena, request);
    return analyse(host, request);
}

static void say_unwatched(struct run *run, const struct traced *traced, const struct inner_command *command,
                          const char *sequel, bool decides)
{
    static const char *const reasons[] = {
        [LET_GO_PRIVILEGED] = "a traced program would not get its privileges",
        [LET_GO_TOOL] = "tracing would disturb a debugger or a profiler",
        [LET_GO_TRACED] = "another program wanted to trace it",
        [LET_GO_UNREADABLE] = "its memory may not be read",
        [LET_GO_FORBIDDEN] = "ptrace is forbidden here, or whyload is being traced itself",
        [LET_GO_KILLED] = "whyload's tracer was killed during the run",
        [LET_GO_NO_TRACER] = "whyload does not trace programs on Windows",
    };
    struct arena *arena = run->arena;
    bool by_sudo = str_eq(command->host->launcher, "sudo");
    bool can_be_watched = by_sudo || traced->why_unwatched == LET_GO_TOOL || traced->why_unwatched == LET_GO_TRACED;
    string_list ask = command_of(arena, by_sudo ? "sudo whyload run --" : can_be_watched ? "whyload run --" : "", NULL);
    EACH (word, command->words.count ? &command->words : &traced->launch.arguments)
        list_add(arena, &ask, word);
    if (!can_be_watched || !command->words.count)
        ask = command_of(arena, "whyload explain --here", "its-error-output.txt");
    if (traced->why_unwatched == LET_GO_NO_TRACER) /* its output has been read, and no command shows more */
        ask = (string_list){0};
    run_cannot_tell(run,
                    str_format(arena, "what %s really loaded: it ran unwatched, because %s%s",
                               path_name(*traced->launch.name ? traced->launch.name : "a program"),
                               reasons[traced->why_unwatched], sequel),
                    ask, decides);
}

/* A debugger exits 0 whatever its program does. For any other command, status 0 proves that it started. */
static void yield_to_success(struct run *run, const struct inner_command *command, struct analysis *part)
{
    EACH (finding, &part->diagnosis.findings) {
        if (finding->severity != SEVERITY_ERROR || finding->gpu_only || command->tools.count)
            continue;
        finding->severity = SEVERITY_WARNING;
        evidence_add(run->arena, &finding->evidence, EVIDENCE_NOTE,
                     "the model predicts this, but the command exited 0");
    }
}

void run_judge_unwatched(struct run *run, const struct traced *traced)
{
    string_list words = words_of(run->arena, &traced->launch);
    const char *key = str_format(run->arena, "unwatched %s", strings_join(run->arena, &words, "\n"));
    if (map_get(&run->alike, key))
        return;
    map_put(run->arena, &run->alike, key, run);
    struct inner_command command = inner_command_read(invocation_host(run->host, &traced->launch), &words);
    if (traced->why_unwatched == LET_GO_TRACED) { /* what it loaded until then was seen */
        say_unwatched(run, traced, &command, "", run->status);
        return;
    }
    struct analysis part = predict(run, command.host, &command, &words);
    if (!part.problem && !run->status && traced->has_ended)
        yield_to_success(run, &command, &part);
    if (!part.problem && traced != run->trace->programs.items[0])
        part.diagnosis.summaries.count = 0;
    if (!part.problem)
        run_merge(run, &part);
    say_unwatched(run, traced, &command, part.problem ? "" : "; what is said of it here is predicted", run->status);
}

void run_judge_failed_exec(struct run *run, const struct traced *traced)
{
    struct arena *arena = run->arena;
    struct host *host = invocation_host(run->host, &traced->launch);
    struct analysis_request *request = run_analysis_request(run);
    const char *path = words_of(arena, &traced->launch).items[0];
    request->loader_only = true;
    add_target(arena, request, path, false);
    /* A shell runs a text file with no #! line itself. */
    bool is_for_shell = traced->exec_error == ENOEXEC && !bytes_start_with(host_map(host, path), "\177ELF");
    struct analysis part = is_for_shell ? (struct analysis){0} : analyse_as_is(host, request);
    if (part.problem || part.diagnosis.verdict != VERDICT_BROKEN)
        return;
    EACH (finding, &part.diagnosis.findings) {
        finding->basis = BASIS_OBSERVED;
        finding->loss = str_format(arena, "%s did not start", path);
    }
    run_merge(run, &part);
}
