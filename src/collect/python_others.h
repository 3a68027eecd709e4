/* Where else a module is installed, and which interpreter and path would import all that was asked for. */
#pragma once

#include "collect/subject.h"

typedef LIST(struct subject *) subject_list;

/* Fills in the subjects' faults and remedy. `chosen` are the folders of --search. */
void python_seek_remedy(const struct collector *collector, const subject_list *subjects, const string_list *chosen);
