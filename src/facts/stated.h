/* What a user says of a machine, in an option or on the web page. Each reader returns null, or the mistake. */
#pragma once

#include "facts/platform.h"
#include "facts/release_match.h"

const char *stated_driver(struct arena *arena, const char *text, const char **driver);
/* Adds to the list. */
const char *stated_gpu(struct arena *arena, const char *text, device_list *gpus, amd_device_list *amd_gpus);
const char *stated_python(struct arena *arena, const char *text, struct target_platform *platform);
const char *stated_cuda(struct arena *arena, const char *text, struct target_platform *platform);
const char *stated_os(struct arena *arena, const char *text, struct stated_os *os);

struct os_choice {
    const char *word;  /* "ubuntu-24.04" */
    const char *title; /* "Ubuntu 24.04" */
    struct stated_os os;
};

typedef LIST(const struct os_choice *) os_choice_list;

/* All that stated_os takes: the systems, then the distributions, newest first. */
os_choice_list os_choices(struct arena *arena);
