/* The evidence of a finding of the kind FINDING_REGRESSION. It owes nothing to the traces. */
#pragma once

#include "result/group.h"

/* One figure, on each side of a comparison. */
struct figures {
	double before, after;
};

enum structure_kind {
	STRUCTURE_SAME,
	STRUCTURE_NEW,
	STRUCTURE_MISSING,
	STRUCTURE_REPEATED,
	STRUCTURE_FEWER,
	STRUCTURE_SERIALISED,
	STRUCTURE_PARALLELISED,
};

/* A change in how one operation calls another. */
struct structure_change {
	enum structure_kind kind;
	struct frame caller;
	struct place call;      /* with a callee, if another process answers it */
	struct figures calls;   /* each time that the caller runs */
	struct figures share;   /* of the caller's requests, those that make the call */
	struct figures overlap; /* of the calls, those that run beside another */
	double time_ns;         /* what it adds to a request that passes the caller */
	double p_value;
};

enum regression_extent {
	EXTENT_PLACE, /* one operation's own time, one change of structure, or a service's links */
	EXTENT_SERVICE,    /* many operations of one service, none of them by enough */
	EXTENT_EVERYWHERE, /* the requests are slower, and the place only has the most of it */
};

struct regression {
	enum regression_extent extent;
	size_t place_count;
	/* The place's mean time on the critical path, in the requests that pass it. */
	struct figures time_ns;
	struct figures requests; /* how many did */
	bool is_pooled;          /* they are of several groups */
	double usual_latency_ns; /* theirs, before */
	/* The part of them that is slower, which is 1 unless it is a minority, and by how much. */
	double hit_share, hit_ns;
	/* Corrected for all that was tested. NAN where the sides were told apart by their latency,
	 * as they then differ by construction. */
	double p_value;
	const struct symbol *condition; /* what the slower requests meet; NULL if they are later */
	struct structure_change structure;
};

const char *structure_kind_name(enum structure_kind kind); /* NULL for STRUCTURE_SAME */
const char *regression_extent_name(enum regression_extent extent);
