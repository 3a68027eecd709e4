#include "facts/facts.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"

const char *python_base_prefix(struct arena *arena, const struct python *python)
{
    const char *folder = python->standard_library ? path_folder(arena, python->standard_library) : NULL;
    return folder && !python->windows_tag ? path_folder(arena, folder) : folder;
}

bool python_has_as_standard(struct arena *arena, const struct python *python, const char *path)
{
    const char *rest = path_below(path, python->standard_library);
    if (rest)
        return !str_has(rest, python->windows_tag ? "-packages\\" : "-packages/") && !str_ends(rest, "-packages");
    /* Windows keeps the extension modules apart: in DLLs, or beside an embedded Python. */
    rest = python->windows_tag ? path_below(path, python_base_prefix(arena, python)) : NULL;
    if (!rest)
        return false;
    return case_eq(rest, "DLLs") || case_after(rest, "DLLs\\") ||
           (case_ends(rest, ".pyd") && !strchr(rest, '\\') && case_ends(python->standard_library, ".zip"));
}

bool facts_ask_for(const struct facts *facts, const char *name)
{
    EACH (target, &facts->targets)
        EACH (request, &target->load->requests)
            if (request_is_for(request, name))
                return true;
    return false;
}

bool framework_accepts_cudnn(const struct framework *framework, const char *version)
{
    if (!framework->cudnn || !version)
        return true;
    if (framework->cudnn_exactly)
        return version_within(version, framework->cudnn);
    return version_same_major(version, framework->cudnn) && version_at_least(version, framework->cudnn);
}

const struct platform *facts_platform(const struct facts *facts)
{
    static const struct platform machine = {.os = OS_LINUX};
    static const struct platform in_cmd = {.os = OS_WINDOWS, .shell = SHELL_CMD};
    static const struct platform in_powershell = {.os = OS_WINDOWS, .shell = SHELL_POWERSHELL};
    if (facts->log_context)
        return &facts->log_context->platform;
    return facts->system.os != OS_WINDOWS ? &machine : facts->system.shell == SHELL_CMD ? &in_cmd : &in_powershell;
}

const struct os_descriptor *facts_os(const struct facts *facts)
{
    return os_descriptor(facts_platform(facts)->os);
}

bool facts_on_windows(const struct facts *facts)
{
    return facts_platform(facts)->os == OS_WINDOWS;
}
