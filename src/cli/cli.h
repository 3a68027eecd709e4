/* The commands, and what they share. Only this folder chooses an exit status. */
#pragma once

#include "analyse/analyse.h"
#include "report/report.h"

enum status { STATUS_FINE, STATUS_BROKEN, STATUS_USAGE, STATUS_UNKNOWN };
enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_DOT };
enum command_bit { FOR_CHECK = 1, FOR_TREE = 2, FOR_MATCH = 4 };

struct options {
    struct question question;
    const char *root;
    const char *env_file;
    const char *output;
    const char *why;
    enum format format;
    struct setting setting; /* as far as the options give it */
    bool lists_all;
    bool wants_help;
};

/* Each takes the words after the command's name, and the whole command line. */
enum status command_check(struct arena *arena, const string_list *words, const string_list *all);
enum status command_tree(struct arena *arena, const string_list *words, const string_list *all);
enum status command_match(struct arena *arena, const string_list *words, const string_list *all);
enum status command_help(struct arena *arena, const string_list *words, const string_list *all);

/* Prints one line on standard error. Returns STATUS_USAGE. */
enum status usage_error(struct arena *arena, const char *format, ...) PRINTF(2);
/* "; did you mean X?", or an empty string. */
const char *suggestion(struct arena *arena, const char *word, const string_list *choices);
/* To the file, or with a null path to standard output. */
enum status write_output(struct arena *arena, const char *path, const char *text);
enum status print_usage(struct arena *arena, const char *command);

/* Returns STATUS_FINE, or reports the mistake. */
enum status options_parse(struct arena *arena, enum command_bit command, const string_list *words,
                          struct options *options);

/* Opens the root, with the environment that the options give. Returns STATUS_FINE, or reports the mistake. */
enum status open_situation(struct arena *arena, const struct options *options, struct host *host);

/* Opens the situation, lets the command analyse it and write its report, and turns the verdict into a status. */
typedef struct answer inspect_step(struct host *host, const struct options *options);
typedef void render_step(const struct report *report, const struct options *options, struct buffer *out);
enum status inspect(struct arena *arena, const struct options *options, inspect_step *examine, render_step *render);
