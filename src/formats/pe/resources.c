/* Resources are a tree of three levels: type, name and language. The version resource is a tree of its own, whose nodes
 * have a length, a key in UTF-16, a value and children. */
#include "base/unicode.h"
#include "formats/pe/pe.h"

enum { TYPE_VERSION = 16, TYPE_MANIFEST = 24, ANY_ID = 0, FOLDER_HEADER = 16, NODE_HEADER = 6, MOST_ASSEMBLIES = 64 };

#define IS_FOLDER 0x80000000U
#define FIXED_INFO_SIGNATURE 0xfeef04bdU

const char *pe_wide_text(struct arena *arena, struct bytes bytes)
{
    struct buffer out = buffer_new(arena);
    for (uint64_t at = 0; bytes_u16(bytes, at); at += 2) {
        uint32_t unit = bytes_u16(bytes, at);
        uint32_t joined = utf16_join(unit, bytes_u16(bytes, at + 2));
        utf8_encode(&out, joined ? joined : (unit & 0xf800) == 0xd800 ? 0xfffd : unit);
        at += joined ? 2 : 0;
    }
    return out.text;
}

/* Where a folder's entry with this number leads, or zero. */
static uint32_t entry_of(struct bytes tree, uint32_t folder, uint32_t id)
{
    uint64_t at = folder & ~IS_FOLDER;
    uint64_t named = bytes_u16(tree, at + 12);
    uint64_t count = folder & IS_FOLDER ? named + bytes_u16(tree, at + 14) : 0;
    for (uint64_t i = named; i < count; i++)
        if (id == ANY_ID || bytes_u32(tree, at + FOLDER_HEADER + 8 * i) == id)
            return bytes_u32(tree, at + FOLDER_HEADER + 8 * i + 4);
    return 0;
}

static struct bytes resource(struct pe *pe, uint32_t type, uint32_t id)
{
    struct bytes tree = pe_at(pe, pe->directories[PE_RESOURCES].rva);
    uint32_t leaf = entry_of(tree, entry_of(tree, entry_of(tree, IS_FOLDER, type), id), ANY_ID);
    return leaf ? bytes_slice(pe_at(pe, bytes_u32(tree, leaf)), 0, bytes_u32(tree, (uint64_t)leaf + 4))
                : (struct bytes){0};
}

static uint64_t aligned(uint64_t offset)
{
    return (offset + 3) / 4 * 4;
}

/* What follows a node's key. */
static struct bytes body_of(struct bytes node)
{
    uint64_t at = NODE_HEADER;
    while (bytes_u16(node, at))
        at += 2;
    return bytes_slice(node, aligned(at + 2), UINT64_MAX);
}

/* The body of the first of these nodes that has the key. A null key matches any. */
static struct bytes child(struct arena *arena, struct bytes nodes, const char *key)
{
    for (uint64_t at = 0; bytes_u16(nodes, at) >= NODE_HEADER; at += aligned(bytes_u16(nodes, at))) {
        struct bytes node = bytes_slice(nodes, at, bytes_u16(nodes, at));
        if (!key || str_eq(key, pe_wide_text(arena, bytes_slice(node, NODE_HEADER, UINT64_MAX))))
            return body_of(node);
    }
    return (struct bytes){0};
}

static const char *text_of(struct arena *arena, struct bytes strings, const char *key)
{
    struct bytes value = child(arena, strings, key);
    return value.size ? pe_wide_text(arena, value) : NULL;
}

static const char *number_at(struct arena *arena, struct bytes fixed, uint64_t at)
{
    return str_format(arena, "%u.%u.%u.%u", bytes_u16(fixed, at + 2), bytes_u16(fixed, at), bytes_u16(fixed, at + 6),
                      bytes_u16(fixed, at + 4));
}

const struct pe_version *pe_version(struct pe *pe)
{
    if (pe->version)
        return pe->version;
    struct arena *arena = pe->arena;
    struct bytes whole = resource(pe, TYPE_VERSION, ANY_ID);
    struct bytes body = child(arena, whole, NULL);
    struct bytes children = bytes_slice(body, aligned(bytes_u16(whole, 2)), UINT64_MAX);
    struct bytes strings = child(arena, child(arena, children, "StringFileInfo"), NULL);
    bool has_numbers = bytes_u32(body, 0) == FIXED_INFO_SIGNATURE;
    return pe->version = NEW(arena, struct pe_version, .file = has_numbers ? number_at(arena, body, 8) : NULL,
                             .product = has_numbers ? number_at(arena, body, 16) : NULL,
                             .product_name = text_of(arena, strings, "ProductName"),
                             .description = text_of(arena, strings, "FileDescription"));
}

/* A program's manifest has the number 1. The one that serves a DLL's imports has 2. */
struct bytes pe_manifest(struct pe *pe)
{
    return resource(pe, TYPE_MANIFEST, pe->is_dll ? 2 : 1);
}

static const char *name_attribute(struct arena *arena, const char *tag)
{
    string_list parts = str_split(arena, tag, "\"'");
    for (size_t i = 0; i + 1 < parts.count; i += 2) {
        string_list words = str_words(arena, parts.items[i], " \t\r\n=");
        if (words.count && str_eq(list_last(&words), "name"))
            return parts.items[i + 1];
    }
    return NULL;
}

string_list pe_manifest_assemblies(struct arena *arena, struct bytes manifest)
{
    string_list names = {0};
    if (!manifest.size)
        return names;
    const char *text = bytes_start_with(manifest, "\xff\xfe")
                           ? pe_wide_text(arena, manifest)
                           : str_copy(arena, (const char *)manifest.data, manifest.size);
    bool is_dependency = false;
    for (const char *at = strchr(text, '<'); at && names.count < MOST_ASSEMBLIES; at = strchr(at + 1, '<')) {
        if (str_starts(at, "<!--")) {
            at = strstr(at, "-->");
            if (!at)
                break;
        }
        const char *tag = str_until(arena, at + 1, "<>");
        const char *element = str_until(arena, tag, " \t\r\n");
        const char *name = is_dependency && str_ends(element, "assemblyIdentity") ? name_attribute(arena, tag) : NULL;
        if (name)
            list_add(arena, &names, name);
        if (str_ends(element, "dependentAssembly"))
            is_dependency = *element != '/';
    }
    return names;
}
