/* What is left of a free-text message once its values are taken out. */
#pragma once

#include "base/buffer.h"

#define TEMPLATE_MAX_BYTES 160
#define TEMPLATE_BLANK "{}"

/* Appends the message's start, with a blank for each word that can only be a value: an id, a long
 * number, a time. Short numbers may be names, as in "stage 2", and stay. */
void template_append(struct buffer *out, struct slice message);

/* These guess, for a caller that then looks at what falls together. Both return false if there was
 * nothing to take out. */
bool template_without_numbers(struct buffer *out, struct slice name);
bool template_without_word(struct buffer *out, struct slice name, size_t position);
