#pragma once

#include "base/buffer.h"

/* In the standard alphabet, with padding. */
void base64_append(struct buffer *out, struct slice bytes);
