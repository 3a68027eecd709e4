/* Phrases that several rules share. */
#pragma once

#include "rules/context.h"

/* What the loss affects: the target, or a log's program, since a log does not say which package needs a library. */
const char *words_for_victim(const struct rule_context *context, const struct finding *finding);
enum loss_kind loss_kind_of(const struct request *request);
/* The cause of the note that there is no GPU, with the count of the faults folded into it. */
const char *words_for_no_gpu(struct arena *arena, bool is_image, enum gpu_vendor vendor, size_t waiting);
/* "will not start", "will not use the GPU", and so on. */
const char *words_for_loss(const struct rule_context *context, const struct request *request);
/* An object's file name. */
const char *words_for_object(const struct object *object);
/* "through LD_LIBRARY_PATH", and so on: why this file was the one. */
const char *words_for_route(struct arena *arena, const struct object *object);
/* "libz.so.1 is", or "7 CUDA libraries are". */
const char *words_for_libraries_are(struct arena *arena, const string_list *names);
const char *words_for_count(struct arena *arena, size_t count, const char *one, const char *many);

/* The "needs" line: which libraries, and who asks for them. */
void cite_needs(const struct rule_context *context, struct finding *finding, const request_list *requests);
/* The "searched" line. */
void cite_search(const struct rule_context *context, struct finding *finding, const struct request *request);
/* What the loader met at one place. */
void cite_attempt(const struct rule_context *context, struct finding *finding, const struct attempt *attempt);
