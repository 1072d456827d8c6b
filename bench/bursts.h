/* Times operations inside a program that traces itself.
 *
 * The traced copy times short bursts of each operation in turn. The best burst is the code's own
 * cost, and is held against the target; the median adds what else the machine was doing. */
#pragma once

#include "node/live_plane.h"

#define ROUNDS 200
#define WARM_UP 100 /* untimed, since caches and predictors are cold after the pause */
#define PAUSE_US 10000

/* Stands for the program's own work: nothing may be kept in a register across it. */
#define WORK() __asm__ volatile("" ::: "memory")

struct operation {
	const char *name;
	void (*run)(int count);
	int count;
	bool is_baseline; /* for those that follow */
	double target_ns; /* 0 if there is none */
	double ns[ROUNDS];
};

/* Each round is one request. It prints a table. */
void bursts_time(struct operation *operations, size_t count);

bool bursts_is_traced_copy(int argc, char **argv);
/* Starts that copy, with all options but the command. Exits on failure. */
struct live_plane *bursts_start_copy(struct live_plane_options options);
