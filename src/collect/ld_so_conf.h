/* The folders that ldconfig would read. */
#pragma once

#include "host/host.h"

string_list ld_so_conf_folders(struct host *host);
