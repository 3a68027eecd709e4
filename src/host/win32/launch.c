#include "host/win32/launch.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "host/own.h"

/* As the C runtime reads a word: backslashes are doubled only before a quote. cmd first reads a batch file's words, and
 * would take \" for the end of the quotes. */
static void add_word(struct buffer *line, const char *word, bool is_for_cmd)
{
    bool is_plain = *word && !strpbrk(word, is_for_cmd ? " \t\v\"&|<>^()%!,;=" : " \t\n\v\"");
    buffer_add(line, is_plain ? word : "\"");
    for (size_t backslashes = 0; !is_plain; word++) {
        for (; backslashes && (!*word || *word == '"'); backslashes--)
            buffer_add_char(line, '\\');
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        buffer_add(line, *word == '"' ? (is_for_cmd ? "\"" : "\\") : "");
        buffer_add_char(line, *word);
    }
    buffer_add(line, is_plain ? "" : "\"");
}

static const char *command_line(struct arena *arena, const struct launch *launch, bool is_batch)
{
    struct buffer line = buffer_new(arena);
    buffer_add(&line, is_batch ? "cmd.exe /d /v:off /s /c \"" : "");
    /* Python finds its installation by this word, and cmd would take a slash in it for an option. */
    add_word(&line, path_with_backslashes(arena, launch->program), is_batch);
    for (size_t i = 1; i < launch->words->count; i++) {
        buffer_add_char(&line, ' ');
        add_word(&line, launch->words->items[i], is_batch);
    }
    buffer_add(&line, is_batch ? "\"" : "");
    return line.text;
}

static wchar_t *environment_block(struct arena *arena, const struct launch *launch)
{
    string_list assignments = launch->environment ? *launch->environment : own_environment();
    bool has_root = false;
    EACH (assignment, &assignments)
        has_root |= case_after(assignment, "SystemRoot=") != NULL;
    if (!has_root && own_variable("SystemRoot")) /* without it, many of Windows' own DLLs fail */
        list_add(arena, &assignments, str_format(arena, "SystemRoot=%s", own_variable("SystemRoot")));
    size_t room = 2;
    EACH (assignment, &assignments)
        room += strlen(assignment) + 1;
    wchar_t *block = arena_alloc(arena, room * sizeof *block);
    size_t used = 0;
    EACH (assignment, &assignments)
        used += (size_t)MultiByteToWideChar(CP_UTF8, 0, assignment, -1, block + used, (int)(room - used));
    return block;
}

static HANDLE inheritable(HANDLE stream)
{
    HANDLE copy = NULL;
    if (stream && stream != INVALID_HANDLE_VALUE)
        DuplicateHandle(GetCurrentProcess(), stream, GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security, .bInheritHandle = TRUE};
    return copy ? copy
                : CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, SHARE_ALL, &security, OPEN_EXISTING, 0, NULL);
}

static HANDLE job_for(HANDLE process)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, process);
    return job;
}

/* A program sees the path that it was started by, and many cannot read the long form. */
static wchar_t *program_path(struct arena *arena, const char *program, bool is_batch)
{
    wchar_t system[MAX_PATH] = {0};
    GetSystemDirectoryW(system, COUNT(system));
    if (is_batch)
        return win32_wide(path_join(arena, win32_narrow(arena, system), "cmd.exe"));
    return strlen(program) < MAX_PATH ? win32_wide(program) : win32_path(program);
}

int win32_launch(struct arena *arena, const struct launch *launch, struct child *child)
{
    bool is_batch = case_ends(launch->program, ".bat") || case_ends(launch->program, ".cmd");
    const char *line = command_line(arena, launch, is_batch);
    /* No quotes keep cmd from dropping what follows a line's end, or from expanding %NAME%. */
    if (is_batch && (strpbrk(line, "\r\n") || strchr(line, '%') != strrchr(line, '%')))
        return EINVAL;
    FREED_AT_END wchar_t *program = program_path(arena, launch->program, is_batch);
    FREED_AT_END wchar_t *wide_line = win32_wide(line);
    wchar_t *environment = environment_block(arena, launch);
    CLOSED_AT_END HANDLE input = inheritable(launch->streams[STANDARD_INPUT]);
    CLOSED_AT_END HANDLE output = inheritable(launch->streams[STANDARD_OUTPUT]);
    CLOSED_AT_END HANDLE errors = inheritable(launch->streams[STANDARD_ERROR]);
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = input,
                          .hStdOutput = output,
                          .hStdError = errors};
    PROCESS_INFORMATION started;
    if (!CreateProcessW(program, wide_line, NULL, NULL, TRUE, CREATE_UNICODE_ENVIRONMENT | CREATE_SUSPENDED,
                        environment, NULL, &start, &started))
        return win32_errno();
    *child =
        (struct child){.process = started.hProcess, .job = launch->ends_with_us ? job_for(started.hProcess) : NULL};
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    return 0;
}

bool win32_has_ended(const struct child *child, DWORD wait_in_ms, DWORD *status)
{
    return WaitForSingleObject(child->process, wait_in_ms) == WAIT_OBJECT_0 &&
           GetExitCodeProcess(child->process, status);
}

void win32_forget(const struct child *child)
{
    close_pointed(&child->job);
    close_pointed(&child->process);
}

bool win32_open_pipe(struct pipe *pipe)
{
    return CreatePipe(&pipe->ours, &pipe->theirs, NULL, PIPE_SIZE);
}

void win32_close_end(HANDLE *end)
{
    close_pointed(end);
    *end = NULL;
}

size_t win32_take(struct pipe *pipe, char *block, size_t size)
{
    DWORD count = 0;
    if (pipe->ours && PeekNamedPipe(pipe->ours, NULL, 0, NULL, &count, NULL) &&
        (!count || ReadFile(pipe->ours, block, count < size ? count : (DWORD)size, &count, NULL)))
        return count;
    win32_close_end(&pipe->ours);
    return 0;
}

static BOOL WINAPI ignore_interrupt(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

void win32_survive_interrupts(bool is_on)
{
    SetConsoleCtrlHandler(ignore_interrupt, is_on);
}
