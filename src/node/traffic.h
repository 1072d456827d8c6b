/* The traffic that cannot be told apart into requests and their types, from either vantage. */
#pragma once

#include "base/warnings.h"

struct obscure_traffic {
	bool is_seen_from_outside; /* and so without the agent's remedies */
	uint64_t encrypted;        /* connections; from outside, requests */
	uint64_t multiplexed;      /* connections */
	bool has_too_many_names;
};

void traffic_warn(struct obscure_traffic traffic, struct warnings *warnings);
