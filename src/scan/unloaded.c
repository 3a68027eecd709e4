#include "rules/wording.h"
#include "scan/findings.h"

enum { MOST_NAMED = 6 };

/* Files with the same problem, and its different descriptions. */
struct group {
    string_list paths;
    string_list details;
};

static void add_to(struct arena *arena, struct group *group, const char *path, const char *detail)
{
    list_add(arena, &group->paths, path);
    strings_add_once(arena, &group->details, detail);
}

static void add_finding(struct arena *arena, struct diagnosis *diagnosis, const struct group *group,
                        struct finding finding, const char *advice)
{
    finding.targets = group->paths;
    if (advice)
        list_add(arena, &finding.fixes, NEW(arena, struct fix, .summary = advice));
    if (group->paths.count)
        list_add(arena, &diagnosis->findings, arena_copy(arena, &finding, sizeof finding));
}

static void check_foreign(struct arena *arena, const struct scan_facts *seen, struct diagnosis *diagnosis, bool wanted)
{
    struct group group = {0};
    EACH (file, &seen->foreign)
        if (file->is_wanted == wanted)
            add_to(arena, &group, file->path, file->built_for);
    size_t count = group.paths.count;
    struct finding finding = {
        .kind = FINDING_WRONG_ARCHITECTURE,
        .severity = wanted ? SEVERITY_ERROR : SEVERITY_NOTE,
        .loss = wanted ? words_for_count(arena, count, "command will not start", "commands will not start")
                       : words_for_count(arena, count, "file was not checked", "files were not checked"),
        .cause = str_format(arena, "%s built for %s, and this system for %s", count == 1 ? "it is" : "they are",
                            strings_phrase(arena, &group.details, MOST_NAMED), seen->system)};
    add_finding(arena, diagnosis, &group, finding, wanted ? "replace each with a build for this system" : NULL);
}

/* Only a warning: some packages carry an optional module for each of several Pythons. */
static void check_other_python(struct arena *arena, const struct scan_facts *seen, struct diagnosis *diagnosis)
{
    struct group group = {0};
    EACH (file, &seen->for_other_python)
        add_to(arena, &group, file->path, file->built_for);
    size_t count = group.paths.count;
    struct finding finding = {
        .kind = FINDING_PYTHON_ABI_MISMATCH,
        .severity = SEVERITY_WARNING,
        .loss = words_for_count(arena, count, "extension module will not import", "extension modules will not import"),
        .cause = str_format(arena, "%s built for Python %s, in the folder of another",
                            count == 1 ? "it is" : "they are", strings_phrase(arena, &group.details, MOST_NAMED))};
    add_finding(arena, diagnosis, &group, finding, "install the packages again, with this environment's own pip");
}

/* What we may not read, we could not load either; but another user might. */
static void check_unreadable(struct arena *arena, const struct scan_facts *seen, struct diagnosis *diagnosis)
{
    struct group group = {0};
    EACH (each, &seen->unreadable) {
        add_to(arena, &group, each->path, each->reason);
        if (each->is_top)
            list_add(
                arena, &diagnosis->unknowns,
                NEW(arena, struct unknown, .what = str_format(arena, "what %s holds: %s", each->path, each->reason),
                    .command = command_of(arena, seen->is_windows ? "icacls" : "ls -ld", each->path), .decides = true));
    }
    struct finding finding = {.kind = FINDING_ACCESS_DENIED,
                              .severity = SEVERITY_WARNING,
                              .loss = words_for_count(arena, group.paths.count, "file or folder was not checked",
                                                      "files or folders were not checked"),
                              .cause = strings_join(arena, &group.details, "; ")};
    add_finding(arena, diagnosis, &group, finding, "scan as a user who may read them, or accept them with --ignore");
}

static void check_in_cloud(struct arena *arena, const struct scan_facts *seen, struct diagnosis *diagnosis)
{
    struct group group = {0};
    EACH (path, &seen->in_cloud)
        add_to(arena, &group, path, "stored only in the cloud");
    struct finding finding = {
        .kind = FINDING_ACCESS_DENIED,
        .severity = SEVERITY_NOTE,
        .loss = words_for_count(arena, group.paths.count, "file was not checked", "files were not checked"),
        .cause = "stored only in the cloud, and a scan downloads nothing"};
    add_finding(arena, diagnosis, &group, finding,
                "in Explorer, choose \"Always keep on this device\", and scan again");
}

static void check_idle(struct arena *arena, const struct idle_files *idle, struct diagnosis *diagnosis)
{
    if (!idle->paths.count)
        return;
    bool is_one = idle->paths.count == 1;
    struct finding *finding =
        NEW(arena, struct finding, .kind = idle->libraries.count ? FINDING_LIBRARY_MISSING : FINDING_SYMBOL_MISSING,
            .severity = SEVERITY_WARNING, .targets = idle->paths, .libraries = idle->libraries,
            .cause = str_format(arena, "%s %s has %s, and that no import was seen to load", idle->package->name,
                                idle->package->version,
                                words_for_count(arena, idle->paths.count, "file that will not load by itself",
                                                "files that will not load by themselves")));
    if (idle->libraries.count)
        evidence_add(arena, &finding->evidence, EVIDENCE_NEEDS, "%s",
                     strings_phrase(arena, &idle->libraries, MOST_NAMED));
    evidence_add(arena, &finding->evidence, EVIDENCE_NOTE, "if you use %s, `whyload check FILE` tells more",
                 is_one ? "it" : "one");
    list_add(arena, &diagnosis->findings, finding);
}

/* A wrong folder, or an image that was not unpacked, must not pass a gate. */
static void check_emptiness(struct arena *arena, const struct scan_facts *seen, struct diagnosis *diagnosis)
{
    if (seen->programs || seen->libraries || seen->packages || diagnosis->unknowns.count)
        return;
    list_add(arena, &diagnosis->unknowns,
             NEW(arena, struct unknown,
                 .what = str_format(arena, "whether anything loads: no program or library was checked below %s",
                                    strings_phrase(arena, &seen->folders, MOST_NAMED)),
                 .command = command_of(arena, seen->is_windows ? "dir" : "ls -l", seen->folders.items[0]),
                 .decides = true));
}

struct diagnosis rules_judge_unloaded(struct arena *arena, const struct scan_facts *seen)
{
    struct diagnosis diagnosis = {0};
    check_foreign(arena, seen, &diagnosis, true);
    check_foreign(arena, seen, &diagnosis, false);
    check_other_python(arena, seen, &diagnosis);
    check_unreadable(arena, seen, &diagnosis);
    check_in_cloud(arena, seen, &diagnosis);
    EACH (idle, &seen->idle)
        check_idle(arena, idle, &diagnosis);
    check_emptiness(arena, seen, &diagnosis);
    list_add_all(arena, &diagnosis.unknowns, &seen->open_imports);
    return diagnosis;
}
