/* Fixes as shell commands that can be pasted. */
#pragma once

#include "report/report.h"

string_list commands_of_fix(const struct report *report, const struct fix *fix);
/* `sudo` goes before each command, if they need root. */
const char *resolved_step_line(struct arena *arena, const struct resolved_step *install, const char *sudo);
const char *command_line_in(struct arena *arena, enum shell_dialect shell, const string_list *words);
/* For a POSIX shell. */
const char *command_line(struct arena *arena, const string_list *words);
/* What follows a fix's summary: " (needs root)", or nothing. */
const char *words_for_privilege(const struct report *report, const struct fix *fix);
/* For the shell of the platform that the report is about. */
const char *command_line_for(const struct report *report, const string_list *words);
