/* The program's entry. The C library's own would give main its arguments in a code page. */
#include "host/win32/win32.h"

int main(int argc, char **argv);
int wmain(int count, wchar_t **words);

int wmain(int count, wchar_t **words)
{
    /* A fault must give an error and not a dialogue, here and in the programs that we start. */
    SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    return main(count, win32_start_up(count, words));
}
