/* Text files as people save them. */
#pragma once

#include "base/bytes.h"
#include "base/str.h"

#define TEXT_LACKS_MARK "is UTF-16 without a byte-order mark; save it as UTF-8, or convert it with `iconv`"

/* Whether it starts with UTF-16's byte-order mark. Nothing else is read as UTF-16. */
bool text_is_utf16(struct bytes start);
/* Whether every other one of its first eight bytes is a NUL. This only chooses the words of a refusal. */
bool text_lacks_utf16_mark(struct bytes start);
/* Writes UTF-8, and returns its length. `rest` keeps what did not fit, and a character that is cut short. */
size_t text_from_utf16(struct bytes *rest, bool is_big_endian, char *out, size_t room);

/* Copies it with "\n" for each line end, and then a NUL. `to` may be where it lies. */
void text_unify_line_ends(char *to, struct bytes from);
/* UTF-16 becomes UTF-8, a byte-order mark goes, and lines end in "\n". Null if the file is not text. */
const char *text_decode(struct arena *arena, struct bytes file);
/* False if these first bytes already show that text_decode would give null. */
bool text_may_follow(struct bytes start);
/* Why text_decode gave null, to follow the file's name. */
const char *text_refusal(struct bytes file);
/* What makes a Unix tool misread it, such as "byte-order mark"; or null. */
const char *text_windows_flaw(struct bytes file);

/* The start of the next line, or the end of the text. */
const char *text_next_line(const char *text);
/* The value of the first line that reads "key = value", without spaces and quotes; or null. */
const char *text_setting(struct arena *arena, const char *text, const char *key);
/* The word after a key, whatever quotes, commas and signs of C or Python lie between them. Null if it is empty. */
const char *text_word_after(struct arena *arena, const char *text, const char *key);
/* The strings in double or single quotes in the source from `start` up to `end`, comments aside. `end` may be null. */
string_list text_quoted_words(struct arena *arena, const char *start, const char *end);
