#include "host/output.h"

#include "host/own.h"
#include "host/system.h"

#include <stdatomic.h>

/* Files are compared by device and inode, which works across symbolic links, hard links and --root. */
static struct {
    const char *path; /* null if it goes to the stream */
    enum standard_stream stream;
    struct file_identity file; /* only of a regular file */
    char start[32];
    bool is_watched;
    bool is_begun;
    atomic_bool is_input;
} output = {.stream = STANDARD_OUTPUT};

static bool are_same(struct file_identity a, struct file_identity b)
{
    return a.exists && b.exists && a.device == b.device && a.inode == b.inode;
}

static void read_start(char *start, size_t size)
{
    int file = system_open_input(output.path);
    ptrdiff_t got = file < 0 ? 0 : system_read(file, start, size - 1);
    start[got < 0 ? 0 : got] = '\0';
    if (file >= 0)
        system_close(file);
}

/* Never overwrite code, even if nothing was seen to read it. */
static bool holds_code(void)
{
    return str_starts(output.start, "\177ELF") || str_starts(output.start, "MZ") || str_starts(output.start, "#!") ||
           (*output.start && system_real_name_ends(output.path, ".py"));
}

/* Reopening /dev/stdout would truncate the log that it is appended to. */
void output_choose(const char *path)
{
    output.path = path;
    output.stream = STANDARD_OUTPUT;
    output.is_begun = false;
    output.file = path ? system_identify(path) : (struct file_identity){0};
    for (enum standard_stream stream = STANDARD_ERROR; output.file.exists && stream >= STANDARD_OUTPUT; stream--)
        if (are_same(system_identify_stream(stream), output.file)) {
            output.path = NULL;
            output.stream = stream;
        }
    output.file.exists = output.path && output.file.is_regular;
    if (output.file.exists)
        read_start(output.start, sizeof output.start);
    output.is_input = output.file.exists && holds_code();
}

bool output_is_stream(void)
{
    return !output.path;
}

bool own_output_is_file(void)
{
    return system_identify_stream(STANDARD_OUTPUT).is_regular;
}

void output_note_read(uint64_t device, uint64_t inode)
{
    if (output.file.exists && device == output.file.device && inode == output.file.inode)
        output.is_input = true;
}

/* A command may have made the file since we looked. */
void output_note_input(const char *path)
{
    if (!output.path)
        return;
    struct file_identity input = path ? system_identify(path) : system_identify_stream(STANDARD_INPUT);
    if (input.is_regular && are_same(input, system_identify(output.path)))
        output.is_input = true;
}

bool output_would_replace(void)
{
    static const char *const report_starts[] = {"{\n  \"schema\"", "## whyload", "ok: ",          "error[",
                                                "warning[",        "note[",      "could not tell"};
    bool may_be_input = output.file.exists && *output.start && !output.is_begun;
    for (size_t i = 0; i < COUNT(report_starts); i++)
        may_be_input &= !str_starts(output.start, report_starts[i]);
    return may_be_input;
}

void output_watch_readers(void)
{
    output.is_watched = output_would_replace();
    if (output.is_watched)
        system_watch_opens(output.path);
}

bool output_is_input(void)
{
    if (output.is_watched && system_may_have_been_opened())
        output.is_input = true;
    output.is_watched = false;
    return output.is_input && !output.is_begun;
}

int output_write(const char *text)
{
    if (!output.path)
        return output_write_to(output.stream, text);
    int file = system_open_output(output.path, output.is_begun);
    if (file < 0)
        return file;
    output.is_begun = true;
    return system_write_and_close(file, text);
}
