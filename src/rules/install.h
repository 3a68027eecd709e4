/* How to get libraries that are not here. The model cannot try these commands. */
#pragma once

#include "rules/judge.h"

void advise_install(const struct judge *judge, struct finding *finding, const string_list *names);
/* For a file that is damaged. */
void advise_reinstall(const struct judge *judge, struct finding *finding, const char *path);
/* With the target's own pip or conda. The package may be null. */
string_list install_command(const struct judge *judge, bool by_conda, const char *package);
