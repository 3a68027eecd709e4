/* Advice that fits a log's platform, from data/cures.tsv. */
#pragma once

#include "rules/context.h"

/* Fills in {name}, {package} and the like. What the text does not show becomes a general word. */
const char *text_for_match(const struct rule_context *context, const char *text, const struct log_match *match);
/* The same for a command. It is empty if a value is not known. */
string_list command_for_match(const struct rule_context *context, const char *words, const struct log_match *match);
/* Adds the fixes of these names that fit the platform, and returns whether there are any. The names are
 * space-separated. */
bool offer_cures(const struct rule_context *context, struct finding *finding, const char *names,
                 const struct log_match *match);
/* The fixes for the library that the match names, if the finding says that it is missing. The match may be null. */
void offer_library_cures(const struct rule_context *context, struct finding *finding, const struct log_match *match);
/* The packages that must change together with PyTorch. A text seldom lists them, and most environments have
 * torchvision. */
const char *addons_in_log(const struct rule_context *context);
/* Takes out of every finding what cannot be done on the platform, and puts the cure for a known library first. */
void rule_log_platform(const struct rule_context *context);
/* What to ask on Windows or macOS. */
string_list question_for_platform(const struct rule_context *context, const struct finding *finding);
