/* A span's name is its structure, and stays. But some tracers write values into it. */
#pragma once

#include "trace/span.h"

/* Fills an empty buffer with the name, less the hidden values that the span's attributes give away.
 * Returns whether that differs from the name. */
bool screen_name(struct buffer *out, const struct span *span);
