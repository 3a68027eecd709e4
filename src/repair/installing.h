/* Runs the installers of a repair, and undoes their work. Calls return null, or an error message. */
#pragma once

#include "host/job.h"
#include "repair/install_plan.h"
#include "repair/store.h"

/* Before a task's first command: records its environment in the journal, and keeps that environment's files. */
const char *installing_prepare(const struct store *store, struct journal *journal, const struct install_task *task);
const char *installing_run(const struct store *store, struct journal *journal, const struct install_task *task,
                           const string_list *command);
/* After the last task: records what has changed, and discards the other files. Adds the top-level modules that have
 * changed to the set. */
const char *installing_settle(const struct store *store, struct journal *journal, struct map *modules);

/* Why the installs cannot be undone. For an interrupted repair, this also finds which packages it changed. */
const char *installs_check_undo(const struct store *store, const struct journal *journal);
const char *installs_undo(const struct store *store, const struct journal *journal, evidence_list *notes);
/* Deletes the old files. */
const char *installs_discard(const struct store *store, const struct journal *journal, evidence_list *notes);

/* Runs the job with our own variables, whatever situation is being repaired. `settings` are NAME=value, or a NAME to
 * unset, parted by spaces. With `output`, the job is captured. */
const char *installing_start(struct arena *arena, struct job job, const char *settings, const char **output);
/* "ended with status 1" */
const char *words_for_job_status(struct arena *arena, int status);
/* The last line that is not empty, or null. */
const char *last_line_of(struct arena *arena, const char *output);
