#include "host/registry.h"

#include <strings.h>

const char *host_registry_text(const struct host *host, enum registry_view view, const char *key, const char *name)
{
    struct registry_key found = host_registry_key(host, view, key);
    EACH (value, &found.values)
        if (strcasecmp(value->name, name) == 0)
            return value->text;
    return NULL;
}
