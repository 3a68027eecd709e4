#include "match/match.h"
#include "cli/cli.h"
#include "collect/gpu/vendors.h"
#include "facts/gpu_vendor.h"

static enum status match_addon(struct arena *arena, struct options *options, const struct release_query *query)
{
    struct addon_match match = {.torch = {.cuda = options->platform.cuda, .python = options->platform.python}};
    const char *problem = addon_match_begin(arena, query, options->torch, &match);
    if (problem)
        return usage_error(arena, "%s", problem);
    struct host host;
    if (open_situation(arena, options, &host) != STATUS_FINE)
        return STATUS_USAGE;
    match.shell = host_shell(&host);
    problem = analyse_torch(&host, &options->request, &match.torch);
    struct gpu gpu = analyse_assumed_gpu(&options->request);
    gpus_detect(&host, &gpu);
    match.vendor = gpu_vendor_here(&gpu);
    host_close(&host);
    if (problem)
        return usage_error(arena, "%s", problem);
    addon_match_assume_os(&options->request.os, &match);
    enum verdict verdict = addon_match_finish(arena, query, &match);
    struct buffer out = buffer_new(arena);
    (options->format == FORMAT_JSON ? report_addon_match_json : report_addon_match_text)(&match, &out);
    return write_output(arena, options->output, out.text) ? STATUS_USAGE : status_of_verdict(verdict);
}

enum status command_match(struct arena *arena, struct options *options)
{
    if (options->request.targets.count != 1)
        return usage_error(arena, "match takes one framework, as in `whyload match torch`");
    if (match_os_mistake(&options->request.os))
        return usage_error(arena, "%s", match_os_mistake(&options->request.os));
    const struct release_query query = release_query_read(arena, options->request.targets.items[0]->name);
    if (match_is_for_addon(arena, &query))
        return match_addon(arena, options, &query);
    struct release_match match = {.platform = options->platform, .lists_all = options->lists_all};
    const char *problem = match_begin(arena, &query, options->torch, &match);
    if (problem)
        return usage_error(arena, "%s", problem);
    struct host host;
    if (open_situation(arena, options, &host) != STATUS_FINE)
        return STATUS_USAGE;
    problem = analyse_platform(&host, &options->request, &match.platform);
    match_assume_os(arena, &options->request.os, &match);
    enum verdict verdict = match_finish(arena, &query, &match);
    struct buffer out = buffer_new(arena);
    (options->format == FORMAT_JSON ? report_match_json : report_match_text)(&match, &out);
    host_close(&host);
    if (problem)
        return usage_error(arena, "%s", problem);
    return write_output(arena, options->output, out.text) ? STATUS_USAGE : status_of_verdict(verdict);
}
