/* The processes that the sentry may sample, by their slots in the region. Any thread may admit one;
 * all else is the sentry's. */
#pragma once

#include "inject/target.h"
#include "wire/region.h"

struct quarries {
	const struct wire_region *shared;
	uint64_t admitted[WIRE_PROCESSES]; /* the serial << 32 | the pid here */
	struct module_cache *modules;
	VEC(struct quarry_target) opened;
	int64_t swept_ns, longest_pause_ns;
};

struct quarry_target {
	uint64_t admission;
	struct target *target;
};

void quarries_init(struct quarries *quarries, const struct wire_region *shared); /* a zeroed one */
void quarries_free(struct quarries *quarries);

void quarries_admit(struct quarries *quarries, uint32_t slot, uint32_t serial, pid_t pid);
pid_t quarries_pid(const struct quarries *quarries, uint32_t slot); /* 0 unless it is admitted */
/* Also of one that has ended; or its own word for it, if it is not admitted. */
pid_t quarries_last_pid(const struct quarries *quarries, uint32_t slot);

struct target *quarries_open(struct quarries *quarries, uint32_t slot); /* or NULL */
void quarries_close_ended(struct quarries *quarries); /* it looks only now and then */
int64_t quarries_longest_pause_ns(struct quarries *quarries);
