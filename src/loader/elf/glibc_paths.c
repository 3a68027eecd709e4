#include "base/buffer.h"
#include "base/path.h"
#include "loader/elf/glibc.h"

#include <ctype.h>

/* The length of $NAME or ${NAME} at the start of the text, or 0. */
static size_t token_length(const char *text, const char *name)
{
    if (text[0] != '$')
        return 0;
    if (str_starts(str_after(str_after(text, "${"), name), "}"))
        return strlen(name) + 3;
    const char *rest = str_after(text + 1, name);
    return rest && !isalnum((unsigned char)*rest) && *rest != '_' ? strlen(name) + 1 : 0;
}

bool glibc_has_token(const char *text)
{
    for (text = strchr(text, '$'); text; text = strchr(text + 1, '$'))
        if (token_length(text, "ORIGIN") || token_length(text, "LIB") || token_length(text, "PLATFORM"))
            return true;
    return false;
}

bool glibc_in_default_folder(const struct process *process, const char *path)
{
    EACH (folder, &process->elf->glibc->default_folders)
        if (path_within(path, folder))
            return true;
    return false;
}

static void exclude(struct search_folder *folder, enum outcome exclusion, const char *reason)
{
    folder->exclusion = exclusion;
    folder->reason = reason;
}

static const char *origin_of(struct process *process, const struct module *owner, struct search_folder *folder)
{
    const char *origin = owner ? process_origin(process, owner) : NULL;
    if (origin)
        return origin;
    exclude(folder, OUTCOME_PASSED_OVER, "without /proc the loader cannot tell the program's $ORIGIN");
    return owner ? path_folder(process->arena, owner->object.real_path) : "$ORIGIN";
}

struct search_folder glibc_expand(struct process *process, const struct module *owner, const char *text)
{
    struct search_folder folder = {.path = text};
    if (!strchr(text, '$'))
        return folder;
    struct buffer out = buffer_new(process->arena);
    bool uses_origin = false;
    bool origin_misplaced = false;
    for (const char *at = text; *at;) {
        size_t origin = token_length(at, "ORIGIN");
        size_t lib = token_length(at, "LIB");
        size_t platform = token_length(at, "PLATFORM");
        if (origin)
            buffer_add(&out, origin_of(process, owner, &folder));
        else if (lib || platform)
            buffer_add(&out, lib ? process->elf->glibc->lib_token : process->elf->hwcaps.platform);
        else
            buffer_add_char(&out, *at);
        uses_origin |= origin > 0;
        origin_misplaced |= origin && (at != text || (at[origin] && at[origin] != '/'));
        at += origin + lib + platform ? origin + lib + platform : 1;
    }
    folder.path = out.text;
    bool untrusted =
        owner == process->elf->program && !glibc_in_default_folder(process, path_fold(process->arena, out.text));
    if (process->load.secure && uses_origin && (origin_misplaced || untrusted))
        exclude(&folder, OUTCOME_SECURE_MODE, "a privileged program may not use this $ORIGIN");
    return folder;
}

search_list glibc_path_list(struct process *process, const struct module *owner, const char *text,
                            const char *separators)
{
    search_list list = {0};
    string_list entries = str_split(process->arena, text && *text ? text : NULL, separators);
    struct map seen = {0}; /* TensorFlow's RUNPATH has a thousand entries, nearly all repeats */
    EACH (entry, &entries) {
        if (map_get(&seen, entry))
            continue;
        map_put(process->arena, &seen, entry, &list);
        struct search_folder folder = glibc_expand(process, owner, entry);
        search_list_add(process, &list, folder.path, folder.exclusion, folder.reason);
    }
    return list;
}
