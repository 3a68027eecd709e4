#include "formats/offload_bundle.h"

#include "formats/unzstd.h"

enum {
    FIRST_READ = 2 << 10, /* enough for 30 targets */
    MOST_HEADER = 16 << 10,
    MOST_PADDING = 64 << 10,
    MOST_BUNDLES = 20000,
    MOST_TARGETS = 256,
    LONGEST_ID = 120,
    METHOD_ZSTD = 1,
};

static const char plain_magic[] = "__CLANG_OFFLOAD_BUNDLE__";

/* False if the ID is of AMD's code, but names no target. The host's entry, and other makers', are skipped. */
static bool add_target(struct arena *arena, const char *id, string_list *targets)
{
    const char *rest = strstr(id, "-amd-amdhsa-");
    if (!rest)
        return true;
    const char *target = str_ends(rest, "-amdgcnspirv") ? strrchr(rest, '-') : strstr(rest, "-gfx");
    if (!target || target[strspn(target, "abcdefghijklmnopqrstuvwxyz0123456789:+-")])
        return false;
    if (!strings_have(targets, target + 1))
        list_add(arena, targets, str_copy(arena, target + 1, strlen(target + 1)));
    return targets->count <= MOST_TARGETS;
}

/* Returns the size of the bundle, which may be at most `room`; or zero if the header is malformed or cut short. */
static uint64_t read_header(struct arena *arena, struct bytes header, uint64_t room, string_list *targets)
{
    uint64_t at = strlen(plain_magic) + 8;
    if (!bytes_start_with(header, plain_magic) || !bytes_hold(header, 0, at))
        return 0;
    uint64_t end = 0;
    string_list found = *targets;
    for (uint64_t left = bytes_number(header, at - 8, 8); left; left--) {
        uint64_t offset = bytes_number(header, at, 8);
        uint64_t size = bytes_number(header, at + 8, 8);
        uint64_t length = bytes_number(header, at + 16, 8);
        char id[LONGEST_ID + 1] = "";
        at += 24;
        if (length > LONGEST_ID || !bytes_hold(header, at, length) || offset > room || size > room - offset)
            return 0;
        memcpy(id, header.data + at, (size_t)length);
        if (!add_target(arena, id, &found))
            return 0;
        at += length;
        end = offset + size > end ? offset + size : end;
    }
    if (at > room)
        return 0;
    *targets = found;
    return end > at ? end : at;
}

static uint64_t read_compressed(struct arena *arena, struct bundle_walk *walk, struct bytes head, string_list *targets)
{
    uint16_t version = bytes_u16(head, 4);
    size_t width = version == 2 ? 4 : 8;
    uint64_t total = bytes_number(head, 8, width);
    uint64_t unpacked = bytes_number(head, 8 + width, width);
    uint64_t frame_at = 16 + 2 * width;
    if (version < 2 || version > 3 || bytes_u16(head, 6) != METHOD_ZSTD || total <= frame_at ||
        total > walk->end - walk->at)
        return 0;
    if (!unzstd_is_available()) {
        walk->obstacle = BUNDLE_NEEDS_ZSTD;
        return 0;
    }
    uint8_t out[MOST_HEADER];
    struct bytes header = unzstd_start(walk->source, walk->at + frame_at, total - frame_at, out, sizeof out);
    return read_header(arena, header, unpacked, targets) ? total : 0;
}

/* The first bytes of the next bundle. None at the end of the section, or after too many zeros. */
static struct bytes skip_padding(struct bundle_walk *walk, uint8_t *block)
{
    for (uint64_t start = walk->at; walk->at < walk->end && walk->at - start < MOST_PADDING;) {
        struct bytes part =
            bytes_slice(walk->source->peek(walk->source, walk->at, block, FIRST_READ), 0, walk->end - walk->at);
        uint64_t zeros = 0;
        while (zeros < part.size && !part.data[zeros])
            zeros++;
        if (!zeros)
            return part;
        walk->at += zeros;
    }
    return (struct bytes){0};
}

struct bundle_walk bundle_start(const struct elf *elf)
{
    struct elf_section section = elf_section(elf, ".hip_fatbin");
    return (struct bundle_walk){.source = elf->source, .at = section.offset, .end = section.offset + section.size};
}

bool bundle_next(struct arena *arena, struct bundle_walk *walk, string_list *targets)
{
    uint8_t block[MOST_HEADER];
    struct bytes head = walk->obstacle ? (struct bytes){0} : skip_padding(walk, block);
    if (walk->obstacle || walk->at == walk->end)
        return false;
    uint64_t room = walk->end - walk->at;
    uint64_t size = bytes_start_with(head, "CCOB") ? read_compressed(arena, walk, head, targets)
                                                   : read_header(arena, head, room, targets);
    if (!size && bytes_start_with(head, plain_magic))
        size = read_header(arena, walk->source->peek(walk->source, walk->at, block, sizeof block), room, targets);
    if (!walk->obstacle && (!size || ++walk->count > MOST_BUNDLES))
        walk->obstacle = BUNDLE_MALFORMED;
    walk->at += size;
    return !walk->obstacle;
}

/* A MessagePack string, or null. */
static const char *take_string(struct arena *arena, struct bytes *rest)
{
    uint64_t tag = bytes_number(*rest, 0, 1);
    uint64_t at = tag == 0xd9 ? 2 : tag == 0xda ? 3 : 1;
    uint64_t length = at == 1 ? tag & 0x1f : 0;
    for (uint64_t i = 1; i < at; i++) /* big-endian */
        length = length << 8 | bytes_number(*rest, i, 1);
    if ((at == 1 && tag >> 5 != 5) || !length || !bytes_hold(*rest, at, length))
        return NULL;
    const char *text = str_copy(arena, (const char *)rest->data + at, (size_t)length);
    *rest = bytes_slice(*rest, at + length, UINT64_MAX);
    return text;
}

/* The section is a MessagePack map. The paths are a short array of strings after their key. */
bool kpack_paths_read(struct arena *arena, const struct elf *elf, string_list *paths)
{
    static const char key[] = "kpack_search_paths";
    struct elf_section section = elf_section(elf, ".rocm_kpack_ref");
    if (!section.size)
        return false;
    struct bytes rest =
        elf->source->read(elf->source, section.offset, section.size < MOST_HEADER ? section.size : MOST_HEADER);
    rest = bytes_slice(bytes_find(rest, key), strlen(key), UINT64_MAX);
    uint64_t tag = bytes_number(rest, 0, 1);
    rest = bytes_slice(rest, 1, UINT64_MAX);
    string_list found = {0};
    for (uint64_t left = tag >> 4 == 9 ? tag & 0xf : 0; left; left--) {
        list_add(arena, &found, take_string(arena, &rest));
        if (!list_last(&found))
            return true;
    }
    list_add_all(arena, paths, &found);
    return true;
}
