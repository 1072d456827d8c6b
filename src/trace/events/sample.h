/* A bounded number of requests, from which the ways of a log are learned. They come in bursts of
 * neighbours, between which clocks have had no time to drift, spread over the whole log. */
#pragma once

#include "trace/events/runs.h"

struct log_sample {
	VEC(size_t) indices;
	VEC(struct request_rows) requests; /* one for each index; empty until loaded */
};

/* The log's requests must be in order of time. */
void log_sample_choose(struct log_sample *sample, const struct event_log *log);
/* Learns how the log's rows form runs: what their order and their items mean. Then loads them. */
void log_sample_load(struct log_sample *sample, struct event_log *log);
void log_sample_free(struct log_sample *sample);
