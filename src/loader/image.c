#include "loader/image.h"

#include <errno.h>

struct catalog *catalog_new(struct arena *arena)
{
    return NEW(arena, struct catalog, .arena = arena, .cpu = host_cpu(arena));
}

static const char *identity_of(struct arena *arena, const struct node *node)
{
    enum { BITS = 6, DIGITS = 11 };
    char *text = arena_alloc(arena, 2 * DIGITS + 2);
    size_t length = 0;
    for (uint64_t rest = node->inode; rest; rest >>= BITS)
        text[length++] = (char)('0' + rest % (1 << BITS));
    text[length++] = ' ';
    for (uint64_t rest = node->device; rest; rest >>= BITS)
        text[length++] = (char)('0' + rest % (1 << BITS));
    return text;
}

struct image *catalog_image(struct catalog *catalog, struct host *host, struct found found)
{
    if (!found.node)
        return NULL;
    struct image *image = map_get(&catalog->images, found.real_path);
    if (image)
        return image;
    image = NEW(catalog->arena, struct image, .real_path = found.real_path, .node = found.node);
    image->identity = identity_of(catalog->arena, found.node);
    image->file = host_open_found(host, found, &image->error);
    if (image->file)
        image->elf = elf_read(catalog->arena, &image->file->source);
    map_put(catalog->arena, &catalog->images, found.real_path, image);
    return image;
}

struct image *catalog_sound_image(struct catalog *catalog, struct host *host, const char *path)
{
    struct image *image = catalog_image(catalog, host, host_find(host, path));
    return image && image->elf && image->elf->has_magic && !image->elf->damage ? image : NULL;
}

struct elf_symbols *image_symbols(struct catalog *catalog, struct image *image)
{
    if (!image->symbols)
        image->symbols = elf_symbols_read(catalog->arena, image->elf);
    return image->symbols;
}

struct pe *image_pe(struct catalog *catalog, struct image *image)
{
    if (image && image->file && !image->pe)
        image->pe = pe_read(catalog->arena, &image->file->source);
    return image ? image->pe : NULL;
}

struct pe *catalog_sound_pe(struct catalog *catalog, struct host *host, const char *path)
{
    struct pe *pe = image_pe(catalog, catalog_image(catalog, host, host_find(host, path)));
    return pe && !pe->damage ? pe : NULL;
}

static bool is_text(struct bytes head)
{
    return !memchr(head.data, 0, head.size);
}

static bool is_linker_script(struct bytes head)
{
    return is_text(head) &&
           (bytes_find(head, "GNU ld script").size || bytes_find(head, "GROUP").size || bytes_find(head, "INPUT").size);
}

static const char *other_kind_of(struct bytes head)
{
    if (bytes_start_with(head, "MZ"))
        return "is a Windows program or DLL";
    if (bytes_start_with(head, "\xcf\xfa\xed\xfe"))
        return "is a macOS program or library";
    if (bytes_start_with(head, "!<arch>"))
        return "is a static archive";
    return head.size && is_linker_script(head) ? "is a linker script, which serves only for building" : NULL;
}

bool image_is_of_other_kind(const struct image *image)
{
    return other_kind_of(image->elf->head) != NULL;
}

static bool is_lfs_pointer(struct bytes head)
{
    return bytes_start_with(head, "version https://git-lfs");
}

enum content image_content(const struct image *image)
{
    if (!image->elf || image->elf->has_magic || !image->elf->head.size)
        return CONTENT_OTHER;
    if (is_lfs_pointer(image->elf->head))
        return CONTENT_LFS_POINTER;
    return is_linker_script(image->elf->head) ? CONTENT_LINKER_SCRIPT : CONTENT_OTHER;
}

static const char *describe_foreign(struct arena *arena, struct bytes head)
{
    if (!head.size)
        return "is empty";
    if (is_lfs_pointer(head))
        return "is a Git LFS pointer, not the file itself";
    if (other_kind_of(head))
        return other_kind_of(head);
    if (!is_text(head))
        return "is not an ELF file";
    if (head.size < 200 && bytes_find(head, ".so").size && !bytes_find(head, " ").size)
        return str_format(arena, "is a link that was copied as text (\"%s\")",
                          str_trim(arena, str_copy(arena, (const char *)head.data, head.size)));
    return "is a text file";
}

static const char *describe_cut(struct arena *arena, uint64_t size, uint64_t full_size)
{
    return str_format(arena, "is cut off: it has %llu of at least %llu bytes", (unsigned long long)size,
                      (unsigned long long)full_size);
}

const char *image_damage(struct arena *arena, const struct image *image)
{
    if (image->error == EISDIR || image->error == ENXIO)
        return image->error == EISDIR ? "is a folder" : "is a pipe, socket or device";
    if (!image->elf)
        return str_format(arena, "cannot be read: %s", strerror(image->error));
    const struct elf *elf = image->elf;
    if (!elf->has_magic)
        return describe_foreign(arena, elf->head);
    switch (elf->damage) {
    case ELF_SOUND:
        return NULL;
    case ELF_TOO_SHORT:
        return str_format(arena, "is cut off after %llu bytes", (unsigned long long)elf->source->size);
    case ELF_BIG_ENDIAN:
        return "has the wrong byte order";
    case ELF_WRONG_TYPE:
        return elf->type == ET_REL ? "is an object file that was never linked" : "is neither a library nor a program";
    case ELF_TRUNCATED:
        return describe_cut(arena, elf->source->size, elf->full_size);
    case ELF_BAD_HEADERS:
        return "has damaged or missing program headers";
    case ELF_BAD_DYNAMIC:
        break;
    }
    return "has a damaged dynamic section";
}

const char *image_pe_damage(struct catalog *catalog, struct image *image)
{
    struct pe *pe = image_pe(catalog, image);
    if (pe && pe->damage == PE_TRUNCATED)
        return describe_cut(catalog->arena, pe->source->size, pe->full_size);
    if (pe)
        return pe->damage ? "has damaged headers" : NULL;
    if (image->elf && image->elf->has_magic)
        return "is a Linux program or library";
    if (image->elf && bytes_start_with(image->elf->head, "MZ"))
        return "is cut off or damaged: it has no PE header";
    if (image->elf && image->elf->head.size && !is_text(image->elf->head) && !other_kind_of(image->elf->head))
        return "is not a Windows program or DLL";
    return image_damage(catalog->arena, image);
}

const char *image_libc(const struct image *image)
{
    EACH (dependency, &image->elf->dependencies) {
        if (str_eq(dependency->name, "libc.so.6"))
            return "glibc";
        if (str_eq(dependency->name, "libc.so") || str_starts(dependency->name, "libc.musl-"))
            return "musl";
    }
    return NULL;
}
