#include "host/root.h"

#include "base/path.h"
#include "host/folder.h"
#include "host/shared.h"
#include "host/workers.h"

/* What Windows sets for every process, and PATH as it is installed. */
static const char *const windows_variables[] = {
    "SystemDrive=C:",
    "ProgramData=C:\\ProgramData",
    "ProgramFiles=C:\\Program Files",
    "ProgramFiles(x86)=C:\\Program Files (x86)",
};

static bool enter_drive(struct host *host)
{
    host->os = os_descriptor(OS_WINDOWS);
    host->cwd = ROOTS_DRIVE;
    const char *system = host_real_path(host, "Windows\\System32");
    if (!system || !host_is_folder(host, system))
        return false;
    const char *windows = host_real_path(host, "Windows");
    for (size_t i = 0; i < COUNT(windows_variables); i++)
        host_putenv(host, windows_variables[i]);
    host_setenv(host, "PATHEXT", USUAL_PATHEXT);
    host_setenv(host, "SystemRoot", windows);
    host_setenv(host, "windir", windows);
    host_setenv(host, "PATH", str_format(host->arena, "%s;%s;%s\\Wbem", system, windows, system));
    return true;
}

void host_enter_root(struct host *host, const char *root)
{
    host->root = root;
    host->os = os_descriptor(OS_LINUX);
    host->cwd = "/";
    /* A Linux root nearly always has /usr, and is asked for it anyway. */
    if (!host_is_folder(host, "/usr/lib")) {
        struct host *drive = host_apart(host, host->arena);
        if (enter_drive(drive)) {
            *host = *drive;
            return;
        }
    }
    host_setenv(host, "PATH", ROOTS_PATH);
}
