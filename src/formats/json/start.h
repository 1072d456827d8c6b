/* Where the JSON in a file begins. */
#pragma once

#include "formats/input/stream.h"

/* The first line of the head that opens a document, or NULL. */
const char *json_find_document(struct slice head);
/* Moves the stream from its head to the document, and has it count lines. */
void json_skip_title(struct stream *stream, struct slice head, const char *document);
