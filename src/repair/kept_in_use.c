/* Windows does not delete a program or a DLL that is loaded, but lets it be moved. Such files wait in one folder of the
 * environment, which each later repair or undo tries to empty. */
#include "base/path.h"
#include "host/keep.h"
#include "repair/kept.h"

#include <errno.h>

static const char *waiting_folder(struct arena *arena, const struct install_record *install)
{
    return path_join(arena, install->prefix, KEPT_FOLDER_START "in-use");
}

bool error_may_mean_in_use(const char *path, int error)
{
    return path_is_windows(path) && (error == -EACCES || error == -EBUSY);
}

const char *words_for_file_error(const char *path, int error)
{
    return !error_may_mean_in_use(path, error) ? strerror(-error)
           : error == -EBUSY                   ? "another program has it open"
                                               : "a program is using it, or you may not change it";
}

int kept_remove(struct arena *arena, const struct install_record *install, const char *path)
{
    int error = host_remove(arena, path);
    struct file_status status;
    if (!error_may_mean_in_use(path, error) || host_read_status(arena, path, &status) || status.kind != STATE_FILE)
        return error;
    const char *folder = waiting_folder(arena, install);
    (void)host_make_entry(arena, folder, &(struct file_status){.kind = STATE_FOLDER});
    const char *place = NULL;
    for (size_t number = 1; !place || (!host_read_status(arena, place, &status) && status.kind); number++)
        place = path_join(arena, folder, str_format(arena, "%zu", number));
    if (!host_move_file(arena, path, place))
        return 0;
    (void)host_remove(arena, folder);
    return error;
}

const char *kept_sweep(struct arena *arena, const struct install_record *install)
{
    const char *folder = waiting_folder(arena, install);
    struct file_status status;
    if (host_read_status(arena, folder, &status) || status.kind != STATE_FOLDER)
        return NULL;
    string_list names = {0};
    (void)host_read_names(arena, folder, &names);
    EACH (name, &names)
        (void)host_remove(arena, path_join(arena, folder, name));
    return host_remove(arena, folder) ? folder : NULL;
}
