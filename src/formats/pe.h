/* The header of a Windows program or DLL. */
#pragma once

#include "base/bytes.h"

/* "32-bit x86", "64-bit x86-64" and so on. Null if the file is not one. */
const char *pe_machine(struct byte_source *source);
