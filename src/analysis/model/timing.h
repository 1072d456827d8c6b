/* Longest paths through a request's schedule: its slack, and its length after a change. */
#pragma once

#include "analysis/model/schedule.h"
#include "result/model.h"

#define SLACK_ENDLESS INT64_MAX

/* Sets each moment's earliest time, and the latest that would not delay the request's end. */
void timing_find_slack(struct schedule *schedule);

/* After that: how much longer the member's work could take without delaying the request. */
int64_t timing_slack_ns(const struct schedule *schedule, uint32_t member);

/* The request's latency with the changes, of which there is one per kind. It overwrites the
 * earliest times. */
int64_t timing_predict_ns(struct schedule *schedule, const struct change *changes);
