/* The sentences that every form of a report shares. They append users' text as it is. */
#pragma once

#include "base/buffer.h"
#include "base/units.h"
#include "result/finding.h"
#include "result/numbers.h"

void wording_cause(struct buffer *out, const struct finding *finding);
void wording_next_step(struct buffer *out, const struct finding *finding);

/* What those two say of an anomaly. */
void wording_anomaly_cause(struct buffer *out, const struct finding *finding);
void wording_anomaly_next_step(struct buffer *out, const struct finding *finding);
/* And of a stall. */
void wording_stall_cause(struct buffer *out, const struct finding *finding);
void wording_stall_next_step(struct buffer *out, const struct finding *finding);
/* And of one that a hunt has found. */
void wording_hunted_cause(struct buffer *out, const struct finding *finding);
/* Of those that queued, without what their culprit did. */
void wording_victims(struct buffer *out, const struct finding *finding);
void wording_hunted_next_step(struct buffer *out, const struct finding *finding);
/* And of a regression. */
void wording_regression_cause(struct buffer *out, const struct finding *finding);
void wording_regression_next_step(struct buffer *out, const struct finding *finding);
void wording_link_next_step(struct buffer *out, const char *blamed_service);
/* "web's checkout calls db's query 12 times, instead of once". */
void wording_structure(struct buffer *out, const struct structure_change *change);

/* What sets a flow apart: "worker's finish_job did not call send_output". */
void wording_clue(struct buffer *out, const struct ranked_flow *flow);

const char *wording_activity(const struct wait_summary *wait); /* "sleeping"; NULL if unknown */
/* Of a wait. The first appends a sentence, with a space before it, if the wait is known. */
void wording_wait(struct buffer *out, const struct wait_summary *wait);
void wording_wait_shares(struct buffer *out, const struct wait_summary *wait);
void wording_blocker(struct buffer *out, const struct blocker *blocker);
void wording_disk(struct buffer *out, const struct disk_traffic *disk);
const char *wording_layer(enum cause cause); /* NULL for CAUSE_UNKNOWN */
/* False if the wait gives no advice, or a variable gives better. */
bool wording_wait_next_step(struct buffer *out, const struct finding *finding);
