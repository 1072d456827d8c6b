/* Names requests by the agent's rules, and draws those of a busy type that become traces. */
#pragma once

#include "base/map.h"
#include "base/symbol.h"
#include "base/vec.h"
#include "wire/protocol.h"

#define DOUBTED_WORDS 256

struct request_type {
	const struct symbol *name;
	int64_t counted_since_ns;
	double seen, kept;
	uint8_t sample_shift;
};

/* Set the first, and zero the rest. */
struct request_types {
	double kept_per_s; /* of each type; may be INFINITY */
	VEC(struct request_type) all;
	struct map index;
	uint64_t doubted[DOUBTED_WORDS]; /* hashes of first words that may have been data */
	bool has_overflowed;
};

void request_types_free(struct request_types *types);

/* It is valid until the next call. `port` is the server's. */
struct request_type *request_types_find(struct request_types *types, struct message message,
                                        uint16_t port);
/* Whether the message begins as an earlier request did. */
bool request_types_know(const struct request_types *types, struct message message, uint16_t port);
/* The requests that this one stands for; 0 if it is sampled out. `lot` is a random number. */
double request_types_draw(const struct request_types *types, struct request_type *type,
                          int64_t now_ns, uint64_t lot);
