/* The sentences that every form of a report shares. They append users' text as it is. */
#pragma once

#include "base/buffer.h"
#include "result/finding.h"

void wording_cause(struct buffer *out, const struct finding *finding);
void wording_next_step(struct buffer *out, const struct finding *finding);

/* What those two say of an anomaly. */
void wording_anomaly_cause(struct buffer *out, const struct finding *finding);
void wording_anomaly_next_step(struct buffer *out, const struct finding *finding);
/* What sets a flow apart: "worker's finish_job did not call send_output". */
void wording_clue(struct buffer *out, const struct ranked_flow *flow);
