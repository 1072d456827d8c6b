/* Where the JSON in a file begins. */
#pragma once

#include "formats/json/split.h"

/* The first line of the head that opens a document, or NULL. */
const char *json_find_document(struct slice head);
/* Moves the stream past any title. `needs_scopes` is the splitter's. */
struct json_splitter *json_start_splitting(struct stream *stream, struct slice head,
                                           const char *document, bool needs_scopes);
