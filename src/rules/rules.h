/* Facts in, findings out. No rule reads a file; what more it needs, it asks the target's inquiry. */
#pragma once

#include "facts/facts.h"
#include "facts/finding.h"

struct diagnosis rules_judge(struct arena *arena, const struct facts *facts);
