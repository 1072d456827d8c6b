#pragma once

#include "base/buffer.h"

/* In the standard alphabet, with padding. */
void base64_append(struct buffer *out, struct slice bytes);

/* Either alphabet, padded or not. `out` needs text.length bytes. Returns the length, or -1. */
ptrdiff_t base64_decode(struct slice text, char *out);
