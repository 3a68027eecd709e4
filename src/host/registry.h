/* Reading the registry of Windows. It is empty on any other system, and under a root.
 * A key is spelt as in "HKLM\Software\Python" or "HKCU\Environment", in any case. */
#pragma once

#include "host/host.h"

/* A 32-bit program sees other keys below HKLM\Software. */
enum registry_view { REGISTRY_64, REGISTRY_32 };

struct registry_value {
    const char *name; /* empty for the key's default value */
    const char *text; /* with %VARIABLES% expanded where its type asks for that; a number is in decimal */
};

struct registry_key {
    string_list subkeys;                        /* their names, sorted */
    LIST(const struct registry_value *) values; /* only texts and numbers */
};

/* Empty if it is not there. */
struct registry_key host_registry_key(const struct host *host, enum registry_view view, const char *key);
/* The text of one value, or null. */
const char *host_registry_text(const struct host *host, enum registry_view view, const char *key, const char *name);
