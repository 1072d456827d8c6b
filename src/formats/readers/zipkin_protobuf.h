/* Zipkin v2's protobuf form, from zipkin.proto. It gives the same spans as the JSON form. */
#pragma once

#include "formats/decode/decoder.h"

void zipkin_protobuf_decode(struct decoder *decoder, struct slice message); /* one Span */
