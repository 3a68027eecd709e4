/* From a log to a diagnosis, alone or together with a machine. */
#pragma once

#include "analyse/analyse.h"
#include "explain/text/log.h"

/* From the text alone, plus any driver, GPUs and system that the request names. Does not inspect this machine. */
struct analysis explain_log(struct arena *arena, const struct analysis_request *request, const struct log *log);
/* Checks on this machine what the log says has failed, and the request's targets; then joins the two. */
struct analysis explain_log_here(struct host *host, const struct analysis_request *request, const struct log *log);
/* Adds what the log shows to a machine's analysis. If both have a finding, the machine's is kept, with the log's lines
 * as evidence. A log with no known message changes nothing. */
void explain_join(struct arena *arena, struct analysis *analysis, const struct log *log);
