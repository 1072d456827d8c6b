/* What OTLP's two encodings have in common. */
#pragma once

#include "formats/decode/builder.h"

/* Begins a span under the decoder's resource and scope. */
void otlp_span_begin(struct decoder *decoder);
/* Protobuf cannot tell 0 from absent, so neither does OTLP. */
void otlp_span_finish(struct decoder *decoder, int64_t start_ns, int64_t end_ns);
void otlp_set_scope(struct decoder *decoder, struct slice name, struct slice version);

/* Up to 16 bytes, most significant first. A span id is the result's low half. */
struct trace_id otlp_id_from_bytes(struct slice bytes);
