/* What only Windows has is empty here. */
#include "host/display.h"
#include "host/registry.h"

struct registry_key host_registry_key(const struct host *host, enum registry_view view, const char *key)
{
    (void)host;
    (void)view;
    (void)key;
    return (struct registry_key){0};
}

adapter_list host_display_adapters(const struct host *host)
{
    (void)host;
    return (adapter_list){0};
}
