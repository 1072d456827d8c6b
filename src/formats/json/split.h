/* Cuts JSON into records: one document, JSON lines, or documents end to end. */
#pragma once

#include "formats/chunk.h"

struct json_splitter;

/* Without `needs_scopes`, OTLP spans need not wait for a scope that follows them. */
struct json_splitter *json_splitter_new(struct stream *stream, bool needs_scopes);
void json_splitter_free(struct json_splitter *splitter);

/* Fills an empty chunk. Returns false once the stream has no more. */
bool json_split(struct json_splitter *splitter, struct chunk *chunk);
