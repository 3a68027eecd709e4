/* A host is the view of a machine that whyload inspects: a root, a current folder, an environment and a user. Every
 * path here is as seen inside the root. A host also has an overlay: a map from real paths to changes that exist only in
 * memory, such as a new link. Path lookups (find.h) read the overlay before the disk. To simulate a fix, fork the host,
 * change the fork's overlay and variables, and run the model on it. Forks share the caches of what was read from disk,
 * so a simulation is cheap. */
#pragma once

#include "base/map.h"
#include "base/os.h"

#define ROOTS_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define BARE_PATH "/usr/bin:/bin" /* as cron gives it */
#define ROOTS_DRIVE "C:\\"
#define USUAL_PATHEXT ".COM;.EXE;.BAT;.CMD"

typedef unsigned user_id;
typedef unsigned group_id;
typedef int process_id;

struct host_shared;

/* A live Python that has started whyload to ask about itself. */
struct caller {
    const char *python;
    string_list path;       /* its sys.path */
    const char *pythonpath; /* the variable, which that path takes account of already */
    string_list libraries;  /* the files that it has loaded */
    bool wants_text;
    bool needs_no_gpu;
};

struct host {
    struct arena *arena;
    const struct os_descriptor *os;
    enum shell_dialect shell; /* see host_shell */
    bool knows_shell;         /* on Windows: a parent process showed it */
    const char *root;         /* null for this machine */
    const char *cwd;
    string_list environment; /* NAME=value */
    user_id uid;
    group_id gid;
    bool is_elevated;            /* programs start as root, as under sudo, while we read as ourselves */
    const char *launcher;        /* whose environment this is taken to be, or null */
    struct host *origin;         /* the host whose environment was replaced, or null */
    process_id pid;              /* the process whose environment this is, or zero */
    const char *variables_file;  /* where the environment was read, or null */
    struct map variable_lines;   /* name -> size_t: its line there */
    string_list folders_meant;   /* that a start-up file, module or parent meant for LD_LIBRARY_PATH */
    const struct caller *caller; /* or null */
    struct map overlay;          /* path_key -> struct node: changes that exist in memory only */
    struct host_shared *shared;  /* what has been read, shared with forks */
};

/* Returns zero or a negative errno. */
int host_open(struct host *host, struct arena *arena, const char *root);
void host_close(struct host *host);
/* A copy with its own environment. It sees the changes in the original's overlay so far. */
struct host *host_fork(const struct host *host);

static inline bool host_is_windows(const struct host *host)
{
    return host->os->id == OS_WINDOWS;
}

/* The shell for which commands are written. */
enum shell_dialect host_shell(const struct host *host);

/* On Windows, the case of a name does not count. */
const char *host_getenv(const struct host *host, const char *name);
/* The folders of a variable such as PATH, as os_split_list gives them. */
string_list host_getenv_list(const struct host *host, const char *name);
/* A null value unsets it. */
void host_setenv(struct host *host, const char *name, const char *value);
void host_putenv(struct host *host, const char *assignment);
/* The same for each, in one pass however many they are. */
void host_put_all(struct host *host, const string_list *assignments);

/* Whether we have the capability that a container takes from root. */
bool host_is_administrator(void);
/* Whether a setuid bit would be ignored in a program that we start. */
bool host_forbids_new_privileges(const struct host *host);
