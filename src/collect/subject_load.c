#include "base/path.h"
#include "collect/python.h"
#include "collect/runtime_needs.h"
#include "collect/subject.h"
#include "collect/xla.h"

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

static struct opener run_model(const struct collector *collector, const struct subject *subject)
{
    struct process *process = process_new(collector->catalog, collector->host, &collector->options);
    struct opener opener = {collector->arena, collector->catalog,    collector->host,
                            process,          subject->facts.python, collector->runtime_needs};
    bool running = subject->program ? process_exec(process, subject->program_name, subject->program)
                                    : process_load_alone(process, subject->library);
    if (process_facts(process)->is_static && (subject->library || subject->installation))
        note_static_host(collector->arena, subject, process_facts(process));
    if (!running)
        return opener;
    if (subject->program && subject->library)
        open_in_host(collector, subject, process);
    if (subject->installation)
        subject->installation->load(&opener, subject->installation);
    runtime_needs_open(&opener);
    return opener;
}

/* The package's own folder is best, since links there go when it is removed; then one that exists; then a new one. */
static void find_link_folders(struct host *host, struct subject *subject, const struct object *caller)
{
    struct framework *framework = &subject->installation->facts;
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
    struct opener opener = run_model(collector, subject);
    subject->facts.load = process_facts(opener.process);
    if (!opener.caller || !collector->runtime_needs)
        return;
    find_link_folders(collector->host, subject, opener.caller);
    subject->installation->facts.needs_call = opener.needs_call;
    subject->facts.xla = xla_collect(collector->catalog, collector->host, subject->facts.python, subject->installation);
}

const struct load *subject_reload(const struct collector *collector, const struct subject *subject)
{
    return process_facts(run_model(collector, subject).process);
}
