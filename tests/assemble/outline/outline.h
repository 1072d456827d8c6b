/* Traces as one line of text, so that a test can state their whole shape:
 *
 *     request(query[rows=3] cache:lookup! @retried ~notify?); second request
 *
 * Children stand in brackets, and a service is named where it changes. @ marks an event, ~ work
 * that nobody waits for, ! a failure and ? an unfinished span. */
#pragma once

#include "trace/trace.h"

/* The text lasts until the next call. */
const char *outline(const struct trace *traces, size_t count);
