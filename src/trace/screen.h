/* Takes out of spans what privacy.h hides. Nothing is changed in place: what differs is copied into
 * the arena. Screening twice does no more than once. Any thread may call. */
#pragma once

#include "trace/trace_set.h"

/* Returns whether the span's name had a value in it. The caller then interns what is in `name`. */
bool screen_span(struct span *span, struct arena *arena, struct buffer *name);
void screen_batch(struct span_batch *batch, size_t first); /* the spans from that index on */
struct attributes screen_resource(struct attributes attributes, struct arena *arena);
