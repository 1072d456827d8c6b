/* What a thread can learn of its own usage, where the kernel cannot be watched.
 *
 * It opens nothing in /proc: even for a moment, a descriptor could be closed, replaced or inherited
 * by the doing of another thread. */
#pragma once

#include <sys/resource.h>

#include "wire/clock.h"
#include "wire/record.h"

/* Since the thread began. The narrow counts wrap around. */
struct wire_usage {
	uint64_t cpu_ns;
	uint32_t page_faults;
	uint32_t sleeps;
	uint32_t blocks_read, blocks_written; /* from and for storage, of 512 bytes */
};

/* The `point` of a WIRE_USAGE record. */
enum wire_reading {
	WIRE_READING_FIRST, /* the thread takes up the span */
	WIRE_READING_NEXT,  /* what it has used since its last reading was for the span */
	WIRE_READING_MISSED,
};

/* It lies where `parent` would. */
#define WIRE_USAGE_RECORD (WIRE_SHORT_RECORD + sizeof(struct wire_usage))

/* Makes two system calls, and may set errno. */
static inline bool wire_usage_read(struct wire_usage *out)
{
	struct rusage counts;
	struct timespec cpu; /* the times in `counts` can be a whole tick old */
	if (getrusage(RUSAGE_THREAD, &counts) || clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu))
		return false;
	*out = (struct wire_usage){
		.cpu_ns = (uint64_t)cpu.tv_sec * 1000000000 + cpu.tv_nsec,
		.page_faults = counts.ru_minflt + counts.ru_majflt,
		.sleeps = counts.ru_nvcsw,
		.blocks_read = counts.ru_inblock,
		.blocks_written = counts.ru_oublock,
	};
	return true;
}

/* A seccomp filter might kill a process for those calls, so it asks the node first, and again after
 * each filter that it installs. A plea is never zero. */
union wire_plea {
	struct {
		uint32_t serial;         /* of the process */
		uint32_t filters : 31;   /* that the agent has seen it install */
		uint32_t is_watched : 1; /* the agent will see the next one too */
	};
	uint64_t bits;
};
