/* The kernel's part: permissions, and the #! lines that lead to a program. */
#include "base/path.h"
#include "formats/shebang.h"
#include "host/command.h"
#include "loader/elf/model.h"

#include <errno.h>

enum { MOST_SCRIPTS = 5 };

struct image *exec_open(struct process *process, struct request *request, const char *path, enum via via)
{
    struct attempt *attempt = probe_record(process, request, (struct attempt){.via = via, .path = path});
    int error = 0;
    struct image *image = probe_open(process, attempt, &error);
    bool may_run = host_allows(process->host, path, ACCESS_EXECUTE);
    if (!image) {
        if (attempt->outcome == OUTCOME_DENIED && may_run) {
            attempt->outcome = OUTCOME_UNSEEN;
            attempt->detail = "may be run but not read";
        }
    } else if (image->error == EISDIR) {
        attempt->outcome = OUTCOME_ABSENT;
        attempt->detail = "is a folder";
    } else if (!image->elf) {
        probe_refuse_damaged(attempt, image, image_damage(process->arena, image));
    } else if (image->file->on_noexec_mount) {
        probe_refuse(attempt, OUTCOME_NOEXEC_MOUNT, "is on a file system mounted noexec");
    } else if (!may_run) {
        attempt->barrier = image->real_path;
        attempt->barrier_is_ours = image->node->uid == process->host->uid;
        probe_refuse(attempt, OUTCOME_NOT_EXECUTABLE, "lacks the execute permission");
    }
    return attempt->outcome == OUTCOME_LOADED ? image : NULL;
}

static void apply_env_call(struct process *process, const struct env_call *call)
{
    process->host = host_fork(process->host);
    if (call->clears_environment)
        process->host->environment = (string_list){0};
    EACH (name, &call->unset)
        host_setenv(process->host, name, NULL);
    EACH (assignment, &call->assignments)
        host_putenv(process->host, assignment);
}

/* What to run next. */
struct step {
    struct module *script;
    const char *name;
    const char *path; /* null if the name is not on PATH */
};

static bool step_through_env(struct process *process, const struct shebang *line, struct step *step)
{
    struct env_call call = env_call_read(process->arena, line->argument);
    if (!call.command) {
        const char *script = step->script->object.path;
        process_cannot_tell(process, str_format(process->arena, "which program the #! line of %s starts", script),
                            "head -n 1", script);
        return false;
    }
    apply_env_call(process, &call);
    step->name = call.command;
    step->path = strchr(call.command, '/') ? call.command : host_which(process->host, call.command);
    return true;
}

/* Returns whether there is a next step. */
static bool follow_script(struct process *process, struct request *request, const struct shebang *line,
                          struct step *step)
{
    struct attempt *attempt = list_last(&request->attempts);
    if (line->after_byte_order_mark || !*line->interpreter) {
        probe_refuse(attempt, OUTCOME_CORRUPT,
                     *line->interpreter
                         ? "has a byte-order mark before its #! line, which hides the line from the kernel"
                         : "has a #! line that names no program");
        attempt->content = *line->interpreter ? CONTENT_MARKED_SCRIPT : CONTENT_BAD_SHEBANG;
        return false;
    }

    step->script = process_add_module(process, request, attempt, NULL);
    step->script->object.is_shim = host_is_shim(process->host, attempt->path);
    if (step->script->object.is_shim) {
        step->name = path_name(attempt->path);
        step->path = host_behind_shim(process->host, attempt->path);
        return true;
    }
    step->name = step->path = line->interpreter;
    if (str_eq(path_name(step->path), "env") && host_allows(process->host, step->path, ACCESS_EXECUTE))
        return step_through_env(process, line, step);
    return true;
}

bool exec_program(struct process *process, const char *name, const char *path)
{
    struct step step = {.name = name, .path = path};
    for (int depth = 0;; depth++) {
        struct request *request =
            process_request(process, object_of(step.script), step.name, depth ? ASKED_INTERPRETER : ASKED_TARGET);
        struct image *image =
            step.path ? exec_open(process, request, step.path, depth ? VIA_INTERPRETER : VIA_TARGET) : NULL;
        if (!image)
            return false;
        const struct shebang *line = shebang_read(process->arena, image->elf->head);
        if (!line)
            return start_program(process, request, image);
        if (depth == MOST_SCRIPTS) {
            probe_refuse(list_last(&request->attempts), OUTCOME_CORRUPT,
                         "is the sixth script in a chain of #! lines, and the kernel follows five");
            list_last(&request->attempts)->content = CONTENT_BAD_SHEBANG;
            return false;
        }
        if (!follow_script(process, request, line, &step))
            return false;
    }
}
