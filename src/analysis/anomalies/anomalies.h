/* Ranks flows by how unlike their peers they are, and names the function that sets each apart.
 * docs/anomalies.md has the method. */
#pragma once

#include "config/config.h"
#include "result/report.h"
#include "trace/selection.h"

/* Adds groups, findings, the ranking and a verdict to the report. `good` may be empty. */
void anomalies_find(const struct selection *examined, const struct selection *good,
                    const struct config *config, struct report *report);
/* The same, after taking out of both the spans that not every request records. */
void anomalies_find_in_recording(struct selection *examined, struct selection *good,
                                 const struct config *config, struct report *report);
