/* Finds out which tools manage the system's packages, and a Python environment's. */
#pragma once

#include "facts/facts.h"
#include "host/host.h"

enum installer_id installer_of_system(struct host *host);
/* The fields of the line of /etc/passwd or /etc/group that has this text in that field. At least four, or none. */
string_list account_with(struct host *host, const char *file, size_t field, const char *text);
/* sudo's rules cannot be read, so this checks the groups that distributions allow to use sudo. */
bool user_lacks_root(struct host *host);
/* Its prefix and path must be known. */
struct python_management management_of_python(struct host *host, const struct python *python);
