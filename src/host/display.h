/* The display adapters that Windows lists as present, read without loading their drivers. There are none on any other
 * system, or under a root. */
#pragma once

#include "host/host.h"

struct display_adapter {
    const char *vendor;  /* on the PCI bus, as in "10de" */
    const char *id;      /* "2204" */
    const char *address; /* on that bus; or failing that, Windows' name for the device */
    const char *name;    /* these three come from its driver, and may be null */
    const char *provider;
    const char *driver_version;
    unsigned problem; /* Device Manager's error code, or zero */
};

typedef LIST(const struct display_adapter *) adapter_list;

adapter_list host_display_adapters(const struct host *host);
