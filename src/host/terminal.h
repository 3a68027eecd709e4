/* Our standard streams, where a person may be at the other end. */
#pragma once

#include "base/str.h"

enum standard_stream { STANDARD_INPUT, STANDARD_OUTPUT, STANDARD_ERROR };

bool stream_is_terminal(enum standard_stream stream);
/* Whether that terminal acts on escape sequences, such as those for colour. */
bool terminal_takes_escapes(enum standard_stream stream);
/* The keys that end typed input. */
extern const char terminal_end_keys[];
/* In columns, or zero if it is unknown. */
size_t terminal_width(enum standard_stream stream);
/* One short line from standard input, trimmed. Empty at the end of the input. */
const char *terminal_read_answer(struct arena *arena);
/* From now on, a write to a closed pipe fails, and does not end the process. */
void streams_survive_closed_pipe(void);
