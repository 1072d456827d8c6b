/* The span: the one shape that every source is brought into, be it a trace file, the SDK or a
 * probe. What a span points to lives in the arena of its batch or trace set. */
#pragma once

#include "trace/id.h"
#include "trace/resource.h"

/* Times lie between 0 and this, so that sums and differences of a few cannot overflow. Sources
 * refuse or flag others. It falls in the year 2116. */
#define TIME_MAX_NS (INT64_MAX / 2)

#define SPAN_NONE UINT32_MAX

enum span_kind { /* OTLP's numbers */
	SPAN_KIND_UNSPECIFIED,
	SPAN_KIND_INTERNAL,
	SPAN_KIND_SERVER,
	SPAN_KIND_CLIENT,
	SPAN_KIND_PRODUCER,
	SPAN_KIND_CONSUMER,
};

/* As the tag span.kind has them. The first is NULL. */
extern const char *const span_kind_names[SPAN_KIND_CONSUMER + 1];

enum span_status { /* OTLP's numbers */
	SPAN_STATUS_UNSET,
	SPAN_STATUS_OK,
	SPAN_STATUS_ERROR,
};

enum span_flag {
	/* Set by the source. */
	SPAN_ASYNC = 1 << 0,      /* follows from its parent, which does not wait for it */
	SPAN_UNTIMED = 1 << 1,    /* its start is unknown; both times are 0 */
	SPAN_UNFINISHED = 1 << 2, /* its end is unknown: the start, or when it was last seen */
	SPAN_SHARED_ID = 1 << 3,  /* a server span that reuses its client's id (Zipkin, B3) */
	SPAN_INSTANT = 1 << 4,    /* a point event: it divides its parent's own time */
	SPAN_WIDE_ID = 1 << 5,    /* its trace id was written with 128 bits */
	SPAN_SEARCHED = 1 << 10,  /* its probe was on only for a while, during a search */
	SPAN_KERNEL = 1 << 11,    /* a state of its parent's thread: see wait.h */
	SPAN_SAMPLED = 1 << 12,   /* made of stack samples; most calls of its function have none */

	/* Set by assembly. */
	SPAN_REMOTE = 1 << 6,    /* a synchronous call's far end: its parent's own time is a link */
	SPAN_ORPHAN = 1 << 7,    /* its parent is missing, or a cycle was cut here */
	SPAN_SYNTHETIC = 1 << 8, /* made to hold several top-level spans; not in the input */
	SPAN_PRESUMED_ASYNC = 1 << 9, /* SPAN_ASYNC is inferred; the source did not say so */
};

/* A log record within a span. Kept for conversion and the page; analysis does not look at it. */
struct span_event {
	int64_t time_ns;
	const char *name; /* often a whole message, hence no symbol */
	struct attributes attributes;
};

/* A span that began directly in a forked branch has, outermost branch first, an event at the time
 * of the fork, and another at that of the join if there was one. Their attribute numbers the
 * branch. */
#define FORK_EVENT "pythia.fork"
#define JOIN_EVENT "pythia.join"
#define BRANCH_KEY SYMBOL("branch")

/* An attribute of the root of a trace that was still open when its run was ended: its age then. */
#define CUT_OFF_KEY SYMBOL("pythia.cut_off_after_us")

/* A reference to a span that is not the parent, perhaps in another trace. */
struct span_link {
	struct trace_id trace;
	uint64_t span;
	struct attributes attributes;
};

/* What most spans lack, or most commands do not need. Any pointer may be NULL. */
struct span_extras {
	const char *trace_state; /* W3C tracestate, which may carry the sampling threshold */
	const char *status_message;
	const struct symbol *scope_name, *scope_version;
	const struct span_event *events;
	const struct span_link *links;
	uint32_t event_count, link_count;
};

struct span {
	struct trace_id trace;
	uint64_t id, parent_id;
	int64_t start_ns, end_ns; /* Unix time, corrected for clock skew */
	int64_t shift_ns;         /* the correction: the source said start_ns - shift_ns */
	const struct symbol *name;
	const struct resource *resource;
	struct attributes attributes;
	const struct span_extras *extras; /* may be NULL */
	uint32_t probe_cost_ns;           /* of its own time, what went into recording */
	uint32_t thread;      /* the id of the one that began it, as its process knows it; or 0 */
	uint32_t parent;      /* set by assembly: an index into the trace, or SPAN_NONE */
	uint32_t descendants; /* set by assembly: they follow it in the trace */
	uint16_t flags;       /* enum span_flag */
	uint8_t kind;         /* enum span_kind */
	uint8_t status;       /* enum span_status */
};

static inline int64_t span_duration_ns(const struct span *span)
{
	return span->end_ns - span->start_ns;
}
