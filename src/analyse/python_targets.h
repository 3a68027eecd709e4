/* Chooses the modules to check, from a name that the user gave or from a whole environment. */
#pragma once

#include "analyse/analyse.h"
#include "collect/target.h"

/* As target_from_module, but the name may also be a distribution's, in any letter case. */
struct resolved_target *target_from_package(struct collector *collector, const char *name, const char *python);
/* target_collect, and then what is known of the packages and the processor. */
void collect_with_packages(struct collector *collector, struct resolved_target *resolved);
/* For struct target_pass. */
const uint64_t *weights_of_named(struct collector *collector, const struct analysis_request *request);
/* Whether a collected import loads native code of its own package. */
bool loads_own_code(const struct target *target);
/* If a collected target was named as a distribution, and its import leaves that one's native code out, as PIL's does
 * pillow's: the target that reaches it. Otherwise null. */
struct resolved_target *target_with_own_code(struct collector *collector, const struct resolved_target *resolved,
                                             const char *python);
/* Adds each distribution that has or loads native code: as a target if it has a fault, and else only by name. */
void survey_environment(struct collector *collector, const struct analysis_request *request, struct facts *facts);
/* Under a root with no Python named, uses the Python of the image's own environment. */
const struct analysis_request *with_python_of_image(struct host *host, const struct analysis_request *request);
