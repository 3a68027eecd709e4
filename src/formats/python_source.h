/* The imports that a Python file makes whenever it runs. */
#pragma once

#include "base/str.h"

struct import_statement {
    const char *module; /* with the dots of a relative import before it */
    string_list names;  /* of `from module import names` */
    size_t line;
};

typedef LIST(const struct import_statement *) import_list;

/* Those at the top level, and in a `try` there whose handlers all raise or exit. What a condition guards is left out.
 */
import_list python_imports_read(struct arena *arena, const char *source);
