/* Private to report/: actions for PowerShell and cmd. */
#pragma once

#include "report/report.h"

/* Adds one line for each command, since PowerShell 5 has no "&&". */
void commands_for_windows(const struct report *report, const struct action *action, string_list *lines);
