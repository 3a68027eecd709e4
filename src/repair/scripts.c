/* Conda's activate and deactivate pair, and a launcher. All are for any POSIX shell. */
#include "formats/variable_text.h"
#include "repair/env_hook.h"

static const char banner[] = ENV_HOOK_BANNER;

static const char *quoted_values(struct arena *arena, const struct action *setting, const char *edge)
{
    return word_for_script(arena, str_format(arena, "%s%s%s", edge, strings_join(arena, &setting->values, ":"), edge));
}

/* No stray colon, which would mean the current folder. */
static const char *line_to_set(struct arena *arena, const struct action *setting)
{
    const char *name = setting->subject;
    if (setting->kind == ACTION_PREPEND)
        return str_format(arena, "export %s=%s\"${%s:+:$%s}\"", name, quoted_values(arena, setting, ""), name, name);
    return setting->values.count ? str_format(arena, "export %s=%s", name, quoted_values(arena, setting, ""))
                                 : str_format(arena, "unset %s", name);
}

uint32_t hash_of_path(const char *path)
{
    uint32_t hash = 0;
    for (; *path; path++)
        hash = hash * 31 + (unsigned char)*path;
    return hash;
}

/* The variable that remembers another: "=" and its value, or empty if it was not set. Environments can be stacked,
 * so each has its own. */
static const char *memory_of(struct arena *arena, const char *prefix, const char *name)
{
    return str_format(arena, "WHYLOAD_%08X_%s", hash_of_path(prefix), name);
}

const char *script_to_activate(struct arena *arena, const char *prefix, const action_list *settings)
{
    struct buffer out = buffer_new(arena);
    buffer_add(&out, banner);
    EACH (setting, settings) {
        const char *name = setting->subject;
        const char *memory = memory_of(arena, prefix, name);
        buffer_format(&out, "if [ -z \"${%s+set}\" ]; then\n", memory);
        buffer_format(&out, "    export %s=\"${%s+=$%s}\"\n", memory, name, name);
        buffer_format(&out, "    %s\nfi\n", line_to_set(arena, setting));
    }
    return out.text;
}

/* Only our entries go, since conda and `module load` change these lists in the meantime. */
static void add_removal(struct buffer *out, const struct action *setting, const char *memory)
{
    const char *name = setting->subject;
    buffer_format(out, "    whyload_ours=%s\n", quoted_values(out->arena, setting, ":"));
    buffer_format(out, "    whyload_all=\":${%s-}:\"\n", name);
    buffer_add(out, "    case $whyload_all in *\"$whyload_ours\"*)\n"
                    "        whyload_all=${whyload_all%%\"$whyload_ours\"*}:${whyload_all#*\"$whyload_ours\"}\n"
                    "        whyload_all=${whyload_all#:}\n");
    buffer_format(out, "        export %s=\"${whyload_all%%:}\"\n", name);
    buffer_format(out, "        [ -n \"$%s$%s\" ] || unset %s\n", name, memory, name);
    buffer_add(out, "    esac\n    unset whyload_ours whyload_all\n");
}

const char *script_to_deactivate(struct arena *arena, const char *prefix, const action_list *settings)
{
    struct buffer out = buffer_new(arena);
    buffer_add(&out, banner);
    EACH (setting, settings) {
        const char *name = setting->subject;
        const char *memory = memory_of(arena, prefix, name);
        buffer_format(&out, "if [ -n \"${%s+set}\" ]; then\n", memory);
        if (setting->kind == ACTION_PREPEND)
            add_removal(&out, setting, memory);
        else
            buffer_format(&out, "    if [ -n \"$%s\" ]; then export %s=\"${%s#=}\"; else unset %s; fi\n", memory, name,
                          memory, name);
        buffer_format(&out, "    unset %s\nfi\n", memory);
    }
    return out.text;
}

bool script_launches_another(struct arena *arena, const char *text, const char *program)
{
    return str_starts(str_after(text, "#!/bin/sh\n"), banner) &&
           !str_has(text, str_format(arena, " %s \"$@\"\n", word_for_script(arena, program)));
}

const char *script_to_launch(struct arena *arena, const char *loader, const char *program, const action_list *settings)
{
    struct buffer out = buffer_new(arena);
    buffer_format(&out, "#!/bin/sh\n%s", banner);
    EACH (setting, settings)
        buffer_format(&out, "%s\n", line_to_set(arena, setting));
    buffer_add(&out, "exec ");
    if (loader)
        buffer_format(&out, "%s ", word_for_script(arena, loader));
    buffer_format(&out, "%s \"$@\"\n", word_for_script(arena, program));
    return out.text;
}
