#include "report/release_table.h"

#include "base/escape.h"

struct release_group *release_table_add(struct arena *arena, struct release_table *releases, const char *heading,
                                        int width)
{
    struct release_group *group = NEW(arena, struct release_group, .heading = heading, .width = width);
    list_add(arena, &releases->groups, group);
    return group;
}

void release_table_add_unlisted(struct arena *arena, struct release_table *releases, const char *asked)
{
    release_table_add(arena, releases,
                      str_format(arena, "Release %s is not in whyload's tables, so it cannot tell.",
                                 escape_for_terminal(arena, asked)),
                      0);
}

void release_table_text(const struct release_table *releases, struct buffer *out)
{
    const char *comment = releases->shell == SHELL_CMD ? "  & rem " : "  # ";
    buffer_format(out, "%s\n", releases->title);
    EACH (group, &releases->groups) {
        buffer_format(out, "\n%s\n", group->heading);
        EACH (line, &group->lines) {
            buffer_format(out, "  %-*s ", group->width, line->release);
            if (line->build)
                buffer_format(out, "%-23s ", line->build);
            buffer_format(out, "%s%s%s\n", line->command ? line->command : "",
                          line->command && line->remark ? comment : "", line->remark ? line->remark : "");
        }
    }
}
