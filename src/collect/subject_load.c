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

/* The package's own folder is best, since links there go when it is removed; then one that exists; then a new one. */
static void find_link_folders(struct host *host, struct subject *subject, const struct object *caller)
{
    struct framework *framework = &subject->tensorflow->facts;
    const char *package = host_real_path(host, framework->folder);
    const char *site = path_folder(host->arena, package);
    const char *choices[3] = {0};
    EACH (folder, &caller->named_folders) {
        const char *real = host_real_path(host, folder);
        const char *path = real ? real : path_fold(host->arena, folder);
        size_t rank = !real ? 2 : !path_within(real, package);
        if (!choices[rank] && path_within(path, site) && !str_eq(path, site) && !str_has(path, "/_solib_"))
            choices[rank] = path;
    }
    for (size_t rank = 0; rank < COUNT(choices); rank++)
        if (choices[rank])
            list_add(host->arena, &framework->link_folders,
                     NEW(host->arena, struct link_folder, choices[rank], rank < 2));
    const struct python *python = subject->facts.python;
    if (python->conda)
        list_add(host->arena, &framework->link_folders,
                 NEW(host->arena, struct link_folder, path_join(host->arena, python->prefix, "lib"), true));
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
