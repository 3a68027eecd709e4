/* A script's #! line, as the kernel reads it. */
#pragma once

#include "base/bytes.h"
#include "base/str.h"

struct shebang {
    const char *interpreter; /* empty if the line names none */
    const char *argument;    /* the whole rest of the line, or null */
    bool after_byte_order_mark;
};

/* Null if the file has no such line. A carriage return stays part of it, as it does for the kernel. */
struct shebang *shebang_read(struct arena *arena, struct bytes head);

/* What env(1) does with the argument of a #! line. */
struct env_call {
    const char *command; /* null if there is none, or an option that is not known here */
    string_list assignments;
    string_list unset;
    bool clears_environment;
};

struct env_call env_call_read(struct arena *arena, const char *argument);
