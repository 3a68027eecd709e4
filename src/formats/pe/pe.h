/* Windows programs and DLLs.
 *
 * A file has a DOS stub, a header and a table of sections. The header's data directories point to the imports, the
 * exports and the resources. Each pointer is an RVA: an address in the loaded image, which the sections turn into a
 * place in the file. pe_read reads only the headers. A section is mapped when something in it is first asked for. */
#pragma once

#include "base/bytes.h"
#include "base/str.h"

enum pe_machine {
    PE_OTHER_MACHINE,
    PE_X86,
    PE_X64,
    PE_ARM,
    PE_ARM64,
    PE_ARM64EC, /* Arm code for an x64 process */
    PE_ARM64X,  /* both ARM64 and ARM64EC */
    PE_ANY_CPU, /* .NET, with no machine code */
};

enum pe_damage { PE_SOUND, PE_TRUNCATED, PE_BAD_HEADERS };

enum pe_directory {
    PE_EXPORTS = 0,
    PE_IMPORTS = 1,
    PE_RESOURCES = 2,
    PE_LOAD_CONFIG = 10,
    PE_DELAY_IMPORTS = 13,
    PE_CLR_HEADER = 14,
    PE_DIRECTORIES = 16,
};

struct pe_range {
    uint32_t rva;
    uint32_t size;
};

struct pe_section {
    char name[9];
    uint32_t rva;
    uint32_t memory_size;
    uint32_t offset;
    uint32_t size;
    struct bytes bytes; /* once it is mapped */
    const char *tail;   /* a copy of its last bytes with a NUL after them, once a name has run to its end */
};

struct pe {
    struct arena *arena;
    struct byte_source *source;
    enum pe_damage damage;
    uint64_t full_size; /* the least that the headers call for */
    enum pe_machine machine;
    bool is_64_bit;
    bool is_dll;
    bool is_managed;    /* it has only .NET code */
    bool prefers_x86;   /* an AnyCPU program that starts as a 32-bit process */
    bool is_from_wine;  /* one of Wine's stand-ins for a file of Windows */
    const char *linker; /* "14.42" */
    uint64_t image_base;
    unsigned dependent_load_flags; /* they replace the search for its imports */
    struct pe_range directories[PE_DIRECTORIES];
    LIST(struct pe_section *) sections; /* the headers count as the last */
    struct pe_section *last_used;
    const struct pe_imports *imports; /* these two are read when first asked for */
    const struct pe_version *version;
};

/* Null if the file has no PE signature. A damaged file has no sections, so it seems to hold nothing. */
struct pe *pe_read(struct arena *arena, struct byte_source *source);
/* "32-bit x86", "64-bit x86-64" and so on. */
const char *pe_machine_words(enum pe_machine machine);
/* The process that it runs in, spelt as for ELF. */
const char *pe_machine_name(enum pe_machine machine);
/* The bytes from this RVA to the end of its section. */
struct bytes pe_at(struct pe *pe, uint64_t rva);
/* Null if there is none, or if it is longer than any linker's names. */
const char *pe_string(struct pe *pe, uint64_t rva);
/* For a name that may get into the facts. Those outlive the mapping, which keeps Windows from deleting the file. */
const char *pe_string_copy(struct pe *pe, uint64_t rva);
/* A name is cut to 8 characters, as linkers cut it. */
struct bytes pe_section(struct pe *pe, const char *name);

struct pe_symbol {
    const char *name; /* null for an ordinal */
    uint16_t number;  /* the ordinal, or a hint of the name's place among the exports */
};

struct pe_import {
    const char *dll;
    bool is_delayed; /* loaded at the first call */
    LIST(struct pe_symbol) symbols;
};

struct pe_imports {
    LIST(const struct pe_import *) dlls;
    bool is_damaged;
};

const struct pe_imports *pe_imports(struct pe *pe);
/* A name, or "#27" for an ordinal. */
struct pe_symbol pe_symbol_from(const char *text);
const char *pe_symbol_text(struct arena *arena, struct pe_symbol symbol);

struct pe_export {
    uint32_t rva;        /* zero if there is no such export */
    const char *forward; /* "DLL.name" or "DLL.#27", if another DLL supplies it */
};

struct pe_export pe_find_export(struct pe *pe, struct pe_symbol symbol);
struct pe_export pe_export(struct pe *pe, const char *name);
string_list pe_export_names(struct pe *pe);

/* Each is null if the file does not have it. */
struct pe_version {
    const char *file; /* "14.44.35211.0" */
    const char *product;
    const char *product_name;
    const char *description;
};

const struct pe_version *pe_version(struct pe *pe);
/* The XML that names its side-by-side assemblies. */
struct bytes pe_manifest(struct pe *pe);
string_list pe_manifest_assemblies(struct arena *arena, struct bytes manifest);

/* An API set is a name, such as api-ms-win-crt-heap-l1-1-0.dll, that stands for one of Windows's own DLLs. */
bool pe_is_api_set(const char *name);
/* Of apisetschema.dll. No bytes unless it has the format of Windows 10 and later. */
struct bytes pe_api_schema(struct pe *pe);
/* Null if the schema lacks the set, or if this edition of Windows has no DLL for it. */
const char *pe_api_set_host(struct arena *arena, struct bytes schema, const char *name);
/* UTF-16 text, up to a NUL or the end. */
const char *pe_wide_text(struct arena *arena, struct bytes bytes);
