/* Our own process and its streams, whatever situation is inspected. */
#pragma once

#include "base/bytes.h"
#include "base/os.h"

extern const enum os own_os;

const char *own_variable(const char *name);
/* NAME=value */
string_list own_environment(void);
/* Null if there is none. */
const char *own_host_name(struct arena *arena);
bool own_output_is_file(void);
bool own_user_is_root(void);

/* A file of up to 2 GB, or with a null path standard input. Release it with own_free_stream.
 * Reading stops early once what has come is not wanted. Returns zero or a negative errno. */
int own_read_stream(const char *path, bool (*is_wanted)(struct bytes start), struct bytes *contents);
void own_free_stream(struct bytes contents);
