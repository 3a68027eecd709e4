#include "base/suggestion.h"

static bool differs_by_swap(const char *word, const char *choice)
{
    for (; *word && *word == *choice; word++)
        choice++;
    return word[0] && choice[0] && word[0] == choice[1] && word[1] == choice[0] && str_eq(word + 2, choice + 2);
}

/* An edit distance in half steps: two swapped letters rank before any other typo, and a shortened option before two
 * typos. */
static size_t typing_distance(struct arena *arena, const char *word, const char *choice)
{
    if (differs_by_swap(word, choice))
        return 1;
    size_t distance = 2 * str_distance(arena, word, choice);
    bool is_cut_short = str_starts(word, "--") && strlen(word) > 3 && str_starts(choice, word);
    return !is_cut_short ? distance : distance > 2 ? 3 : 1;
}

const char *suggestion(struct arena *arena, const char *word, const string_list *choices)
{
    const char *nearest = NULL;
    size_t least = strlen(word) > 4 ? 6 : 4;
    EACH (choice, choices) {
        size_t distance = typing_distance(arena, word, choice);
        if (distance < least) {
            least = distance;
            nearest = choice;
        }
    }
    return nearest ? str_format(arena, "; did you mean %s?", nearest) : "";
}
