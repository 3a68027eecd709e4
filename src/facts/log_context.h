/* What a log or a post says, beyond the facts that a machine would give too. None of it is verified. */
#pragma once

#include "base/map.h"
#include "base/str.h"
#include "facts/platform.h"

/* One match of a pattern of data/messages.txt. What the pattern does not capture is null. */
struct log_match {
    const char *kind;
    const char *tag;     /* what the pattern's heading adds to the kind */
    const char *subject; /* the library, file, folders or name that it is about */
    const char *other;   /* a second file */
    const char *word;
    const char *version;
    const char *wanted;  /* a second version */
    const char *package; /* the folder of site-packages that a failed load belongs to */
    const char *file;    /* the input; null for a stream */
    size_t line;
    size_t order; /* roughly its place in all the input, in bytes */
    const char *quote;
    bool repeats;                  /* on a later line */
    bool is_weak;                  /* it is running text, and no program's message */
    const struct log_match *again; /* the same words further on, in running text; or null */
    string_list frames;            /* the Python files of the traceback that leads to a message, innermost first */
};

typedef LIST(const struct log_match *) log_match_list;

struct log_context {
    struct map matches; /* kind -> list of matches, in the order of the text */
    struct map derived; /* the same, for kinds and conditions that several matches imply */
    struct platform platform;
    struct stated_os stated_os;
    struct map sources;               /* a library's name, or a topic such as "driver" -> the match behind its facts */
    const struct log_match *launcher; /* what started the program, if that gives it an environment of its own */
    const struct log_match *replaced_path; /* an assignment that throws the old LD_LIBRARY_PATH away */
    string_list exported;                  /* the folders that some line puts on LD_LIBRARY_PATH */
    string_list inherited;                 /* those that the failing process says it had */
    bool shows_its_path;                   /* its messages would name the variable if it were set */
    bool names_program;
    bool hides_installer; /* the text shows no system, so the commonest is assumed */
    bool lacks_gpu_flag;  /* the command that started its container asks for no GPU */
    bool has_fault;       /* some line says that a library, a module or the GPU fails */
};

log_match_list log_matches(const struct log_context *log_context, const char *kind);
/* The first of its kind, or null. */
const struct log_match *log_first_match(const struct log_context *log_context, const char *kind);
const struct log_match *log_match_tagged(const struct log_context *log_context, const char *kind, const char *tag);
/* The first about a file of this name, in whatever folder. */
const struct log_match *log_match_about(const struct log_context *log_context, const char *kind, const char *file);
const struct log_match *log_source(const struct log_context *log_context, const char *topic);
/* Whether the log has a match of each, or of any, of these kinds. The list is space-separated, and may be null. */
bool log_has_all(struct arena *arena, const struct log_context *log_context, const char *kinds);
bool log_has_any(struct arena *arena, const struct log_context *log_context, const char *kinds);
