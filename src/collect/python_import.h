/* Follows an import through the statements that always run, and loads each extension module on the way. */
#pragma once

#include "collect/opener.h"

/* One of `module` and `script` is set. */
struct imports python_import(struct opener *opener, const char *module, const char *script);
