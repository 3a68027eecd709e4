/* NVIDIA's driver, and machines that have no GPU. */
#include "rules/causes.h"
#include "rules/wording.h"

static const char *driver_advice(const struct system *system)
{
    if (system->is_wsl)
        return "install or update the NVIDIA driver in Windows, then run `wsl --shutdown` there; never install one "
               "inside WSL";
    if (system->is_container)
        return "start the container with `--gpus all`: the driver comes from the host, never from the image";
    return "install NVIDIA's driver from your distribution and reboot; CUDA, pip and conda do not bring one";
}

void explain_driver_missing(const struct judge *judge, const request_list *requests)
{
    const struct facts *facts = judge->facts;
    const struct request *first = requests->items[0];
    /* An image gets its driver from the machine that runs it. */
    if (facts->system.is_image && !facts->gpu.sign && (first->need == NEED_START || facts->gpu.demanded)) {
        judge_unknown(
            judge,
            "whether the machine that runs this image supplies NVIDIA's driver; --driver VERSION says that it does",
            command_of(judge->arena, "nvidia-smi", NULL), true);
        return;
    }
    struct finding *finding = start_not_found(judge, "driver-missing", requests, "");
    bool whole = str_starts(first->name, "libcuda.");
    finding->cause = whole ? "NVIDIA's driver library is not installed" : "part of NVIDIA's driver is not installed";
    EACH (request, requests)
        cite_unusable_copies(judge, finding, request);
    if (facts->gpu.sign)
        evidence_add(judge->arena, &finding->evidence, "saw", "%s, so this machine has a GPU", facts->gpu.sign);
    judge_advise(judge, finding, driver_advice(&facts->system), (string_list){0}, true);
    if (!facts->gpu.sign)
        judge_suggest(judge, finding, "on a build machine or login node, add --driver VERSION to take one as present");
}

static void cite_waiting(const struct judge *judge, struct finding *note, const struct finding *folded)
{
    const char *which = folded->libraries.count ? strings_phrase(judge->arena, &folded->libraries, 3) : folded->cause;
    evidence_add(judge->arena, &note->evidence, "waits", "%s: %s", folded->id, which);
}

void rule_gpu_absent(const struct judge *judge)
{
    if (!judge->facts->gpu.matters || judge_expects_gpu(judge))
        return;
    finding_list all = judge->diagnosis->findings;
    judge->diagnosis->findings = (finding_list){0};
    struct finding *note = judge_finding(judge, "gpu-absent", SEVERITY_NOTE, "%s shows no NVIDIA GPU",
                                         judge->facts->system.is_image ? "this root" : "this machine");
    EACH (finding, &all) {
        if (!finding->gpu_only)
            list_add(judge->arena, &judge->diagnosis->findings, finding);
        else if (finding->severity == SEVERITY_ERROR && !str_eq(finding->id, "driver-missing"))
            cite_waiting(judge, note, finding); /* a machine with a GPU has a driver of its own */
    }
    size_t waiting = note->evidence.count;
    if (!waiting) {
        note->cause = str_format(judge->arena, "%s, which is no fault", note->cause);
        return;
    }
    note->cause = str_format(judge->arena, "%s; %s for a machine that has one", note->cause,
                             words_for_count(judge->arena, waiting, "fault waits", "faults wait"));
    string_list command = judge->facts->arguments;
    command.capacity = command.count;
    list_add(judge->arena, &command, "--require-gpu");
    judge_advise(judge, note, "see them in full; with --driver VERSION instead, a driver is taken as present", command,
                 false);
}
