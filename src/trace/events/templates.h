/* What is left of a free-text message once its values are taken out. */
#pragma once

#include "base/buffer.h"

#define TEMPLATE_BLANK "{}"

/* Appends the message without the words that can only be values: ids, long numbers, times. One that
 * opens it or has a label goes, and any other leaves a blank. Short numbers may be names, as in
 * "stage 2", and stay. A long message is cut. */
void template_append(struct buffer *out, struct slice message);

/* These guess, for a caller that then looks at what falls together. Both return false if there was
 * nothing to take out. */
bool template_without_numbers(struct buffer *out, struct slice name);
bool template_without_word(struct buffer *out, struct slice name, size_t position);
