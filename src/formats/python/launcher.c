/* There are three kinds. Two hold the script as __main__.py, in a zip that is not compressed.
 *
 *   pip's          program, "#!" and the interpreter on one line, zip
 *   uv's           the zip follows the program, or is a resource of it. The script has the "#!" line
 *   setuptools'    and conda's: a program alone, which runs NAME-script.py beside it */
#include "formats/python/launcher.h"

enum { ZIP_HEADER = 30, ZIP_MAGIC = 0x04034b50 };

static const char *text_of(struct arena *arena, struct bytes bytes)
{
    return bytes.size ? str_copy(arena, (const char *)bytes.data, bytes.size) : "";
}

/* Sets *header to where the zip starts. */
static struct bytes stored_script(struct bytes file, uint64_t *header)
{
    static const char name[] = "__main__.py";
    for (struct bytes at = bytes_find(file, name); at.size; at = bytes_find(bytes_slice(at, 1, UINT64_MAX), name)) {
        *header = file.size - at.size - ZIP_HEADER;
        if (bytes_u32(file, *header) == ZIP_MAGIC && !bytes_u16(file, *header + 8))
            return bytes_slice(at, strlen(name) + bytes_u16(file, *header + 28), bytes_u32(file, *header + 18));
    }
    return (struct bytes){0};
}

static const char *interpreter_of_line(struct arena *arena, const char *line)
{
    const char *rest = str_after(line, "#!");
    if (!rest)
        return NULL;
    rest = str_after(rest, "<launcher_dir>\\") ? str_after(rest, "<launcher_dir>\\") : rest;
    const char *end = strcasestr(rest, ".exe");
    rest += *rest == '"';
    return end && end > rest && end < rest + strcspn(rest, "\r\n")
               ? str_copy(arena, rest, (size_t)(end - rest) + strlen(".exe"))
               : NULL;
}

static const char *line_before(struct arena *arena, struct bytes file, uint64_t end)
{
    enum { LONGEST = 4096 };
    for (uint64_t at = end; at-- > 0 && end - at < LONGEST && file.data[at];)
        if (bytes_start_with(bytes_slice(file, at, 2), "#!"))
            return text_of(arena, bytes_slice(file, at, end - at));
    return NULL;
}

struct bytes launcher_script(struct bytes program)
{
    return stored_script(program, &(uint64_t){0});
}

const char *launcher_interpreter(struct arena *arena, struct bytes program, struct bytes script)
{
    uint64_t header = 0;
    const char *python =
        stored_script(program, &header).size ? interpreter_of_line(arena, line_before(arena, program, header)) : NULL;
    return python ? python : interpreter_of_line(arena, text_of(arena, script));
}
