/* Whether this user may open a device node, and which group may. */
#pragma once

#include "facts/device_node.h"
#include "host/host.h"

const struct device_node *device_node_read(struct host *host, const char *path);
