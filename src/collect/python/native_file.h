/* What the Python collectors ask of a compiled file, whether it is ELF or PE. */
#pragma once

#include "loader/image.h"

/* Null unless the path leads to a file of the host's kind, without damage. */
struct image *native_sound_image(struct catalog *catalog, struct host *host, const char *path);
bool native_is_cut_short(struct host *host, struct byte_source *source);

/* The libraries that it links. */
string_list native_needs(struct catalog *catalog, struct image *image);
/* The symbols that it cannot do without. */
string_list native_imports(struct catalog *catalog, struct image *image);
bool native_defines(struct catalog *catalog, struct image *image, const char *symbol);

/* The section with its C strings. No bytes if that is larger than `most`. */
struct bytes native_constants(struct catalog *catalog, struct image *image, uint64_t most);
bool native_holds_text(struct catalog *catalog, struct image *image, const char *text);

/* These read its data, by the addresses that its own pointers have. */
size_t native_word_size(struct catalog *catalog, struct image *image);
/* Zero if it does not export the symbol. */
uint64_t native_address_of(struct catalog *catalog, struct image *image, const char *symbol);
struct bytes native_bytes_at(struct catalog *catalog, struct image *image, uint64_t address, uint64_t size);
struct bytes native_pointers_at(struct catalog *catalog, struct image *image, uint64_t address, uint64_t size);
