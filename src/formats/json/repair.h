/* Second chances for JSON that a strict parser refuses. */
#pragma once

#include "base/buffer.h"

/* Appends `text` with what real producers get wrong put right: control characters and unknown
 * escapes in strings are escaped; NaN, Infinity and numbers beyond 64 bits become strings; commas
 * before a closing bracket go. Returns whether characters had to be replaced, which happens to
 * invalid UTF-8 and lone surrogates. */
bool json_repair(struct buffer *out, struct slice text);

/* Appends what is whole of a record that was cut off, with its brackets closed. A span that is not
 * whole is dropped. Appends nothing if the record had not reached any list of spans. Returns false
 * if it is nested beyond JSON_MAX_DEPTH. */
bool json_salvage(struct buffer *out, struct slice text);
