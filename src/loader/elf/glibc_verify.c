#include "loader/elf/glibc.h"

enum { SMALLEST_PAGE = 4096, NEWEST_GNU_ABI_VERSION = 3 };

static unsigned ident(const struct elf *elf, size_t index)
{
    return (unsigned)bytes_number(elf->head, index, 1);
}

static const char *identity_problem(const struct elf *elf)
{
    if (ident(elf, EI_DATA) != ELFDATA2LSB)
        return "has the wrong byte order";
    if (ident(elf, EI_VERSION) != EV_CURRENT)
        return "has a damaged ELF header";
    if (ident(elf, EI_OSABI) != ELFOSABI_SYSV && ident(elf, EI_OSABI) != ELFOSABI_LINUX)
        return "is built for another operating system";
    if (ident(elf, EI_ABIVERSION) > (ident(elf, EI_OSABI) == ELFOSABI_LINUX ? NEWEST_GNU_ABI_VERSION : 0))
        return "has an ABI version that this loader does not know";
    return bytes_number(elf->head, EI_PAD, EI_NIDENT - EI_PAD) ? "has a damaged ELF header" : NULL;
}

static const char *content_problem(const struct process *process, const struct request *request, const struct elf *elf)
{
    if (elf->version != EV_CURRENT)
        return "has a damaged ELF header";
    EACH (segment, &elf->segments)
        if (segment->type == PT_LOAD && (segment->address - segment->offset) % SMALLEST_PAGE)
            return "has a misaligned segment, as strip leaves it after patchelf";
    if (elf->type == ET_EXEC || (elf_is_pie(elf) && process->elf->glibc->refuses_pie))
        return "is a program, not a library";
    if (!elf->dynamic.size)
        return "has no dynamic section";
    if (process->elf->started && request->asked != ASKED_TARGET && (elf_tag(elf, DT_FLAGS_1) & DF_1_NOOPEN))
        return "is marked as not to be opened with dlopen";
    return NULL;
}

static bool refuses_stack(const struct process *process, const struct elf *elf)
{
    if (process->elf->executable_stack || !elf_wants_executable_stack(elf) || !glibc_since(process, "2.41"))
        return false;
    return process->elf->started || str_eq(glibc_tunable(process, "glibc.rtld.execstack"), "0");
}

/* A file for another machine is skipped; anything else that is wrong ends the whole search. */
static bool verify_header(struct process *process, const struct image *image, struct attempt *attempt)
{
    const struct elf *elf = image->elf;
    const struct elf *own = process->elf->interpreter->image->elf;
    if (!elf || !elf->has_magic || elf->head.size < (own->is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr))) {
        const char *damage = image_damage(process->arena, image);
        probe_refuse_damaged(attempt, image, damage ? damage : "is too short");
        return false;
    }
    const char *problem = identity_problem(elf);
    bool other_class = ident(elf, EI_CLASS) != ident(own, EI_CLASS);
    if (other_class || elf->machine != own->machine) {
        probe_refuse(attempt, OUTCOME_OTHER_MACHINE, probe_other_machine(process, image));
        attempt->fatal = !other_class && (problem ? !process->elf->glibc->from_debian : elf->version != EV_CURRENT);
        return false;
    }
    if (problem)
        probe_refuse(attempt, OUTCOME_CORRUPT, problem);
    return !problem;
}

bool glibc_verify(struct process *process, const struct request *request, const struct image *image,
                  struct attempt *attempt)
{
    if (!verify_header(process, image, attempt))
        return false;
    const char *problem = image_damage(process->arena, image);
    if (!problem && !map_get(&process->elf->by_identity, image->identity))
        problem = content_problem(process, request, image->elf);
    if (problem)
        probe_refuse(attempt, OUTCOME_CORRUPT, problem);
    else if (image->file->on_noexec_mount)
        probe_refuse(attempt, OUTCOME_NOEXEC_MOUNT, "is on a file system mounted noexec");
    else if (refuses_stack(process, image->elf))
        probe_refuse(attempt, OUTCOME_EXEC_STACK, "asks for an executable stack");
    return !attempt->fatal;
}
