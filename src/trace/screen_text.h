/* Finds hidden values in free text, as far as they can be told from the words around them. Each
 * leaves a placeholder. */
#pragma once

#include "base/buffer.h"

/* Appends the text without the values whose labels a glob matches: token=abc, "token": "abc".
 * Returns false, and appends nothing, if it has none. */
bool screen_labelled_values(struct buffer *out, struct slice text);

/* Appends a log's message. Under --no-values it also loses all else that looks like a value. */
void screen_message(struct buffer *out, struct slice message);

/* Appends the text without the value, wherever that is not part of a longer word. */
void screen_occurrences(struct buffer *out, struct slice text, struct slice value);
