/* What speaks against a flow, and the examinations that find it. */
#pragma once

#include "analysis/anomalies/peers.h"
#include "result/finding.h"

struct suspicion {
	const struct flow *flow;
	const struct peers *peers;
	double score; /* ANOMALY_SCORE_MIN is the edge of the ordinary, whatever the clue */
	enum anomaly_clue clue;
	const struct flow *neighbour; /* may be NULL */
	double distance;
	uint32_t path;    /* the suspect, which the flow has visited */
	uint32_t missing; /* a call that only the neighbour made; or PATH_NONE */
	size_t alike;     /* the flows that share the clue, this one included; 0 if unknown */
};

/* Each takes one suspicion per flow of `peers`, and replaces those that it can better. */
void examine_time(const struct peers *peers, struct suspicion *suspicions);
void examine_coverage(const struct peers *peers, struct suspicion *suspicions);
void examine_unfinished(const struct peers *peers, struct suspicion *suspicions);

struct ranked_flow suspicion_summarize(const struct suspicion *suspicion);
struct example suspicion_example(const struct suspicion *suspicion);
/* All of a finding but its examples and its group's latency. */
struct finding suspicion_describe(const struct suspicion *suspicion);
