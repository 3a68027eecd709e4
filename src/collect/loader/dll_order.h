/* Microsoft gives the folders of AddDllDirectory no order. Where two of them have a DLL, Windows may take either. */
#pragma once

#include "collect/loader/dlopen.h"

/* Runs the whole model again, with these of the added folders first. */
typedef struct process *dll_order_run(const void *context, struct imports *imports, string_list first_folders);

/* For a finished run. Adds an unknown to its load if it ends otherwise with another copy of a DLL. */
void dll_order_check(const struct dlopen_context *dl, const struct imports *imports, dll_order_run *run,
                     const void *context);
