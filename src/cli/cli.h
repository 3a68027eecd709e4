/* The commands, and what they share. Only this folder chooses an exit status. */
#pragma once

#include "analyse/analyse.h"
#include "base/suggestion.h"
#include "host/terminal.h"
#include "report/report.h"

enum status { STATUS_FINE, STATUS_BROKEN, STATUS_USAGE, STATUS_UNKNOWN };
enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_DOCKERFILE,
    FORMAT_DOT,
    FORMAT_DOTENV,
    FORMAT_SH,
    FORMAT_SYSTEMD,
    FORMAT_JUPYTER,
};

enum command_bit {
    FOR_CHECK = 1 << 0,
    FOR_TREE = 1 << 1,
    FOR_RUN = 1 << 2,
    FOR_EXPLAIN = 1 << 3,
    FOR_MATCH = 1 << 4,
    FOR_FIX = 1 << 5,
    FOR_UNDO = 1 << 6,
    FOR_ENV = 1 << 7,
    FOR_SNAPSHOT = 1 << 8,
    FOR_DIFF = 1 << 9,
    FOR_SCAN = 1 << 10,
};

struct options {
    struct analysis_request request; /* its targets are also the files, folders and numbers that a command takes */
    string_list command;             /* of run and fix */
    const struct caller *caller;     /* null unless the command is about its process */
    const char *root;
    const char *env_file;
    const char *launcher; /* --as */
    const char *pid;
    const char *snapshot;
    const char *output; /* null for `--output -` too */
    const char *why;
    const char *kernel; /* Jupyter's */
    const char *unit;   /* systemd's */
    const char *torch;
    const char *jobs;
    const char *fail_on;
    const char *refusal_on_windows; /* of an option that was given, and has no meaning there */
    string_list ignored;
    enum format format;
    struct target_platform platform; /* as far as the options give it */
    bool lists_all;
    bool watches_all;
    bool redacts;
    bool joins_here;
    bool says_yes;
    bool is_dry_run;
    bool changes_system;
    bool installs;
    bool lists_repairs;
    bool forgets;
    bool adds_text; /* to a JSON report, on standard error */
    bool wants_help;
    bool wants_standard_output;
};

typedef enum status run_command(struct arena *arena, struct options *options);
run_command command_check;
run_command command_tree;
run_command command_run;
run_command command_explain;
run_command command_match;
run_command command_fix;
run_command command_undo;
run_command command_env;
run_command command_snapshot;
run_command command_diff;
run_command command_scan;
enum status command_help(struct arena *arena, const string_list *words);
enum status command_complete(struct arena *arena, const string_list *words);

struct command {
    const char *name;
    unsigned bit;
    run_command *run; /* null for help, which has no options */
    const char *usage;
};

/* Null if there is none. */
const struct command *command_named(const char *name);
/* Takes the words after the command's name, and the whole command line. */
enum status command_start(struct arena *arena, const struct command *command, const string_list *words,
                          const string_list *all, const struct caller *caller);
/* The commands that have one of these bits, or all commands if none is given. */
string_list command_names(struct arena *arena, unsigned bits);
const char *usage_page(struct arena *arena, const struct command *command);
enum status print_usage(struct arena *arena, const char *name);

/* Prints one line on standard error. Returns STATUS_USAGE. */
enum status usage_error(struct arena *arena, const char *format, ...) PRINTF(2);
/* To the options' file, or with a null path to standard output. It masks secrets, and refuses to replace an input. */
enum status write_output(struct arena *arena, const char *path, const char *text);
/* The two steps of write_output, for a text that is cut into chunks between them. */
const char *without_secrets(struct arena *arena, const char *text);
enum status write_masked(struct arena *arena, const char *path, const char *text);
/* To standard error, masked. */
void write_message(struct arena *arena, const char *text);
/* Records the input files that the options name. Returns STATUS_FINE, or reports that --output is one of them. */
enum status spare_inputs(struct arena *arena, const struct options *options, unsigned command);

/* The options of the command with this bit. */
string_list option_names(struct arena *arena, unsigned command);
string_list format_names(struct arena *arena, unsigned command);
bool option_takes_value(const char *name);
bool option_is_refused_on_windows(const char *name);
/* Returns STATUS_FINE, or reports the mistake. */
enum status options_parse(struct arena *arena, enum command_bit command, const string_list *words,
                          struct options *options);

/* Null if the text is no description of a caller. */
const struct caller *caller_read(struct arena *arena, const char *text);
/* Makes the caller's Python the one to check, unless the options mean another, or none. */
void caller_apply(struct arena *arena, const struct caller *caller, enum command_bit command, struct options *options);
/* If the caller, which may be null, can do without a GPU, what stops only the GPU is no error. */
void caller_excuse_gpu(const struct caller *caller, struct diagnosis *diagnosis);

/* Opens the root, with the environment that the options give. Returns STATUS_FINE, or reports the mistake. */
enum status open_situation(struct arena *arena, const struct options *options, struct host *host);

typedef struct analysis inspect_step(struct host *host, const struct options *options);
/* Writes every format but JSON. */
typedef void render_step(const struct report *report, const struct options *options, struct buffer *out);
render_step render_findings;

enum status status_of_verdict(enum verdict verdict);
/* With colour and a width, if text will go to this stream and that is a terminal. */
struct report report_for(struct arena *arena, const struct options *options, const struct analysis *analysis,
                         enum standard_stream stream);
/* Writes the report where the options say, and turns the verdict into a status. */
enum status report_analysis(struct arena *arena, const struct options *options, const struct analysis *analysis,
                            render_step *render);
/* Opens the host, lets the command analyse it, and reports the result. */
enum status inspect(struct arena *arena, const struct options *options, inspect_step *examine, render_step *render);
