/* What a span's thread used, from its timeline. */
#pragma once

#include "assemble/kernel/timeline.h"

/* Adds the metrics that the timeline has whole for the span's time. */
void span_metrics_add(struct span *span, const struct timeline *thread, struct arena *arena);
