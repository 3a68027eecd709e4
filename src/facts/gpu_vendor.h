/* Whose GPUs a machine has, and whose a target uses. */
#pragma once

#include "facts/facts.h"

/* "AMD", and "ROCm". Null for VENDOR_UNKNOWN. */
const char *gpu_vendor_name(enum gpu_vendor vendor);
const char *gpu_vendor_api(enum gpu_vendor vendor);

/* Both count a GPU that is assumed. A card is any GPU that is not integrated. */
bool gpu_has_any(const struct gpu *gpu, enum gpu_vendor vendor);
bool gpu_has_card(const struct gpu *gpu, enum gpu_vendor vendor);
/* The vendor whose builds suit this machine, or VENDOR_UNKNOWN. An integrated GPU counts only if a GPU is demanded. */
enum gpu_vendor gpu_vendor_here(const struct gpu *gpu);
/* Whether a build for this vendor should reach a GPU: the vendor has one here, or one is demanded and nobody has. */
bool gpu_is_expected(const struct gpu *gpu, enum gpu_vendor vendor);
/* One GPU of that vendor, a card if there is one. */
const char *gpu_in_words(struct arena *arena, const struct gpu *gpu, enum gpu_vendor vendor);

bool load_uses_vendor(const struct load *load, enum gpu_vendor vendor);
/* A program may have a back end for each of several vendors. The load may be a simulated one. */
bool target_uses_vendor(const struct target *target, const struct load *load, enum gpu_vendor vendor);
/* The first that it uses, or VENDOR_UNKNOWN. */
enum gpu_vendor target_vendor(const struct target *target, const struct load *load);
