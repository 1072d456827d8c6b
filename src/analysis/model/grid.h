/* The what-ifs that are likely to be asked, for a report that cannot ask later: a few factors for
 * each of the segments with the most time on the critical path. */
#pragma once

#include "analysis/model/model.h"
#include "result/model.h"

/* Fills the grid of a report that model_survey() has filled, from a bounded number of requests. */
void model_predict_grid(const struct causal_model *model, struct model_report *report);
