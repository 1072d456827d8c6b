/* Decodes what a client sends in one request. Unlike a file's, its format is declared, and damage
 * to its outer structure fails it whole. */
#pragma once

#include "formats/decode/decoder.h"

enum message_format {
	MESSAGE_OTLP_PROTOBUF,
	MESSAGE_OTLP_JSON,
	MESSAGE_ZIPKIN_PROTOBUF,
	MESSAGE_ZIPKIN_JSON,
};

/* Fills a zeroed `out`, which must be freed either way. The bytes must be followed by JSON_PADDING.
 * -EINVAL if they are not in the format, and -E2BIG if the gate has run out of parts. */
int message_decode(enum message_format format, struct slice bytes, struct gate *gate,
                   struct decoded *out, struct error *err);
