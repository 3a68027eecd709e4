/* Private to host/win32: starting a program, and reading its pipes. */
#pragma once

#include "host/win32/win32.h"

struct launch {
    const char *program;
    const string_list *words;
    const string_list *environment; /* null for our own */
    HANDLE streams[3];              /* by enum standard_stream; null for the null device */
    bool ends_with_us;
};

struct child {
    HANDLE process;
    HANDLE job; /* closing it ends the program and all that it started; or null */
};

/* Returns zero or a positive errno. */
int win32_launch(struct arena *arena, const struct launch *launch, struct child *child);
/* Waits that long for it to end. */
bool win32_has_ended(const struct child *child, DWORD wait_in_ms, DWORD *status);
void win32_forget(const struct child *child);

enum { PIPE_SIZE = 1 << 20 };

struct pipe {
    HANDLE ours; /* null once it has ended */
    HANDLE theirs;
};

bool win32_open_pipe(struct pipe *pipe);
void win32_close_end(HANDLE *end);
/* What has come so far, without waiting. */
size_t win32_take(struct pipe *pipe, char *block, size_t size);
/* While this is on, Ctrl-C ends only the programs that we started. */
void win32_survive_interrupts(bool is_on);
