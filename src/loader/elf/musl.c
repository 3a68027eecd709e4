#include "base/buffer.h"
#include "base/path.h"
#include "loader/elf/model.h"

#include <errno.h>

static search_list path_list(struct process *process, const char *text, enum outcome exclusion, const char *reason)
{
    search_list list = {0};
    string_list entries = str_words(process->arena, text, ":\n");
    EACH (entry, &entries)
        search_list_add(process, &list, entry, exclusion, reason);
    return list;
}

static const char *path_file(const struct process *process)
{
    struct arena *arena = process->arena;
    const char *loader = process->elf->interpreter->object.path;
    const char *prefix = loader[0] == '/' ? path_folder(arena, path_folder(arena, loader)) : "/";
    uint16_t machine = process->elf->interpreter->image->elf->machine;
    const char *arch = machine == EM_AARCH64 ? "aarch64" : "x86_64";
    return path_join(arena, prefix, str_format(arena, "etc/ld-musl-%s.path", machine == EM_386 ? "i386" : arch));
}

static void prepare(struct process *process)
{
    const char *file = path_file(process);
    bool absent = host_find(process->host, file).error == ENOENT;
    const char *folders = absent ? "/lib:/usr/local/lib:/usr/lib" : host_read_text(process->host, file);
    process->elf->default_folders = path_list(process, folders, NOT_EXCLUDED, NULL);
    EACH (folder, &process->elf->default_folders)
        list_add(process->arena, &process->load.default_folders, folder->path);
    process->elf->library_path =
        path_list(process, process->load.library_path, process->load.secure ? OUTCOME_SECURE_MODE : NOT_EXCLUDED,
                  "a privileged program ignores LD_LIBRARY_PATH");
}

static search_list expand_rpath(struct process *process, const struct module *module, const char *text)
{
    bool is_program = module == process->elf->program;
    const char *origin = path_folder(process->arena, is_program ? module->object.real_path : module->object.path);
    struct buffer out = buffer_new(process->arena);
    bool stray_dollar = false;
    for (const char *at = text; *at;) {
        const char *rest = str_starts(at, "${") ? str_after(at, "${ORIGIN}") : str_after(at, "$ORIGIN");
        stray_dollar |= *at == '$' && !rest;
        buffer_add_bytes(&out, rest ? origin : at, rest ? strlen(origin) : 1);
        at = rest ? rest : at + 1;
    }
    if (stray_dollar)
        return path_list(process, out.text, OUTCOME_PASSED_OVER, "musl drops a list with any $ other than $ORIGIN");
    if (strchr(text, '$') && process->load.secure && (is_program || origin[0] != '/'))
        return path_list(process, out.text, OUTCOME_SECURE_MODE, "a privileged program drops a list with $ORIGIN");
    if (strchr(text, '$') && !process_origin(process, module))
        return path_list(process, out.text, OUTCOME_PASSED_OVER, "without /proc musl drops a list with $ORIGIN");
    return path_list(process, out.text, NOT_EXCLUDED, NULL);
}

static void adopt(struct process *process, struct module *module)
{
    const struct elf *elf = module->image->elf;
    const struct request *request = module->object.request;
    if (elf->runpath || elf->rpath)
        module->folders = expand_rpath(process, module, elf->runpath ? elf->runpath : elf->rpath);
    if (request->asked == ASKED_NEEDED)
        module->parent = module_of(request->requester);
    else if (request->asked == ASKED_DLOPEN)
        module->parent = process->elf->program;
}

static void preload(struct process *process)
{
    string_list names = str_words(process->arena, host_getenv(process->host, "LD_PRELOAD"), " \t\n:");
    EACH (name, &names)
        if (!process->load.secure)
            closure_preload(process, name, "LD_PRELOAD");
}

/* musl looks at neither the magic number nor the machine; a foreign file fails later, on its relocations. */
static bool verify(struct process *process, const struct image *image, struct attempt *attempt)
{
    const struct elf *elf = image->elf;
    const struct elf *own = process->elf->interpreter->image->elf;
    bool is_foreign = elf && elf->has_magic && elf->damage != ELF_TOO_SHORT && !elf_same_machine(elf, own);
    if (is_foreign && (elf->damage || elf->is_64_bit != own->is_64_bit || !elf_relocations_suit(elf, own->machine)))
        probe_refuse(attempt, OUTCOME_OTHER_MACHINE, probe_other_machine(process, image));
    else if (!elf || elf->damage)
        probe_refuse_damaged(attempt, image, image_damage(process->arena, image));
    else if (!elf->dynamic.size)
        probe_refuse(attempt, OUTCOME_CORRUPT, "has no dynamic section");
    else if (image->file->on_noexec_mount)
        probe_refuse(attempt, OUTCOME_NOEXEC_MOUNT, "is on a file system mounted noexec");
    return !attempt->fatal;
}

static bool is_another_libc(struct process *process, struct image *image)
{
    const struct elf_symbols *symbols = image_symbols(process->catalog, image);
    return elf_defines(symbols, "__libc_start_main") && elf_defines(symbols, "stdin");
}

/* Returns whether the search is over: the first file that opens is final. */
static bool try_path(struct process *process, struct request *request, struct attempt place)
{
    struct attempt *attempt = probe_record(process, request, place);
    int error = 0;
    struct image *image = probe_open(process, attempt, &error);
    if (!image)
        return attempt->fatal = error != ENOENT && error != ENOTDIR && error != EACCES && error != ENAMETOOLONG;
    if (!verify(process, image, attempt))
        return true;
    if (is_another_libc(process, image)) {
        process_reuse(request, process->elf->interpreter);
        return true;
    }
    struct module *module = process_accept(process, request, attempt, image);
    if (place.via != VIA_DIRECT && !module->has_searched_name) {
        module->has_searched_name = true;
        process_name(process, module, request->name);
    }
    return true;
}

static bool try_list(struct process *process, struct request *request, const search_list *list, enum via via,
                     const struct module *owner)
{
    EACH (folder, list) {
        struct attempt place = {.via = via,
                                .owner = owner ? &owner->object : NULL,
                                .folder = folder->path,
                                .path = str_format(process->arena, "%s/%s", folder->as_written, request->name)};
        if (folder->exclusion)
            probe_excluded(process, request, place, folder->exclusion, folder->reason);
        else if (try_path(process, request, place))
            return true;
    }
    return false;
}

static void search_by_name(struct process *process, struct request *request, const struct module *requester)
{
    if (request->asked != ASKED_NEEDED) /* dlopen always searches as the program; a preload has no requester */
        requester = request->asked == ASKED_DLOPEN ? process->elf->program : NULL;
    if (try_list(process, request, &process->elf->library_path, VIA_ENV, NULL))
        return;
    for (const struct module *owner = requester; owner; owner = owner->parent)
        if (try_list(process, request, &owner->folders, owner->object.has_runpath ? VIA_RUNPATH : VIA_RPATH, owner))
            return;
    try_list(process, request, &process->elf->default_folders, VIA_DEFAULT, NULL);
}

static bool means_musl(const struct process *process, const char *name)
{
    static const char *const built_in[] = {"libc.", "libm.", "libpthread.", "librt.", "libdl.", "libutil.", "libxnet."};
    for (size_t i = 0; i < COUNT(built_in); i++)
        if (str_starts(name, built_in[i]))
            return true;
    return str_eq(name, process->elf->interpreter->object.path);
}

static void resolve(struct process *process, struct request *request, struct module *requester)
{
    const struct module *loaded =
        means_musl(process, request->name) ? process->elf->interpreter : process_named(process, request->name);
    if (loaded)
        process_reuse(request, loaded);
    else if (strchr(request->name, '/'))
        try_path(process, request, (struct attempt){.via = VIA_DIRECT, .path = request->name});
    else
        search_by_name(process, request, requester);
}

const struct libc_model musl_model = {
    .name = "musl", .prepare = prepare, .adopt = adopt, .preload = preload, .resolve = resolve};
