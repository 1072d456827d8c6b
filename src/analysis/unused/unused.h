/* The operations that were recorded and never mattered: what could be left untraced. */
#pragma once

#include "config/config.h"
#include "result/report.h"

/* An operation matters if it is a root, if it is on the stack of one of the report's findings, or
 * if in some request type it and its callees hold 2% of the time on the critical path, or of the
 * variance. Lists the others in the report's instrumentation. */
void unused_operations_find(const struct trace *traces, size_t count, const struct config *config,
                            struct report *report);
