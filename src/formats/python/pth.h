/* The lines of a .pth file that steer the search for DLLs. Python runs each line that starts with `import`. */
#pragma once

#include "base/str.h"

/* These are ASCII: Python reads the file in the system's code page before 3.13, and as UTF-8 from then on.
 * Neither fails if the folder goes away, or does more if it runs twice. */
const char *pth_line_to_add_dll_folder(struct arena *arena, const char *folder);
const char *pth_line_to_extend_path(struct arena *arena, const char *folder);

struct pth_line {
    string_list dll_folders; /* the literals that it gives to os.add_dll_directory */
    const char *path_start;  /* the literal that it puts in front of PATH, or null */
    bool does_no_more;       /* than that, with `os` */
};

struct pth_line pth_line_read(struct arena *arena, const char *line);
