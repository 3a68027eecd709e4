/* One step of a fix. It is typed so that the model can try it; it becomes text only in the report. */
#pragma once

#include "facts/package_plan.h"

enum action_kind {
    ACTION_PREPEND,     /* put the values before what the variable `subject` holds */
    ACTION_SET,         /* give the variable `subject` these values, or unset it if there are none */
    ACTION_MAKE_FOLDER, /* the subject */
    ACTION_LINK,        /* make the subject a link to the one value */
    ACTION_SET_ASIDE,   /* rename the subject, so that it is no longer found */
    ACTION_REGISTER,    /* list the values in the file `subject` of ld.so.conf.d */
    ACTION_LDCONFIG,
    ACTION_USE_LOADER,     /* start the one value, a program, through the loader `subject` */
    ACTION_ADD_DLL_FOLDER, /* let Python on Windows find DLLs in the values, as os.add_dll_directory does */
    /* The model cannot try the rest. All but the first hold a command in the values. */
    ACTION_INSTALL, /* carry out `install` */
    ACTION_ASK,     /* it changes nothing, and shows what the user needs to know next */
    ACTION_REPAIR,  /* it makes, uses or takes back a repair of `whyload fix` */
    ACTION_RUN,     /* any other change, which the user makes by hand */
};

struct action {
    enum action_kind kind;
    const char *subject;
    string_list values;
    const struct resolved_step *install;
};

typedef LIST(const struct action *) action_list;

/* The value may be null. More can be added to the result. */
struct action *action_add(struct arena *arena, action_list *actions, enum action_kind kind, const char *subject,
                          const char *value);
struct action *action_add_command(struct arena *arena, action_list *actions, enum action_kind kind,
                                  string_list command);
bool action_is_command(const struct action *action);
/* A command: fixed words, split at spaces, and then one argument of any kind, which may be null. */
string_list command_of(struct arena *arena, const char *words, const char *argument);
