#include "base/path.h"
#include "collect/python.h"
#include "collect/runtime_needs.h"
#include "collect/subject.h"

static void open_in_host(const struct collector *collector, const struct subject *subject, struct process *process)
{
    const struct object *program = process_facts(process)->program;
    /* Python binds at once. Of another host we do not know, and take the kinder case. */
    struct dlopen_call call = {.need = NEED_START,
                               .is_target = true,
                               .binds_now = python_is_interpreter(collector->catalog, process_image(program))};
    list_add(collector->arena, &call.names, subject->library);
    process_dlopen(process, program, &call);
}

static void note_static_host(struct arena *arena, const struct subject *subject, struct load *load)
{
    const char *what = str_format(arena, "what %s can load: it is linked statically", subject->program);
    list_add(arena, &load->unknowns,
             NEW(arena, struct unknown, what, command_of(arena, "ldd", subject->program), true));
}

/* Sets *caller to the object from which a framework opens CUDA. */
static const struct load *run_model(const struct collector *collector, const struct subject *subject,
                                    const struct object **caller)
{
    struct arena *arena = collector->arena;
    struct process *process = process_new(collector->catalog, collector->host, &collector->options);
    struct load *load = process_facts(process);
    bool running = subject->program ? process_exec(process, subject->program_name, subject->program)
                                    : process_load_alone(process, subject->library);
    if (load->is_static && (subject->library || subject->tensorflow))
        note_static_host(arena, subject, load);
    if (!running)
        return load;
    if (subject->program && subject->library)
        open_in_host(collector, subject, process);
    const struct object *extension =
        subject->tensorflow ? tensorflow_import(arena, subject->tensorflow, process) : NULL;
    if (extension && collector->runtime_needs)
        *caller = tensorflow_open_cuda(collector->catalog, subject->tensorflow, process, extension);
    runtime_needs_open(arena, process, collector->runtime_needs);
    return load;
}

static void add_link_folder(struct host *host, struct framework *framework, const struct object *caller,
                            const char *wanted)
{
    const char *real = host_real_path(host, wanted);
    EACH (folder, &caller->named_folders)
        if (str_eq(host_real_path(host, folder), real))
            strings_add_once(host->arena, &framework->link_folders, real);
}

static void find_link_folders(struct host *host, struct subject *subject, const struct object *caller)
{
    struct framework *framework = &subject->tensorflow->facts;
    add_link_folder(host, framework, caller, framework->folder);
    add_link_folder(host, framework, caller, path_folder(host->arena, caller->path));
    if (subject->facts.python->conda)
        strings_add_once(host->arena, &framework->link_folders,
                         path_join(host->arena, subject->facts.python->prefix, "lib"));
}

void subject_collect(const struct collector *collector, struct subject *subject)
{
    const struct object *caller = NULL;
    subject->facts.load = run_model(collector, subject, &caller);
    if (caller)
        find_link_folders(collector->host, subject, caller);
}

const struct load *subject_reload(const struct collector *collector, const struct subject *subject)
{
    const struct object *caller = NULL;
    return run_model(collector, subject, &caller);
}
