#include "cli/progress.h"

#include "cli/cli.h"
#include "cli/limits.h"
#include "host/clock.h"
#include "host/output.h"

#include <stdio.h>

enum { REDRAW_IN_MS = 100 };

struct meter meter_start(const char *things, int delay_in_ms)
{
    bool is_on_terminal = terminal_takes_escapes(STANDARD_ERROR);
    return (struct meter){.things = things, .is_on_terminal = is_on_terminal, .due = now_in_ms() + delay_in_ms};
}

void meter_show(void *context, size_t done, size_t count)
{
    struct meter *meter = context;
    limits_allow_for(count);
    if (!meter->is_on_terminal || now_in_ms() < meter->due)
        return;
    char line[128];
    (void)snprintf(line, sizeof line, "\rchecked %zu of %zu %s\033[K", done, count, meter->things);
    (void)output_write_to(STANDARD_ERROR, line);
    meter->due = now_in_ms() + REDRAW_IN_MS;
    meter->is_drawn = true;
}

void meter_erase(struct arena *arena, const struct meter *meter)
{
    if (meter->is_drawn)
        write_message(arena, "\r\033[K");
}
