/* Words for PowerShell and for cmd's prompt. What a terminal would not show becomes "?", which no file's name has. */
#pragma once

#include "base/os.h"

/* A string in PowerShell's own syntax. */
const char *powershell_string(struct arena *arena, const char *text);
/* One word for a command of the shell itself, or for a program if it has no quote. */
const char *windows_word(struct arena *arena, enum shell_dialect shell, const char *word);
/* A line that starts a program with these very arguments. */
const char *windows_command_line(struct arena *arena, enum shell_dialect shell, const string_list *words);
/* The new path of a DLL that is set aside. */
const char *windows_unused_path(struct arena *arena, const char *path);
/* Text for cmd outside quotes, where "%" can be escaped. */
const char *cmd_with_carets(struct arena *arena, const char *text);
/* For a user who may have either shell. What the two would not both take in double quotes becomes "?". */
const char *windows_inert(struct arena *arena, const char *word);
