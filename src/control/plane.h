/* A plane is what the loop steers: it lists points, switches them, and hands over what they
 * recorded and what that cost. Live processes are one plane; a recording is another. */
#pragma once

#include "base/error.h"
#include "trace/trace.h"

enum point_kind {
	POINT_SPAN,     /* records spans of this name; instants too */
	POINT_VARIABLE, /* records the attribute of this name */
	POINT_KERNEL, /* records threads' states, for a share of the time and not of the requests */
};

#define KERNEL_SERVICE "kernel" /* of those points */

/* Spans of the threads and children that a request starts. No point records them. */
#define THREAD_NAME "(thread)"
#define CHILD_PROCESS_NAME "(child process)"

/* An attribute that a call to another host shares with the request that it is there. */
#define EXCHANGE_KEY SYMBOL("pythia.exchange")
/* The size of a large request to an unmodified program. It does not tell which code is slow. */
#define REQUEST_BYTES_KEY SYMBOL("request.bytes")

/* A point is known by its kind, service and name, however many places and processes share them. */
struct point {
	enum point_kind kind;
	const struct symbol *service, *name;
	const struct symbol *file; /* NULL if unknown */
	uint32_t line;
	bool skeleton; /* always on, for every request; every other point starts off */
	bool is_found; /* by exploring, and so surveyed only for a search that has led to it */
	bool is_leaf;  /* exploring would find nothing beneath it */
	bool is_call;  /* to another process; the functions that wait for it are worth finding */
	bool is_withdrawn;    /* it cannot be turned on any more, being too hot or refused */
	double records_per_s; /* what a kernel point costs while it is on; 0 until it has been */
};

#define SAMPLE_SHIFT_MAX 16

struct point_switch {
	uint32_t point; /* an index into the plane's points */
	bool on;
	uint8_t sample_shift; /* on for one request in 2^sample_shift: see trace.sample_depth */
};

/* Totals since the start, and unit costs. */
struct plane_usage {
	double record_cost_ns; /* what recording one span costs the traced process */
	double record_bytes;
	uint64_t records;       /* spans and values recorded */
	uint64_t dropped;       /* records lost */
	double watching_ns;     /* what it has cost to tell the requests in a program's I/O */
	double kernel_ns;       /* what the kernel's points have cost */
	int64_t process_cpu_ns; /* used by the traced processes; 0 if unknown */
};

/* The points on a stack that was sampled during a request; or those that a function calls. */
struct sighting {
	const struct trace *trace; /* one of the observation's; or NULL, and then: */
	uint32_t caller;
	bool is_hunted;         /* nobody asked for it: its request was slower than a threshold */
	const uint32_t *points; /* with those of their variables */
	size_t point_count;
};

/* What the loop wants to know of points that are not listed yet. */
struct exploration {
	/* Sample threads that have been in one request this long; 0 for none. */
	int64_t scout_after_ns;
	const uint32_t *callers; /* read what these call */
	size_t caller_count;
};

/* What a plane has seen since it was last asked. It owns the arrays, until it is asked again.
 * All times are on the clock of the spans. */
struct observation {
	const struct point *points; /* all known so far; later lists only add to the end */
	size_t point_count;
	const struct trace *traces; /* requests that have ended, each handed over once */
	size_t trace_count;
	const struct sighting *sightings;
	size_t sighting_count;
	bool can_explore;
	int64_t now_ns;
	int64_t settled_ns; /* requests that began before this have been handed over, unless hung */
	/* Requests that began at or after this saw every switch so far. It lies after `now_ns` for
	 * as long as a switch is still being made. */
	int64_t switched_ns;
	struct plane_usage usage;
	bool last; /* nothing more will come, unless a recording is rewound */
	/* For a recording: when it is rewound, the same requests come again this much later. */
	int64_t period_ns;
};

struct plane {
	/* Waits a short while for more to happen. Returns 0, or a negative errno. */
	int (*observe)(struct plane *plane, struct observation *out, struct error *err);
	/* A switch also holds for processes that start later. */
	void (*apply)(struct plane *plane, const struct point_switch *switches, size_t count);
	void (*explore)(struct plane *plane, struct exploration exploration); /* may be NULL */
};
