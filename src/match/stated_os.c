/* `match` for a system that the user states. The tables have only Linux and Windows. */
#include "match/match.h"

const char *match_os_mistake(const struct stated_os *os)
{
    return os->os == OS_MACOS ? "no build for CUDA or ROCm runs on macOS, so match has none to list" : NULL;
}

static enum shell_dialect shell_of(const struct stated_os *os)
{
    return os->os == OS_WINDOWS ? SHELL_CMD : SHELL_POSIX;
}

void match_assume_os(struct arena *arena, const struct stated_os *os, struct release_match *match)
{
    if (!os->os)
        return;
    struct target_platform *platform = &match->platform;
    platform->os = os->os;
    platform->shell = shell_of(os);
    platform->driver = driver_of_version(arena, platform->driver.version, os->os == OS_WINDOWS || os->is_wsl);
}

void addon_match_assume_os(const struct stated_os *os, struct addon_match *match)
{
    if (!os->os)
        return;
    match->torch.on_windows = os->os == OS_WINDOWS;
    match->shell = shell_of(os);
}
