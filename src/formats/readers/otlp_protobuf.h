/* OTLP's protobuf messages, from opentelemetry/proto/trace/v1/trace.proto. */
#pragma once

#include "formats/chunk.h"
#include "formats/decode/decoder.h"
#include "formats/protobuf/wire.h"

/* TracesData, ResourceSpans and ScopeSpans nest alike. */
enum {
	TAG_RESOURCE_SPANS = WIRE_TAG(1, WIRE_BYTES),
	TAG_GROUP_CONTEXT = WIRE_TAG(1, WIRE_BYTES), /* the resource, or the scope */
	TAG_GROUP_ITEM = WIRE_TAG(2, WIRE_BYTES),    /* a ScopeSpans, or a span */
	TAG_GROUP_SCHEMA_URL = WIRE_TAG(3, WIRE_BYTES),
	TAG_GROUP_LEGACY_ITEM = WIRE_TAG(1000, WIRE_BYTES), /* instrumentation_library_spans */
};

void otlp_protobuf_decode(struct decoder *decoder, enum record_role role, struct slice message);
