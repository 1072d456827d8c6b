/* What agents share to follow a request from process to process, with no byte added to a message.
 *
 * Before it sends, an agent posts a letter under a key that the receiver can work out too. The
 * letter names the request, and has a fingerprint of the message's first bytes. */
#pragma once

#include "wire/flag.h"
#include "wire/sampling.h"

#define WIRE_LETTERS 65536
#define WIRE_DESTINATIONS 1024
#define WIRE_CALL_PREFIX "call " /* of the names of the agent's client spans */

struct wire_letter {
	struct wire_trace trace;
	uint64_t parent; /* the span of the message */
	uint64_t fingerprint;
	uint64_t ticks;
	uint64_t parcel; /* of baggage; or 0 */
	uint64_t root;   /* with `fd`, the sender's own flow, for a queue within its process */
	int32_t fd;
	uint16_t length; /* that the fingerprint covers */
	wire_flag is_recorded;
};

enum wire_address_kind {
	WIRE_ADDRESS_TCP = 1, /* a port */
	WIRE_ADDRESS_UDP,     /* a port */
	WIRE_ADDRESS_UNIX,    /* the hash of a path */
	WIRE_ADDRESS_PIPE,    /* an inode */
};

static inline uint64_t wire_address(enum wire_address_kind kind, uint64_t value)
{
	return value << 3 | kind;
}

static inline uint64_t wire_address_value(uint64_t address)
{
	return address >> 3;
}

static inline uint64_t wire_hash_bytes(const void *bytes, uint64_t length)
{
	uint64_t hash = length;
	for (; length >= 8; length -= 8, bytes = (const char *)bytes + 8) {
		uint64_t word;
		__builtin_memcpy(&word, bytes, 8);
		hash = wire_mix(hash + word);
	}
	uint64_t rest = 0;
	while (length--)
		rest = rest << 8 | ((const uint8_t *)bytes)[length];
	return wire_mix(hash + rest);
}

struct wire_flows {
	/* Written by the node. Every request reads the first three, so they lie together. */
	wire_flag messages_start_requests;
	wire_flag hides_request_text; /* see public_type.h */
	wire_flag has_letters;        /* agents set it too, with their first */
	wire_flag marks_exchanges;    /* with other hosts, so that a server can join their traces */
	uint64_t letter_life_ticks;
	uint64_t hot_ticks; /* the least mean time between two calls of a probe; 0 for no limit */

	/* Written by both: ports that are listened on, a bit each. */
	uint64_t listening[65536 / 64];

	/* Written by agents. */
	uint32_t encrypted, multiplexed; /* connections whose requests cannot be told apart */
	uint32_t handed_over; /* requests that another thread answered, out of the blue */
	wire_flag has_too_many_names;
	uint64_t destinations[WIRE_DESTINATIONS]; /* addresses on this host that requests sent to */
	uint64_t letter_keys[WIRE_LETTERS];
	struct wire_letter letters[WIRE_LETTERS];
};
