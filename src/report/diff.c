#include "report/diff.h"

#include "base/json.h"
#include "base/path.h"
#include "report/style.h"

#include <stdint.h>

enum { SCHEMA = 1, MOST_GROUPS = 10, MOST_DIFFERENCES = 20, MOST_RANGES = 40, MOST_NAMES = 4, WIDEST_LABEL = 24 };

static bool is_pair(const struct cluster *cluster)
{
    return cluster->places.count == 2;
}

static size_t count_nodes(const group_list *groups)
{
    size_t count = 0;
    EACH (group, groups)
        count += group->names.count;
    return count;
}

static const char *names_of(struct arena *arena, const struct group *group)
{
    return names_as_ranges(arena, group, MOST_RANGES);
}

static const char *state_of(struct arena *arena, const struct group *group)
{
    static const char *const states[] = {
        [VERDICT_OK] = "ok", [VERDICT_BROKEN] = "broken", [VERDICT_UNKNOWN] = "undecided"};
    EACH (diff_key, &group->profile->diff_keys)
        if (diff_key->topic == TOPIC_FINDING && group->profile->verdict == VERDICT_BROKEN)
            return str_format(arena, "broken (%s)", diff_key->name);
    return states[group->profile->verdict];
}

static const char *headline_of(struct arena *arena, const struct cluster *cluster)
{
    const struct group *usual = cluster->groups.items[0];
    size_t count = count_nodes(&cluster->groups);
    if (cluster->groups.count == 1 && is_pair(cluster))
        return str_format(arena, "%s differ in nothing that affects loading; both are %s",
                          strings_phrase(arena, &usual->names, 2), state_of(arena, usual));
    if (cluster->groups.count == 1)
        return str_format(arena, "%zu nodes differ in nothing that affects loading", count);
    if (is_pair(cluster))
        return str_format(arena, "%s is %s, and %s is %s", names_of(arena, usual), state_of(arena, usual),
                          names_of(arena, cluster->groups.items[1]), state_of(arena, cluster->groups.items[1]));
    return str_format(arena, "%zu nodes fall into %zu groups", count, cluster->groups.count);
}

static const char *group_in_words(struct arena *arena, const struct group *group)
{
    if (!group->profile)
        return str_format(arena, "%s: %s", names_of(arena, group), group->problem);
    return str_format(arena, "%s: %zu %s, %s", names_of(arena, group), group->names.count,
                      group->names.count == 1 ? "node" : "nodes", state_of(arena, group));
}

static bool has_several_targets(const struct group *group)
{
    size_t count = 0;
    EACH (diff_key, &group->profile->diff_keys)
        count += diff_key->topic == TOPIC_TARGET;
    return count > 1;
}

static const char *title_of(struct arena *arena, const struct group *group, const struct difference *difference)
{
    const char *start = difference->topic == TOPIC_BUILD ? "the file of " : "";
    bool needs_target = difference->target && has_several_targets(group);
    return str_format(arena, "%s%s%s%s", start, strings_phrase(arena, &difference->names, MOST_NAMES),
                      needs_target ? ", for " : "", needs_target ? difference->target : "");
}

static const char *side_of(const struct difference *difference, size_t side)
{
    static const char *const absences[] = {[TOPIC_TARGET] = "not there, or not checked",
                                           [TOPIC_FINDING] = "no such finding",
                                           [TOPIC_PACKAGE] = "not installed, or not used",
                                           [TOPIC_VARIABLE] = "not set",
                                           [TOPIC_LIBRARY] = "not loaded",
                                           [TOPIC_BUILD] = "not loaded"};
    if (difference->sides[side])
        return difference->sides[side];
    return absences[difference->topic] ? absences[difference->topic] : "none";
}

static bool are_fit_labels(const char *const labels[2])
{
    return strlen(labels[0]) <= WIDEST_LABEL && strlen(labels[1]) <= WIDEST_LABEL && !str_eq(labels[0], labels[1]);
}

/* What each side is called beside its values. */
static void label_sides(struct arena *arena, const struct cluster *cluster, const struct group *group,
                        const char *labels[2])
{
    labels[0] = is_pair(cluster) ? names_of(arena, cluster->groups.items[0]) : "usual";
    labels[1] = is_pair(cluster) ? names_of(arena, group) : "odd";
    if (!are_fit_labels(labels)) {
        labels[0] = path_name(labels[0]);
        labels[1] = path_name(labels[1]);
    }
    if (!are_fit_labels(labels)) {
        labels[0] = "first";
        labels[1] = "second";
    }
}

static const char *more_in_words(struct arena *arena, size_t count, size_t most, const char *things)
{
    return count > most ? str_format(arena, "Of %zu %s, --json lists the other %zu.", count, things, count - most)
                        : NULL;
}

static void add_headline(const struct report *report, struct buffer *out, enum style style, const char *tag,
                         const char *text)
{
    buffer_format(out, "%s%s ", out->length ? "\n" : "", styled(report, style, tag));
    add_wrapped(report, out, text, strlen(tag) + 1, 2);
}

static void add_differences(const struct report *report, const struct cluster *cluster, const struct group *group,
                            struct buffer *out)
{
    struct arena *arena = report->arena;
    const char *labels[2];
    label_sides(arena, cluster, group, labels);
    size_t width = strlen(labels[strlen(labels[1]) > strlen(labels[0])]) + 2;
    for (size_t i = 0; i < group->differences.count && i < MOST_DIFFERENCES; i++) {
        const struct difference *difference = group->differences.items[i];
        buffer_format(out, "  %s%s\n", styled(report, STYLE_STRONG, title_of(arena, group, difference)),
                      difference->explains ? styled(report, STYLE_ERROR, " (this explains the failure)") : "");
        for (size_t side = 0; side < 2; side++) {
            buffer_format(out, "    %s%*s", styled(report, STYLE_FAINT, labels[side]),
                          (int)(width - strlen(labels[side])), "");
            add_wrapped(report, out, side_of(difference, side), width + 4, width + 4);
        }
    }
    const char *more = more_in_words(arena, group->differences.count, MOST_DIFFERENCES, "differences");
    if (more)
        buffer_format(out, "  %s\n", more);
}

void report_diff_text(const struct report *report, const struct cluster *cluster, struct buffer *out)
{
    struct arena *arena = report->arena;
    bool differ = cluster->groups.count > 1;
    add_headline(report, out, differ ? STYLE_WARNING : STYLE_GOOD,
                 differ ? "differ:" : "same:", headline_of(arena, cluster));
    for (size_t i = 0; i < cluster->groups.count && i <= MOST_GROUPS; i++) {
        if (!is_pair(cluster))
            add_headline(report, out, i ? STYLE_WARNING : STYLE_GOOD,
                         i ? "odd:" : "usual:", group_in_words(arena, cluster->groups.items[i]));
        add_differences(report, cluster, cluster->groups.items[i], out);
    }
    const char *more = more_in_words(arena, cluster->groups.count - 1, MOST_GROUPS, "odd groups");
    if (more)
        buffer_format(out, "\n%s\n", more);
    EACH (group, &cluster->unread)
        add_headline(report, out, STYLE_ERROR, "not compared:", group_in_words(arena, group));
}

static void add_table(struct arena *arena, const struct cluster *cluster, const struct group *group, struct buffer *out)
{
    const char *labels[2];
    label_sides(arena, cluster, group, labels);
    buffer_format(out, "\n| What | %s | %s |\n|---|---|---|\n", report_markdown_prose(arena, labels[0]),
                  report_markdown_prose(arena, labels[1]));
    EACH (difference, &group->differences)
        buffer_format(out, "| %s%s | %s | %s |\n", report_markdown_prose(arena, title_of(arena, group, difference)),
                      difference->explains ? " **(this explains the failure)**" : "",
                      report_markdown_prose(arena, side_of(difference, 0)),
                      report_markdown_prose(arena, side_of(difference, 1)));
}

void report_diff_markdown(const struct report *report, const struct cluster *cluster, struct buffer *out)
{
    struct arena *arena = report->arena;
    buffer_format(out, "## whyload diff: %s\n\n%s\n", cluster->groups.count > 1 ? "differ" : "same",
                  report_markdown_prose(arena, headline_of(arena, cluster)));
    for (size_t i = 0; i < cluster->groups.count; i++) {
        if (!is_pair(cluster))
            buffer_format(out, "\n### %s: %s\n", i ? "odd" : "usual",
                          report_markdown_prose(arena, group_in_words(arena, cluster->groups.items[i])));
        if (i)
            add_table(arena, cluster, cluster->groups.items[i], out);
    }
    EACH (group, &cluster->unread)
        buffer_format(out, "\n### not compared: %s\n", report_markdown_prose(arena, group_in_words(arena, group)));
}

static struct json *add_group(struct arena *arena, struct json *array, const struct group *group)
{
    struct json *item = json_add(arena, array, NULL, json_new(arena, JSON_OBJECT));
    json_add(arena, item, "nodes", json_strings(arena, &group->names));
    json_add_text(arena, item, "ranges", names_as_ranges(arena, group, SIZE_MAX));
    return item;
}

static void add_difference(struct arena *arena, struct json *array, const struct difference *difference)
{
    struct json *item = json_add(arena, array, NULL, json_new(arena, JSON_OBJECT));
    json_add_text(arena, item, "topic", topic_name(difference->topic));
    json_add(arena, item, "names", json_strings(arena, &difference->names));
    json_add_text(arena, item, "target", difference->target);
    json_add_text(arena, item, "usual", difference->sides[0]);
    json_add_text(arena, item, "here", difference->sides[1]);
    json_add(arena, item, "explains", json_boolean(arena, difference->explains));
}

void report_diff_json(const struct report *report, const struct cluster *cluster, struct buffer *out)
{
    struct arena *arena = report->arena;
    struct json *top = json_new(arena, JSON_OBJECT);
    json_add(arena, top, "schema", json_integer(arena, SCHEMA));
    json_add(arena, top, "same", json_boolean(arena, cluster->groups.count == 1));
    struct json *groups = json_add(arena, top, "groups", json_new(arena, JSON_ARRAY));
    EACH (group, &cluster->groups) {
        struct json *item = add_group(arena, groups, group);
        json_add_text(arena, item, "verdict", verdict_name(group->profile->verdict));
        struct json *differences = json_add(arena, item, "differences", json_new(arena, JSON_ARRAY));
        EACH (difference, &group->differences)
            add_difference(arena, differences, difference);
    }
    struct json *unread = json_add(arena, top, "not_compared", json_new(arena, JSON_ARRAY));
    EACH (group, &cluster->unread)
        json_add_text(arena, add_group(arena, unread, group), "problem", group->problem);
    json_print(out, top);
}
