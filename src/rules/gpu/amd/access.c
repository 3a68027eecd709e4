/* /dev/kfd and the render nodes: who may open them, and containers and jobs that were not given them. */
#include "rules/gpu/amd/stack.h"

typedef LIST(const struct device_node *) node_list;

static const char *paths_in_words(struct arena *arena, const node_list *nodes)
{
    string_list paths = {0};
    EACH (node, nodes)
        list_add(arena, &paths, node->path);
    return strings_phrase(arena, &paths, 3);
}

static const char *how_to_pass_in(const char *container)
{
    if (str_eq(container, "Apptainer"))
        return "start the container with `--rocm`";
    if (str_eq(container, "enroot"))
        return "mount /dev/kfd and /dev/dri into the container; under Slurm, also ask for a GPU with `--gres=gpu:1`";
    if (str_eq(container, "Kubernetes"))
        return "ask for a GPU in the pod's resources, with `amd.com/gpu: 1` under limits";
    return "start the container with `--device /dev/kfd --device /dev/dri` (rootless Podman: also `--group-add "
           "keep-groups`)";
}

/* Apptainer and enroot have no cgroup of their own: they run in the job's. */
static void explain_withheld(const struct rule_context *context, const struct amd_stack *stack, const node_list *nodes)
{
    struct arena *arena = context->arena;
    const char *container = context->facts->system.container;
    const char *paths = nodes->count ? paths_in_words(arena, nodes) : "every GPU";
    bool is_absent = nodes->count && !nodes->items[0]->exists;
    struct finding *finding = NULL;
    if (container && (is_absent || str_has_word("Docker Kubernetes", container))) {
        finding = amd_finding(context, stack, FINDING_CONTAINER_NO_GPU, "no AMD GPU was passed into this container");
        evidence_add(arena, &finding->evidence, EVIDENCE_SAW, "%s %s, though /sys shows that the host has a GPU",
                     is_absent ? "a /dev without" : "a device cgroup that denies", paths);
        fix_add_advice(context, finding, "%s", how_to_pass_in(container));
    } else if (is_absent) {
        finding = amd_finding(context, stack, FINDING_GPU_HIDDEN, "amdgpu is loaded, but %s %s not there", paths,
                              nodes->count == 1 ? "is" : "are");
        fix_add_advice(
            context, finding,
            "give this sandbox or chroot /dev/kfd and /dev/dri; in a systemd service, turn PrivateDevices= off");
    } else {
        finding =
            amd_finding(context, stack, FINDING_ACCESS_DENIED, "a device cgroup keeps this process from %s", paths);
        fix_add_advice(context, finding, "on a cluster, ask the scheduler for a GPU, as with `srun --gres=gpu:1`");
        fix_add_advice(context, finding, "in a systemd service, list /dev/kfd and the render node under DeviceAllow=");
    }
}

/* In a container only the number counts: its own /etc/group says nothing about the host's nodes. */
static void advise_container_groups(const struct rule_context *context, struct finding *finding, const node_list *nodes)
{
    struct arena *arena = context->arena;
    string_list ids = {0};
    EACH (node, nodes)
        strings_add_once(arena, &ids, str_format(arena, "%u", node->group->id));
    if (str_eq(context->facts->system.container, "Kubernetes"))
        fix_add_advice(context, finding, "put `supplementalGroups: [%s]` in the pod's securityContext",
                       strings_join(arena, &ids, ", "));
    else if (strings_have(&ids, "65534")) /* how a user namespace shows a group that it does not map */
        fix_add_advice(context, finding,
                       "start the container with Podman's `--group-add keep-groups`, as a user who is in the host's "
                       "group render");
    else
        fix_add_advice(context, finding,
                       "start the container with `--group-add %s` (rootless Podman: `--group-add keep-groups`)",
                       strings_join(arena, &ids, " --group-add "));
}

static void advise_groups(const struct rule_context *context, struct finding *finding, const node_list *nodes)
{
    struct arena *arena = context->arena;
    const char *user = nodes->items[0]->group->user;
    string_list all = {0};
    string_list to_join = {0};
    EACH (node, nodes) {
        strings_add_once(arena, &all, node->group->name);
        if (!node->group->has_user || !user)
            strings_add_once(arena, &to_join, node->group->name);
    }
    const char *names = strings_phrase(arena, to_join.count ? &to_join : &all, 3);
    if (!to_join.count) {
        evidence_add(arena, &finding->evidence, EVIDENCE_SAW, "that %s is in %s, but joined after this session began",
                     user, names);
        fix_add_advice(context, finding, "log out and in again; restart a tmux server or a service too");
        if (all.count == 1)
            fix_add_command(context, finding, "start a shell that has the group",
                            command_of(arena, "newgrp", all.items[0]), false);
        return;
    }
    evidence_add(arena, &finding->evidence, EVIDENCE_SAW, "that only root and the group%s %s may",
                 all.count > 1 ? "s" : "", strings_phrase(arena, &all, 3));
    if (context->facts->system.lacks_root || !user) {
        fix_add_advice(context, finding, "ask an administrator to add %s to %s, then log in again",
                       user ? user : "this user", names);
        fix_add_advice(context, finding, "on a cluster, ask the scheduler for a GPU, as with `srun --gres=gpu:1`");
        return;
    }
    string_list command = command_of(arena, "usermod -aG", strings_join(arena, &to_join, ","));
    list_add(arena, &command, user);
    fix_add_command(context, finding, str_format(arena, "join %s, then log out and in again", names), command, true);
}

static void explain_denied(const struct rule_context *context, const struct amd_stack *stack, const node_list *nodes)
{
    bool has_own_groups = str_has_word("Docker Kubernetes", context->facts->system.container);
    bool is_policy = true;
    bool has_groups = true;
    EACH (node, nodes) {
        is_policy &= node->barrier == BARRIER_POLICY;
        has_groups &= node->group && node->group->id && (node->group->name || has_own_groups);
    }
    struct finding *finding = amd_finding(context, stack, FINDING_GPU_NO_PERMISSION, "this user may not open %s",
                                          paths_in_words(context->arena, nodes));
    if (is_policy) {
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "a mode that lets every user in");
        fix_add_advice(context, finding, "%s",
                       has_own_groups ? "if the host has SELinux, run `setsebool container_use_devices=true` there"
                                      : "allow them in the SELinux or AppArmor policy that confines this program");
    } else if (has_groups) {
        (has_own_groups ? advise_container_groups : advise_groups)(context, finding, nodes);
    } else {
        fix_add_question(context, finding,
                         "have udev give them to the group render with mode 0660, and join it; this shows their owner",
                         command_of(context->arena, "ls -lL /dev/kfd", "/dev/dri/"));
    }
}

void explain_amd_nodes(const struct rule_context *context, const struct amd_stack *stack)
{
    struct arena *arena = context->arena;
    const struct amd_gpu *amd = &context->facts->gpu.amd;
    node_list all = {0};
    node_list denied = {0};
    node_list withheld = {0};
    bool has_one = false;
    if (amd->kfd)
        list_add(arena, &all, amd->kfd);
    EACH (device, &amd->devices) {
        has_one |= !device->render || !node_is_withheld(device->render);
        if (device->render)
            list_add(arena, &all, device->render);
    }
    EACH (node, &all) {
        if (node_is_withheld(node) && (node == amd->kfd || !has_one))
            list_add(arena, &withheld, node);
        else if (!node_is_withheld(node) && node->denied)
            list_add(arena, &denied, node);
    }
    if (withheld.count || !has_one)
        explain_withheld(context, stack, &withheld);
    if (denied.count)
        explain_denied(context, stack, &denied);
}
