/* Takes the gap between two sides' mean latencies apart, after Kitagawa.
 *
 * With w a stratum's share of its side and m its mean latency, the gap is the sum over strata of
 *
 *   (w_after - w_before) (m_after + m_before) / 2     the mix of requests
 *   (m_after - m_before) (w_after + w_before) / 2     like for like
 *
 * and the second is in turn a sum over the places on the critical path. A stratum that only one
 * side has is all mix. */
#pragma once

#include "analysis/compare/study.h"

/* Fills in the comparison's figures of the sides, its gap, groups, callers, differences and call
 * tree. */
void gap_explain(const struct study *study, struct comparison *comparison);
