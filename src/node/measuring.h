/* The node's side of threads measuring their own usage (wire/usage.h): the switch, the answers to
 * the processes' pleas, and the cost. All zeroes is its first state. */
#pragma once

#include "base/warnings.h"
#include "binary/module.h"
#include "node/roster.h"

struct measuring {
	/* Shared with the thread that reads the rings. */
	uint32_t reading_cost_ns; /* 0 until it is first switched on, or if it is impossible */
	bool counts_blocks;
	uint8_t sample_shift;
	double cost_ns, unsampled_cost_ns; /* so far */

	bool is_prepared;
	struct module_cache *modules;
	uint64_t answered_pleas[WIRE_PROCESSES];
	uint32_t refused_serials[WIRE_PROCESSES];
	uint64_t refused_count;
};

struct plea {
	union wire_plea wire;
	uint16_t slot;
	pid_t pid;
};

typedef VEC(struct plea) plea_list;

void measuring_free(struct measuring *measuring);
void measuring_switch(struct measuring *measuring, struct wire_region *shared, bool on,
                      uint8_t sample_shift);
void measuring_charge(struct measuring *measuring, uint32_t cost_ns);

plea_list measuring_list_pleas(const struct measuring *measuring, const struct roster *roster);
/* It may stop the process's threads for a moment. The rings can be read meanwhile. */
void measuring_answer(struct measuring *measuring, struct wire_region *shared, struct plea plea);

void measuring_warn(const struct measuring *measuring, struct warnings *warnings);
