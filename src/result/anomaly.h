/* What is said of one flow that was compared with its peers. Like a finding, it owes nothing to the
 * traces. */
#pragma once

#include "result/group.h"
#include "trace/id.h"

#define ANOMALY_SCORE_MIN 1.0 /* below it, a flow is ordinary */

enum anomaly_profile {
	PROFILE_TIME,
	PROFILE_COVERAGE,
};

/* What the suspect did. */
enum anomaly_clue {
	CLUE_TIME,         /* took more of the flow's time than usual */
	CLUE_EXTRA_CALL,   /* ran, where it usually does not */
	CLUE_MISSING_CALL, /* left out a call that it usually makes */
	CLUE_UNFINISHED,   /* never returned */
	CLUE_RARE_TYPE,    /* began a flow that has too few peers to be compared */
};

struct ranked_flow {
	struct id_text trace;
	const struct symbol *group;
	double latency_ns;
	double score;
	enum anomaly_clue clue;
	struct frame suspect;
	struct frame missing;     /* a call that only the neighbour made; or NULL names */
	struct id_text neighbour; /* the flow that it was compared with; or empty */
	bool is_neighbour_good;
	double distance; /* from the neighbour */
};

/* The evidence of a finding of the kind FINDING_ANOMALY. */
struct anomaly {
	struct ranked_flow worst;
	size_t alike;      /* the flows of its type that share its clue; 0 if unknown */
	size_t flow_count; /* the unusual flows that have this suspect */
};

const char *anomaly_clue_name(enum anomaly_clue clue);
const char *anomaly_profile_name(enum anomaly_clue clue); /* of the profile that shows the clue */
