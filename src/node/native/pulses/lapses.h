/* Joins a lapse to the samples that were taken during it. The results are the hunter's spells and
 * late requests, but for their functions' names. */
#pragma once

#include "node/collector.h"
#include "node/hunt/spell.h"
#include "node/native/pulses/vigil.h"
#include "wire/hunt.h"

#define NOTABLE_PARTS 4 /* sampling begins after one of so many parts of the threshold */

struct raw_spell {
	struct spell spell; /* without its samples */
	VEC(struct raw_sample) samples;
	struct stack holder_stack;
	bool is_of_loop;     /* its request came to an event loop, which may have gone on */
	bool is_of_function; /* whose call is its request: the type is yet to be found */
	bool has_served;     /* its thread has had a request */
};

struct raw_sample {
	struct hunt_sample sample; /* without its frames */
	struct stack stack;
};

/* A zeroed one is ready. */
struct haul {
	VEC(struct raw_spell) spells;
	VEC(struct late_request) lates;
};

void haul_free(struct haul *haul);

struct lapse_context {
	struct collector *collector;
	struct wire_timeline timeline;
	uint64_t threshold_ticks;
	bool is_cut_off;
};

void lapse_haul_in(const struct lapse_context *context, const struct wire_lapse *lapse,
                   struct vigil *vigil, struct haul *haul);
