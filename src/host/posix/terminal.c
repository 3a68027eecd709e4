#include "host/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

const char terminal_end_keys[] = "Ctrl-D";

bool stream_is_terminal(enum standard_stream stream)
{
    return isatty((int)stream);
}

bool terminal_takes_escapes(enum standard_stream stream)
{
    return stream_is_terminal(stream) && !str_eq(getenv("TERM"), "dumb");
}

size_t terminal_width(enum standard_stream stream)
{
    struct winsize size = {0};
    return ioctl((int)stream, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

const char *terminal_read_answer(struct arena *arena)
{
    char line[64];
    return fgets(line, sizeof line, stdin) ? str_trim(arena, line) : "";
}

void streams_survive_closed_pipe(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
}
