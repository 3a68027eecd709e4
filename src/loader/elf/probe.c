#include "base/path.h"
#include "loader/elf/model.h"

#include <errno.h>

void probe_refuse_damaged(struct attempt *attempt, const struct image *image, const char *damage)
{
    probe_refuse(attempt, OUTCOME_CORRUPT, damage);
    attempt->content = image_content(image);
}

const char *probe_other_machine(struct process *process, const struct image *image)
{
    return str_format(process->arena, "is built for %s", elf_machine_name(process->arena, image->elf));
}

static void deny(struct process *process, struct attempt *attempt, const char *barrier, bool is_file)
{
    const struct node *node = host_find(process->host, barrier).node;
    attempt->outcome = OUTCOME_DENIED;
    attempt->barrier = barrier;
    attempt->barrier_is_file = is_file;
    attempt->barrier_is_ours = node && node->uid == process->host->uid;
    attempt->detail =
        is_file ? "may not be read" : str_format(process->arena, "lies behind %s, which may not be entered", barrier);
    if (node)
        attempt->detail = str_format(process->arena, "%s (mode %03o, owner %u; the program runs as user %u)",
                                     attempt->detail, node->mode & 0777, node->uid, process->elf->uid);
}

/* We were denied access. A setuid program runs as another user, who may have it. */
static void deny_us(struct process *process, struct attempt *attempt, const char *barrier, bool is_file)
{
    deny(process, attempt, barrier, is_file);
    if (process->elf->uid != process->host->uid || process->elf->gid != process->host->gid) {
        attempt->outcome = OUTCOME_UNSEEN;
        attempt->detail = "may not be read by this user, but the program runs as another";
    }
}

static void describe_absence(struct process *process, struct attempt *attempt, struct found found)
{
    attempt->outcome = OUTCOME_BROKEN_LINK;
    if (found.error == EACCES) {
        deny_us(process, attempt, path_folder(process->arena, found.real_path), false);
    } else if (found.link && found.error == ELOOP) {
        attempt->detail = "is a link in a loop";
    } else if (found.link) {
        attempt->detail =
            str_format(process->arena, "is a link that leads to %s, which does not exist", found.real_path);
    } else if (host_is_folder(process->host, path_folder(process->arena, attempt->path))) {
        attempt->outcome = OUTCOME_ABSENT;
        attempt->detail = "does not exist";
    } else {
        attempt->outcome = OUTCOME_NO_FOLDER;
        attempt->detail =
            found.error == ENOENT ? "is in a folder that does not exist" : "is below something that is not a folder";
    }
}

struct image *probe_open(struct process *process, struct attempt *attempt, int *error)
{
    struct found found = host_find(process->host, attempt->path);
    struct image *image = catalog_image(process->catalog, process->host, found);
    *error = image ? EACCES : found.error;
    attempt->real_path = image ? image->real_path : NULL;
    if (!image) {
        describe_absence(process, attempt, found);
        return NULL;
    }
    if (image->error == EACCES) {
        deny_us(process, attempt, image->real_path, true);
        return NULL;
    }
    const char *barrier = process->elf->uid == process->host->uid
                              ? NULL
                              : host_barrier_for(process->host, image->real_path, process->elf->uid, process->elf->gid);
    if (barrier) {
        deny(process, attempt, barrier, str_eq(barrier, image->real_path));
        return NULL;
    }
    *error = 0;
    return image;
}

void search_list_add(struct process *process, search_list *list, const char *path, enum outcome exclusion,
                     const char *reason)
{
    const char *as_written = path;
    path = path_without_end_slashes(process->arena, path);
    const struct search_folder *twin = map_get(&list->by_path, path);
    if (twin && twin->exclusion == exclusion)
        return;
    list_add(process->arena, list,
             NEW(process->arena, struct search_folder, .path = path, .as_written = as_written, .exclusion = exclusion,
                 .reason = reason));
    if (!twin || !exclusion)
        map_put(process->arena, &list->by_path, path, list_last(list));
}

void probe_excluded(struct process *process, struct request *request, struct attempt attempt, enum outcome exclusion,
                    const char *reason)
{
    const struct image *image = catalog_sound_image(process->catalog, process->host, attempt.path);
    if (!image || !elf_same_machine(image->elf, process->elf->interpreter->image->elf))
        return;
    attempt.outcome = exclusion;
    attempt.detail = str_format(process->arena, "is there, but %s", reason);
    probe_record(process, request, attempt);
}
