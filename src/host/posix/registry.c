#include "host/registry.h"

struct registry_key host_registry_key(const struct host *host, enum registry_view view, const char *key)
{
    (void)host;
    (void)view;
    (void)key;
    return (struct registry_key){0};
}
