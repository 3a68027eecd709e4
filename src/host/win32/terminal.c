/* A console takes and gives UTF-16, whatever its code page. Files and pipes get UTF-8 with line feeds, as on Linux. */
#include "host/terminal.h"

#include "host/output.h"
#include "host/win32/win32.h"

#include <wchar.h>

enum { PIECE = 4096, CTRL_Z = 26, ESCAPES = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING };

const char terminal_end_keys[] = "Ctrl-Z and Enter";

HANDLE win32_stream(enum standard_stream stream)
{
    static const DWORD numbers[] = {[STANDARD_INPUT] = STD_INPUT_HANDLE,
                                    [STANDARD_OUTPUT] = STD_OUTPUT_HANDLE,
                                    [STANDARD_ERROR] = STD_ERROR_HANDLE};
    return GetStdHandle(numbers[stream]);
}

bool stream_is_terminal(enum standard_stream stream)
{
    return GetConsoleMode(win32_stream(stream), &(DWORD){0});
}

/* The mode outlives us, so it is put back at once, here and after each write. */
bool terminal_takes_escapes(enum standard_stream stream)
{
    HANDLE console = win32_stream(stream);
    DWORD mode = 0;
    return GetConsoleMode(console, &mode) && SetConsoleMode(console, mode | ESCAPES) && SetConsoleMode(console, mode);
}

size_t terminal_width(enum standard_stream stream)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(win32_stream(stream), &screen))
        return 0;
    int width = screen.srWindow.Right - screen.srWindow.Left + 1;
    return (size_t)width;
}

static int write_console(HANDLE console, const char *text)
{
    FREED_AT_END wchar_t *wide = win32_wide(text);
    DWORD written = 0;
    for (size_t done = 0, length = wcslen(wide); done < length; done += written) {
        size_t count = length - done < PIECE ? length - done : PIECE;
        count += IS_LOW_SURROGATE(wide[done + count]);
        if (!WriteConsoleW(console, wide + done, (DWORD)count, &written, NULL))
            return -win32_errno();
    }
    return 0;
}

int output_write_to(enum standard_stream stream, const char *text)
{
    HANDLE file = win32_stream(stream);
    DWORD mode = 0;
    if (!GetConsoleMode(file, &mode))
        return win32_write(file, text, strlen(text));
    SetConsoleMode(file, mode | ESCAPES);
    int result = write_console(file, text);
    SetConsoleMode(file, mode);
    return result;
}

/* Each read gives at most a line. What does not fit in the block waits for the next call. */
ptrdiff_t win32_read_console(HANDLE console, char *block, size_t size)
{
    static char waiting[3 * PIECE];
    static size_t length;
    if (!length) {
        wchar_t wide[PIECE];
        DWORD count = 0;
        DWORD more = 0;
        if (!ReadConsoleW(console, wide, PIECE - 1, &count, NULL))
            return -win32_errno();
        if (!count || wide[0] == CTRL_Z)
            return 0;
        if (IS_HIGH_SURROGATE(wide[count - 1]))
            ReadConsoleW(console, wide + count, 1, &more, NULL);
        length =
            (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, (int)(count + more), waiting, sizeof waiting, NULL, NULL);
    }
    size = size < length ? size : length;
    memcpy(block, waiting, size);
    length -= size;
    memmove(waiting, waiting + size, length);
    return (ptrdiff_t)size;
}

const char *terminal_read_answer(struct arena *arena)
{
    struct buffer line = buffer_new(arena);
    for (char next = 0; system_read(system_open_input(NULL), &next, 1) > 0 && next != '\n';)
        buffer_add_char(&line, next);
    return str_trim(arena, line.text);
}

/* They always do. */
void streams_survive_closed_pipe(void)
{
}
