#include "collect/identity.h"

#include "base/path.h"
#include "base/version.h"
#include "facts/stale_link.h"
#include "host/file.h"
#include "host/own.h"

#include <stdlib.h>

enum { FIRST_PERSON = 1000, NOBODY = 65534, MOST_TASKS = 1 << 20 };

/* Open MPI's come first, since mpirun inside a Slurm job passes Slurm's on too. */
static const char *const task_variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                                {"PMI_RANK", "PMI_SIZE"},
                                                {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

static const char *file_host_name(struct host *host, const char *path)
{
    const char *text = host_read_text(host, path);
    const char *name = text ? str_until(host->arena, text, " \t\r\n") : "";
    return *name ? name : NULL;
}

/* mpirun passes the variables of its own node on to the others. So they count only if Slurm numbered this task. */
static void collect_slurm_names(const struct host *host, struct snapshot *snapshot, const char *rank, const char *ranks)
{
    bool is_slurms_task =
        !rank || (str_eq(rank, own_variable("SLURM_PROCID")) && str_eq(ranks, own_variable("SLURM_STEP_NUM_TASKS")));
    const char *node = own_variable("SLURMD_NODENAME");
    if (host->root || !is_slurms_task || !node || !*node)
        return;
    snapshot->node = node;
    snapshot->step_nodes = snapshot->ranks ? own_variable("SLURM_STEP_NODELIST") : NULL;
}

void identity_collect(struct host *host, struct snapshot *snapshot)
{
    snapshot->host = host->root ? file_host_name(host, "/etc/hostname") : own_host_name(host->arena);
    static const char *const jobs[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    for (size_t i = 0; i < COUNT(jobs) && !snapshot->job; i++)
        snapshot->job = host_getenv(host, jobs[i]);
    if (snapshot->job) /* PBS adds its server's name */
        snapshot->job = str_until(host->arena, snapshot->job, ".");
    for (size_t i = 0; i < COUNT(task_variables); i++) {
        const char *rank = own_variable(task_variables[i][0]);
        const char *ranks = own_variable(task_variables[i][1]);
        if (!rank || !ranks)
            continue;
        size_t count = strtoul(ranks, NULL, 10);
        bool is_shared = count > 1 && count <= MOST_TASKS && strtoul(rank, NULL, 10) < count;
        snapshot->rank = is_shared ? strtoul(rank, NULL, 10) : 0;
        snapshot->ranks = is_shared ? count : 0;
        collect_slurm_names(host, snapshot, rank, ranks);
        return;
    }
    collect_slurm_names(host, snapshot, NULL, NULL);
}

/* From both the inspected environment and our own. */
static void add_variables(struct host *host, string_list *names, const char *variables)
{
    string_list words = str_words(host->arena, variables, " ");
    EACH (word, &words) {
        const char *values[] = {host_getenv(host, word), own_variable(word)};
        for (size_t i = 0; i < COUNT(values); i++)
            if (values[i])
                strings_add_once(host->arena, names, path_name(path_without_end_slashes(host->arena, values[i])));
    }
}

string_list identity_users(struct host *host)
{
    string_list users = {0};
    add_variables(host, &users, "SUDO_USER USER LOGNAME USERNAME HOME USERPROFILE");
    string_list accounts = str_words(host->arena, host_read_text(host, "/etc/passwd"), "\n");
    EACH (account, &accounts) {
        string_list fields = str_split(host->arena, account, ":");
        unsigned long uid = fields.count > 2 ? strtoul(fields.items[2], NULL, 10) : NOBODY;
        if (uid != NOBODY && (uid >= FIRST_PERSON || uid == host->uid))
            list_add(host->arena, &users, fields.items[0]);
    }
    return users;
}

string_list identity_hosts(struct host *host, const struct facts *facts)
{
    string_list hosts = {0};
    const char *names[] = {own_host_name(host->arena), file_host_name(host, "/etc/hostname")};
    for (size_t i = 0; i < COUNT(names); i++)
        if (names[i])
            strings_add_once(host->arena, &hosts, names[i]);
    for (size_t i = 0; facts->stale_repairs && i < facts->stale_repairs->all.count; i++)
        strings_add_once(host->arena, &hosts, facts->stale_repairs->all.items[i]->host);
    add_variables(host, &hosts, "HOSTNAME COMPUTERNAME USERDNSDOMAIN SLURMD_NODENAME SLURM_SUBMIT_HOST PBS_O_HOST");
    EACH (name, &hosts)
        if (!version_is_valid(name)) /* an address has no short form */
            strings_add_once(host->arena, &hosts, str_until(host->arena, name, "."));
    return hosts;
}
