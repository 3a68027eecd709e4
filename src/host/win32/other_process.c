/* Only the names of other processes are read. */
#include "host/other_process.h"

#include "base/letter_case.h"
#include "host/win32/win32.h"

#include <tlhelp32.h>

enum { MOST_ANCESTORS = 16 };

int host_open_process(struct host *host, struct arena *arena, process_id pid)
{
    (void)host;
    (void)arena;
    (void)pid;
    return -ENOSYS;
}

void host_resume_own_user(void)
{
}

const char *host_process_command(const struct host *host)
{
    (void)host;
    return NULL;
}

static bool find_process(HANDLE snapshot, DWORD pid, PROCESSENTRY32W *entry)
{
    entry->dwSize = sizeof *entry;
    for (BOOL is_there = Process32FirstW(snapshot, entry); is_there; is_there = Process32NextW(snapshot, entry))
        if (entry->th32ProcessID == pid)
            return true;
    return false;
}

/* Zero if it may not be read. */
static uint64_t start_of(DWORD pid)
{
    FILETIME times[4] = {0};
    CLOSED_AT_END HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    GetProcessTimes(process, &times[0], &times[1], &times[2], &times[3]);
    return joined(times[0].dwHighDateTime, times[0].dwLowDateTime);
}

/* A process keeps the number of a parent that has ended, and a younger process may have got it since. */
process_list host_ancestors(const struct host *host)
{
    process_list ancestors = {0};
    PROCESSENTRY32W entry;
    CLOSED_AT_END HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    if (!find_process(snapshot, GetCurrentProcessId(), &entry))
        return ancestors;
    for (uint64_t start = start_of(entry.th32ProcessID); ancestors.count < MOST_ANCESTORS;) {
        DWORD pid = entry.th32ParentProcessID;
        uint64_t childs_start = start;
        start = start_of(pid);
        if (!start || start > childs_start || !find_process(snapshot, pid, &entry))
            break;
        list_add(host->arena, &ancestors,
                 NEW(host->arena, struct other_process, .pid = (process_id)pid,
                     .name = win32_narrow(host->arena, entry.szExeFile)));
    }
    return ancestors;
}

/* The nearest one. Launchers such as py.exe and uv.exe may lie between. */
void win32_find_shell(struct host *host)
{
    static const char *const programs[] = {
        [SHELL_POSIX] = "bash.exe sh.exe dash.exe zsh.exe",
        [SHELL_CMD] = "cmd.exe",
        [SHELL_POWERSHELL] = "powershell.exe pwsh.exe powershell_ise.exe",
    };
    process_list ancestors = host_ancestors(host);
    EACH (parent, &ancestors)
        for (enum shell_dialect shell = SHELL_POSIX; shell < COUNT(programs); shell++)
            if (str_has_word(programs[shell], case_fold(host->arena, parent->name))) {
                host->shell = shell;
                host->knows_shell = true;
                return;
            }
}
