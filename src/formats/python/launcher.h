/* The .exe that an installer writes on Windows for a console script, such as pip.exe. */
#pragma once

#include "base/bytes.h"
#include "base/str.h"

/* No bytes if the program holds none. */
struct bytes launcher_script(struct bytes program);
/* The interpreter that the program names, else the one that its script does. It may be relative, or null. */
const char *launcher_interpreter(struct arena *arena, struct bytes program, struct bytes script);
