/* What a watched command did: each program that ran, and each search of its loader. */
#pragma once

#include "base/buffer.h"
#include "trace/watch.h"

enum { MOST_SEARCHES = 20000 };

struct invocation {
    const char *name; /* as given to exec */
    const char *program;
    const char *cwd; /* empty if it is not known */
    string_list arguments;
    string_list environment;
};

/* The opens for one name, in a row. */
struct seen_search {
    const char *name; /* the last part of its paths */
    string_list tried;
    const char *cwd; /* empty unless a path is relative */
    bool has_opened;
    const char *dlopen_name; /* null for a dependency, and under musl */
    int dlopen_flags;
    const struct seen_search *caller; /* the library that called dlopen; null for the program */
    uint64_t address;                 /* where the last path was mapped, or zero */
    uint64_t size;
    bool was_unmapped;
    long long time_in_ms;
};

struct said_line {
    const char *text;
    size_t searches_before;
    long long time_in_ms;
    enum stream stream;
    bool is_raised;                   /* it is part of an exception's message */
    size_t traceback;                 /* how many the program had begun on standard error; zero on other streams */
    const struct seen_search *plugin; /* the one that Qt says it could not load, or null */
    struct buffer room;               /* holds the text of a line that is kept */
};

struct open_line {
    struct buffer buffer;
    enum stream stream;
    bool is_in_exception;
};

/* Why some of a program's loads may have gone unseen. */
enum gap { GAP_RESTED = 1, GAP_TOO_MANY_SEARCHES = 2, GAP_OUTLIVED = 4 };

/* One program in one process. */
struct traced {
    struct invocation launch;
    uint64_t inode; /* the program's, or zero */
    bool is_musl;
    const struct traced *forked_from; /* whose searches it starts with; null if it was started by exec */
    const struct traced *starter;     /* the program that called exec; null for the command */
    LIST(struct seen_search *) searches;
    LIST(struct seen_search *) mapped; /* those of them that have an address */
    size_t inherited_searches;
    /* What it wrote: */
    LIST(struct said_line *) lines;   /* those that may be about a load */
    struct open_line open_lines[2];   /* of standard output and error */
    size_t searches_before_last_line; /* on standard error */
    size_t searches_before_exception; /* the last one */
    size_t tracebacks;                /* a chain of them counts once */
    struct buffer failed_module;      /* the installed module whose import the last traceback ends in, or empty */
    bool is_between_tracebacks;
    bool has_raised;
    bool diverts_errors;    /* to somewhere other than the command's own streams */
    bool ends_in_exception; /* its standard error does */
    /* How it ended: */
    bool has_ended;
    struct exit_status status; /* all zero until then */
    long long end_in_ms;
    unsigned gaps; /* of enum gap */
    bool is_unwatched;
    enum reason_to_let_go why_unwatched;
    int exec_error; /* it never started, and nothing took its place */
};

struct trace {
    struct watch watch; /* first, so that its callback can cast to this struct */
    struct arena *arena;
    LIST(struct traced *) programs; /* as they started */
    struct map by_pid;
    struct map strings;
    /* Takes each whole line, with its end, but none that only looks like a failed load. May be null. */
    void (*hear)(void *listener, const struct traced *speaker, const struct said_line *line);
    void *listener;
};

struct trace *trace_new(struct arena *arena);
/* Call it when the command has ended. If nothing was seen, the launch is taken to have run unwatched. */
void trace_finish(struct trace *trace, const struct invocation *launch, struct ending ending);

/* Whether it exited with an error or crashed. Being interrupted or killed is no failure of its own. */
bool traced_failed(const struct traced *traced);
/* The last line of its output that holds the text, or null. */
const struct said_line *traced_mention(const struct traced *traced, const char *text);
/* Its last search for a file of this name, or null. */
const struct seen_search *traced_search(const struct traced *traced, const char *name);
/* The path that it tried last, from the root. */
const char *seen_path(struct arena *arena, const struct seen_search *search);
/* A copy of the host with the launch's environment and folder. */
struct host *invocation_host(const struct host *host, const struct invocation *launch);
