#include "scan/findings.h"

#include "base/buffer.h"
#include "base/path.h"
#include "rules/wording.h"

#include <stdlib.h>

enum { MOST_NAMED = 6 };

/* A finding, and what it is said of. */
struct entry {
    struct finding *finding;
    const struct judged_cause *cause; /* null if it is worded for all of its files already */
    bool stops_all;
    size_t place;
};

struct tally {
    struct arena *arena;
    struct scan_facts *seen;
    LIST(struct entry *) entries;
    struct map by_cause;
    struct diagnosis diagnosis;
};

static void sort_once_each(string_list *list)
{
    strings_sort(list);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!kept || !str_eq(list->items[kept - 1], list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static bool is_accepted(struct tally *tally, const struct finding *finding, const string_list *files)
{
    if (!kinds_have(&tally->seen->ignored_kinds, finding->kind))
        return false;
    EACH (file, files)
        map_put(tally->arena, &tally->seen->ignored, file, tally);
    return true;
}

/* Where each file's own note counts the faults that wait for a GPU, one note counts them all. */
static void merge_waiting(struct arena *arena, struct finding *note, const struct finding *other, bool is_image)
{
    EACH (line, &other->evidence) {
        bool is_new = true;
        EACH (known, &note->evidence)
            is_new &= !str_eq(known->text, line->text);
        if (is_new)
            list_add(arena, &note->evidence, line);
    }
    if (!note->fixes.count)
        note->fixes = other->fixes;
    size_t waiting = 0;
    EACH (line, &note->evidence)
        waiting += line->kind == EVIDENCE_WAITS;
    if (waiting)
        note->cause = words_for_no_gpu(arena, is_image, note->vendor, waiting);
}

/* Findings of different causes are one if they say the same, apart from naming their examples. */
static const char *key_of(struct arena *arena, const struct finding *finding, const struct judged_cause *cause)
{
    if (finding->kind == FINDING_GPU_ABSENT)
        return finding_id(finding);
    struct buffer key = buffer_new(arena);
    buffer_format(&key, "%s %d %s\n", finding_id(finding), finding->severity, finding->cause);
    /* Merge if each file gets the same message, or if the fault is the driver's, whichever library shows it. */
    if (finding->predicate || finding_in_family(finding, FAMILY_DRIVER))
        return key.text;
    EACH (library, &finding->libraries)
        if (!str_eq(path_name(library), path_name(cause->example)))
            buffer_format(&key, "\n%s", library);
    EACH (line, &finding->evidence)
        if (line->file && !str_eq(line->file, cause->example))
            buffer_format(&key, "\n%s", line->file);
    return key.text;
}

static void add_entry(struct tally *tally, struct finding *finding, const struct judged_cause *cause)
{
    list_add(tally->arena, &tally->entries,
             NEW(tally->arena, struct entry, .finding = finding, .cause = cause, .stops_all = cause && cause->stops_all,
                 .place = tally->entries.count));
}

static void doubt(struct arena *arena, struct finding *finding, const struct judged_cause *cause)
{
    finding->severity = SEVERITY_WARNING;
    if (cause->doubt == DOUBT_UNUSED) {
        evidence_add(arena, &finding->evidence, EVIDENCE_NOTE, "nothing here shows that it is ever used");
        return;
    }
    if (!finding->gpu_only)
        finding_set_loss(finding, str_format(arena, "%s will not load by itself", cause->example));
    evidence_add(arena, &finding->evidence, EVIDENCE_NOTE,
                 "it loads if the program that opens it has that library already; check --host PROGRAM tells");
}

static void add_finding(struct tally *tally, struct finding *finding, const struct judged_cause *cause)
{
    struct arena *arena = tally->arena;
    if (is_accepted(tally, finding, &cause->files))
        return;
    if (cause->doubt && finding->severity == SEVERITY_ERROR)
        doubt(arena, finding, cause);
    const char *key = key_of(arena, finding, cause);
    struct entry *entry = map_get(&tally->by_cause, key);
    if (!entry) {
        finding->targets = (string_list){0};
        add_entry(tally, finding, cause);
        entry = list_last(&tally->entries);
        map_put(arena, &tally->by_cause, key, entry);
    }
    if (finding->kind == FINDING_GPU_ABSENT)
        merge_waiting(arena, entry->finding, finding, tally->seen->is_image);
    EACH (library, &finding->libraries)
        strings_add_once(arena, &entry->finding->libraries, library);
    entry->stops_all &= cause->stops_all;
    list_add_all(arena, &entry->finding->targets, &cause->files);
}

/* The example may need only some of the libraries that lie in the folder. */
static void add_other_libraries(struct arena *arena, const struct judged_cause *cause)
{
    string_list others = {0};
    EACH (library, &cause->libraries) {
        bool is_named = false;
        EACH (finding, &cause->diagnosis.findings)
            is_named |= strings_have(&finding->libraries, library);
        if (!is_named)
            list_add(arena, &others, library);
    }
    if (!others.count || !cause->diagnosis.findings.count)
        return;
    struct finding *first = cause->diagnosis.findings.items[0];
    evidence_add(arena, &first->evidence, EVIDENCE_ALSO, "%s from there, which the other files need",
                 strings_phrase(arena, &others, MOST_NAMED));
    list_add_all(arena, &first->libraries, &others);
}

static void add_cause(struct tally *tally, const struct judged_cause *cause)
{
    add_other_libraries(tally->arena, cause);
    EACH (finding, &cause->diagnosis.findings)
        add_finding(tally, finding, cause);
    EACH (unknown, &cause->diagnosis.unknowns) {
        if (!map_get(&tally->by_cause, unknown->what))
            list_add(tally->arena, &tally->diagnosis.unknowns, unknown);
        map_put(tally->arena, &tally->by_cause, unknown->what, tally);
    }
}

static const char *loss_for_all(struct arena *arena, const struct entry *entry)
{
    const struct finding *finding = entry->finding;
    const char *fate = "are affected";
    if (finding->severity == SEVERITY_ERROR && finding->gpu_only)
        fate = "will not work on the GPU";
    else if (finding->severity == SEVERITY_ERROR && entry->stops_all)
        fate = "will not load";
    else if (entry->cause->doubt == DOUBT_HOST)
        fate = "will not load by themselves";
    else if (entry->cause->is_loose)
        fate = "are not complete by themselves";
    return str_format(arena, "%zu files %s", finding->targets.count, fate);
}

static void cite_files(struct arena *arena, struct finding *finding, const char *example)
{
    evidence_list rest = finding->evidence;
    finding->evidence = (evidence_list){0};
    evidence_add(arena, &finding->evidence, EVIDENCE_FILES, "%s", strings_phrase(arena, &finding->targets, MOST_NAMED));
    if (example)
        evidence_add(arena, &finding->evidence, EVIDENCE_EXAMPLE, "%s", example)->file = example;
    list_add_all(arena, &finding->evidence, &rest);
}

static void word_for_all(struct arena *arena, const struct entry *entry)
{
    struct finding *finding = entry->finding;
    sort_once_each(&finding->targets);
    if (!entry->cause)
        cite_files(arena, finding, NULL);
    if (!entry->cause || entry->cause->is_import || finding->targets.count == 1 || finding->kind == FINDING_GPU_ABSENT)
        return;
    finding_set_loss(finding, loss_for_all(arena, entry));
    if (entry->cause->is_loose)
        finding->cause = "each needs symbols that only a program that opens it could supply";
    else if (finding->predicate)
        finding->cause = str_format(arena, "each %s", finding->predicate);
    cite_files(arena, finding, entry->cause->example);
}

static int compare_entries(const void *a, const void *b)
{
    const struct entry *first = *(struct entry *const *)a;
    const struct entry *second = *(struct entry *const *)b;
    if (first->finding->severity != second->finding->severity)
        return first->finding->severity < second->finding->severity ? -1 : 1;
    if (first->finding->targets.count != second->finding->targets.count)
        return first->finding->targets.count > second->finding->targets.count ? -1 : 1;
    return first->place < second->place ? -1 : first->place > second->place;
}

struct diagnosis rules_judge_scan(struct arena *arena, struct scan_facts *seen)
{
    struct tally tally = {.arena = arena, .seen = seen};
    EACH (cause, &seen->causes)
        add_cause(&tally, cause);
    struct diagnosis unloaded = rules_judge_unloaded(arena, seen);
    EACH (unknown, &unloaded.unknowns)
        if (map_add(arena, &tally.by_cause, unknown->what))
            list_add(arena, &tally.diagnosis.unknowns, unknown);
    EACH (finding, &unloaded.findings)
        if (!is_accepted(&tally, finding, &finding->targets))
            add_entry(&tally, finding, NULL);
    EACH (entry, &tally.entries)
        word_for_all(arena, entry);
    if (tally.entries.count)
        qsort((void *)tally.entries.items, tally.entries.count, sizeof *tally.entries.items, compare_entries);
    EACH (entry, &tally.entries)
        list_add(arena, &tally.diagnosis.findings, entry->finding);
    EACH (unknown, &tally.diagnosis.unknowns)
        if (unknown->decides)
            tally.diagnosis.verdict = VERDICT_UNKNOWN;
    if (tally.entries.count && tally.entries.items[0]->finding->severity == SEVERITY_ERROR)
        tally.diagnosis.verdict = VERDICT_BROKEN;
    return tally.diagnosis;
}
