/* A tripwire tells whether a thread passes an address. It is a debug register that only counts: no
 * code changes, no signal comes, and it goes when Pythia does. A zeroed one is not set. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct tripwire {
	uint64_t address;
	int fd; /* negative if the host has refused it */
};

void tripwire_set(struct tripwire *wire, pid_t tid, uint64_t address); /* or moves it */
bool tripwire_was_passed(const struct tripwire *wire);
void tripwire_clear(struct tripwire *wire);
