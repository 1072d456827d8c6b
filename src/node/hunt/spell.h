/* What a source tells the hunter: spells in which a thread was held by one thing, and requests that
 * were answered late. Times are on the clock of the spans; ids are those of our PID namespace. */
#pragma once

#include "node/native/code.h"
#include "result/finding.h"

struct hunt_frame {
	const struct symbol *name; /* NULL if unknown */
	bool is_own;               /* the program's, and not its C or C++ library's */
	/* Gives lines, inlined functions and library calls. It is zero for code that has no file,
	 * as a JIT compiler's. Its module must live as long as the hunter is used. */
	struct code code;
};

/* `address` is where the thread is, for the innermost frame, and else a return address. */
struct hunt_frame hunt_frame_at(const struct target *target, uint64_t address, bool is_innermost);

struct hunt_sample {
	int64_t time_ns;
	int64_t weight_ns;                /* the time that it stands for */
	enum wait_kind wait;              /* WAIT_CPU if the thread ran or could */
	const struct symbol *system_call; /* that it slept in; or NULL */
	const struct hunt_frame *frames;  /* outermost first */
	size_t depth;                     /* 0 if its stack could not be had */
};

struct hunt_thread {
	const struct symbol *service, *name;
	pid_t pid, tid;
};

struct hunt_request {
	const struct symbol *type; /* NULL for work outside any request */
	uint64_t number;           /* tells it from its thread's others; 0 if there is none */
	struct trace_id trace;     /* if it was recorded; else zero */
};

/* One request's stay on a thread, the work between two, or a whole turn of an event loop. One that
 * is shorter than the threshold is worth telling too, as it may have made a request late. */
struct spell {
	struct hunt_thread thread;
	struct hunt_request request; /* of a whole turn: the one that had most of it */
	int64_t start_ns, end_ns;
	bool is_shared;   /* it is a turn in which several requests had a part */
	bool is_cut_off;  /* it still lasted when the run or its process ended */
	bool may_be_idle; /* so it is a stall only if a request has waited for it */

	const struct hunt_sample *samples; /* in order of time; there may be none */
	size_t sample_count;
	int64_t waits_ns[WAIT_KIND_COUNT]; /* all zero to go by the samples */
	struct blocker blocker;            /* who had its lock or its processor, if that is known */
	struct lead_up lead_up;
};

/* A request that took longer than the threshold, from its arrival to its first reply. */
struct late_request {
	struct hunt_thread thread; /* that answered it */
	struct hunt_request request;
	int64_t arrived_ns, read_ns, answered_ns; /* the first two are equal if it did not queue */
	const struct symbol *callee; /* "call 10.0.0.7:5432", if it was set aside for an answer */
};
