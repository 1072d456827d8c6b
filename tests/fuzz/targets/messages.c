/* What the runtime reads of a traced program's messages: headers, and requests' first bytes. */
#include <ctype.h>

#include "advice/baggage.h"
#include "fuzz/target.h"
#include "runtime/weave/members.h"
#include "wire/protocol.h"

#define HEADER_BYTES 100

static void check_traceparent(struct traceparent parsed)
{
	assert((parsed.trace.high || parsed.trace.low) && parsed.parent);
	char text[TRACEPARENT_LENGTH + 1];
	traceparent_format(parsed, text);
	struct traceparent again;
	bool is_taken = traceparent_parse(text, &again);
	assert(is_taken && again.parent == parsed.parent && again.flags == parsed.flags);
	assert(again.trace.high == parsed.trace.high && again.trace.low == parsed.trace.low);
}

/* What is taken is the one way to write what it holds. */
static bool check_baggage(struct member own)
{
	struct baggage *baggage = NEW(struct baggage, 1);
	bool is_taken = baggage_parse(baggage, own.text, own.length);
	char text[BAGGAGE_TEXT_MAX];
	size_t length = baggage_format(baggage, text);
	assert(length == (is_taken ? own.length : 0) && memcmp(text, own.text, length) == 0);
	free(baggage);
	return is_taken;
}

static void check_passing_on(const char *header)
{
	char out[HEADER_BYTES];
	struct header_writer writer = members_start(out, sizeof(out));
	members_copy(&writer, header, false);
	assert(writer.length == strlen(out) && writer.length <= writer.needed);
	assert(!strpbrk(out, "\r\n") && !members_find_own(out).text);
}

bool fuzz_headers(struct slice input)
{
	char *header = fuzz_string(input);
	struct traceparent traceparent;
	bool is_sound = traceparent_parse(header, &traceparent);
	if (is_sound)
		check_traceparent(traceparent);
	struct member own = members_find_own(header);
	if (own.text)
		is_sound |= check_baggage(own);
	check_passing_on(header);
	free(header);
	return is_sound;
}

bool fuzz_request(struct slice input)
{
	struct message message = { input.data, input.length };
	char type[PROTOCOL_TYPE_MAX];
	size_t length = protocol_type(message, type);
	assert(length < sizeof(type));
	for (size_t i = 0; i < length; i++)
		assert(isprint((unsigned char)type[i]));

	struct traceparent traceparent;
	if (protocol_traceparent(message, &traceparent))
		check_traceparent(traceparent);
	int kinds = protocol_is_failure(message) + protocol_is_tls(message) +
	            protocol_is_multiplexed(message);
	assert(kinds <= 1);
	return length > 0;
}
