/* From an ELF file to a working loader: the machine, privileges, and which C library it is. */
#include "base/path.h"
#include "loader/elf/glibc.h"

static const struct machine {
    uint16_t number;
    bool is_64_bit;
    const char *glibc_loader;
    const char *musl_loader;
    const char *emulator; /* its binfmt_misc entry */
} machines[] = {
    {.number = EM_X86_64,
     .is_64_bit = true,
     .glibc_loader = "/lib64/ld-linux-x86-64.so.2",
     .musl_loader = "/lib/ld-musl-x86_64.so.1",
     .emulator = "qemu-x86_64"},
    {.number = EM_AARCH64,
     .is_64_bit = true,
     .glibc_loader = "/lib/ld-linux-aarch64.so.1",
     .musl_loader = "/lib/ld-musl-aarch64.so.1",
     .emulator = "qemu-aarch64"},
    {.number = EM_386,
     .is_64_bit = false,
     .glibc_loader = "/lib/ld-linux.so.2",
     .musl_loader = "/lib/ld-musl-i386.so.1",
     .emulator = "qemu-i386"},
};

/* Null, with the reason recorded, if the machine type is not modelled. */
static const struct machine *identify_machine(struct process *process, const struct image *image)
{
    const struct elf *elf = image->elf;
    process->load.machine = elf_machine_name(process->arena, elf);
    for (size_t i = 0; i < COUNT(machines); i++)
        if (machines[i].number == elf->machine && machines[i].is_64_bit == elf->is_64_bit &&
            elf->damage != ELF_BIG_ENDIAN)
            return &machines[i];
    process_cannot_tell(
        process,
        str_format(process->arena,
                   "whether %s loads: it is built for %s, and only x86-64, i386 and aarch64 are modelled",
                   image->real_path, process->load.machine),
        "ldd", image->real_path);
    return NULL;
}

/* Under a root, the program is taken to run on a machine of its own kind. */
static bool runs_here(struct process *process, const struct machine *machine)
{
    uint16_t own = process->catalog->cpu.machine;
    return process->host->root || machine->number == own || (machine->number == EM_386 && own == EM_X86_64) ||
           host_exists(process->host, path_join(process->arena, "/proc/sys/fs/binfmt_misc", machine->emulator));
}

static void refuse_foreign(struct process *process, struct attempt *attempt, const struct image *image)
{
    probe_refuse(attempt, OUTCOME_OTHER_MACHINE, probe_other_machine(process, image));
    struct elf own = {.machine = process->catalog->cpu.machine, .is_64_bit = sizeof(void *) == 8};
    process->load.machine = elf_machine_name(process->arena, &own);
}

static const char *system_loader(struct process *process, const struct machine *machine, const char *libc)
{
    bool has_glibc = host_exists(process->host, machine->glibc_loader);
    if (host_exists(process->host, machine->musl_loader) && (!has_glibc || str_eq(libc, "musl")))
        return machine->musl_loader;
    return has_glibc ? machine->glibc_loader : NULL;
}

static void take_privileges(struct process *process, const struct image *program)
{
    const struct node *node = program->node;
    if (program->file->on_nosuid_mount || process->options->loader)
        return;
    user_id uid = node->mode & MODE_SETUID ? node->uid : process->elf->uid;
    group_id gid = (node->mode & MODE_SETGID) && (node->mode & MODE_GROUP_EXECUTE) ? node->gid : process->elf->gid;
    if (process->elf->uid != 0 && host_has_capabilities(process->host, program->real_path))
        process->load.secure = "has file capabilities";
    if ((uid == process->elf->uid && gid == process->elf->gid) || host_forbids_new_privileges(process->host))
        return;
    process->load.secure = uid != process->elf->uid ? "is setuid" : "is setgid";
    process->elf->uid = uid;
    process->elf->gid = gid;
}

static bool choose_libc(struct process *process, struct image *loader)
{
    process->elf->glibc = glibc_identify(process->catalog, process->host, loader);
    if (process->elf->glibc && process->elf->glibc->version)
        process->elf->libc = &glibc_model;
    else if (is_musl_loader(bytes_of_whole(&loader->file->source)))
        process->elf->libc = &musl_model;
    else
        process_cannot_tell(process,
                            str_format(process->arena,
                                       "what the loader %s does: it is not a known version of glibc or musl",
                                       loader->real_path),
                            "file -L", loader->real_path);
    return process->elf->libc != NULL;
}

static bool start_loader(struct process *process, const char *path, const struct elf *for_file)
{
    struct request *request = process_request(process, object_of(process->elf->program), path, ASKED_INTERPRETER);
    struct image *image = exec_open(process, request, path, VIA_INTERPRETER);
    if (!image)
        return false;
    struct attempt *attempt = list_last(&request->attempts);
    if (image_damage(process->arena, image))
        probe_refuse_damaged(attempt, image, image_damage(process->arena, image));
    else if (for_file && !elf_same_machine(image->elf, for_file))
        probe_refuse(attempt, OUTCOME_OTHER_MACHINE, probe_other_machine(process, image));
    if (attempt->fatal)
        return false;
    process->elf->interpreter = process_add_module(process, request, attempt, image);
    if (!choose_libc(process, image))
        return false;
    map_put(process->arena, &process->elf->by_identity, image->identity, process->elf->interpreter);
    process->load.libc = process->elf->libc->name;
    process->load.library_path = host_getenv(process->host, "LD_LIBRARY_PATH");
    process->elf->libc->prepare(process);
    process_adopt(process, process->elf->interpreter);
    return true;
}

/* The machine, if the file is whole and can run here. */
static const struct machine *vet(struct process *process, const struct image *image, struct attempt *attempt)
{
    const char *damage = image_damage(process->arena, image);
    if (damage && !(image->elf && image->elf->has_magic && image->elf->damage == ELF_BIG_ENDIAN)) {
        probe_refuse_damaged(attempt, image, damage);
        return NULL;
    }
    const struct machine *machine = identify_machine(process, image);
    if (machine && !runs_here(process, machine))
        refuse_foreign(process, attempt, image);
    return attempt->fatal ? NULL : machine;
}

bool start_program(struct process *process, struct request *request, struct image *image)
{
    struct attempt *attempt = list_last(&request->attempts);
    const struct machine *machine = vet(process, image, attempt);
    if (machine && elf_find_segment(image->elf, PT_INTERP) && !image->elf->interpreter)
        probe_refuse(attempt, OUTCOME_CORRUPT, "names no loader: it may hold debug information only");
    if (attempt->fatal)
        return false;
    struct module *program = process_add_module(process, request, attempt, machine ? image : NULL);
    program->object.is_program = true;
    process->elf->program = program;
    process->load.program = &program->object;
    process->load.is_static = machine && !image->elf->interpreter;
    if (!machine || process->load.is_static)
        return false;
    take_privileges(process, image);
    const char *loader = process->options->loader ? process->options->loader : image->elf->interpreter;
    if (!start_loader(process, loader, image->elf)) {
        process->load.own_loader = system_loader(process, machine, program->object.built_for_libc);
        return false;
    }
    process_adopt(process, program);
    closure_start(process, program);
    return true;
}

/* For a bare soname: the machine of this system, or of the root's shell. */
static const struct machine *usual_machine(struct process *process)
{
    const struct image *shell =
        process->host->root ? catalog_sound_image(process->catalog, process->host, "/bin/sh") : NULL;
    uint16_t wanted = shell ? shell->elf->machine : process->catalog->cpu.machine;
    const struct machine *choice = NULL;
    for (size_t i = 0; i < COUNT(machines); i++)
        if (system_loader(process, &machines[i], NULL) && (!choice || machines[i].number == wanted))
            choice = &machines[i];
    return choice ? choice : &machines[0];
}

/* Looks at a library's file before any loader does, to learn which loader that should be. */
static const struct machine *verify_library(struct process *process, struct request *request,
                                            const struct image **image)
{
    struct attempt *attempt =
        probe_record(process, request, (struct attempt){.via = VIA_TARGET, .path = request->name});
    int error = 0;
    *image = probe_open(process, attempt, &error);
    const struct machine *machine = *image ? vet(process, *image, attempt) : NULL;
    if (machine)
        request->attempts.count = 0;
    else if (attempt->outcome == OUTCOME_LOADED)
        process_add_module(process, request, attempt, NULL);
    return machine;
}

bool start_alone(struct process *process, const char *name)
{
    struct request *request = process_request(process, NULL, name, ASKED_TARGET);
    const struct image *image = NULL;
    const struct machine *machine =
        strchr(name, '/') ? verify_library(process, request, &image) : usual_machine(process);
    if (!machine)
        return false;
    const char *loader = system_loader(process, machine, image ? image_libc(image) : NULL);
    if (!start_loader(process, loader ? loader : machine->glibc_loader, image ? image->elf : NULL)) {
        request->need = NEED_NONE; /* the loader's absence is the fault */
        return false;
    }
    process->load.machine = elf_machine_name(process->arena, process->elf->interpreter->image->elf);
    closure_start_alone(process, request);
    return request->object != NULL;
}
