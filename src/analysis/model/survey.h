/* Applies a model to requests: critical paths, slack, anomalies and predictions. The report's
 * changes must name kinds of the model's source. */
#pragma once

#include "analysis/model/model.h"
#include "result/model.h"

/* Fills the report's latencies and segments from all requests, on several threads. */
void model_survey(const struct causal_model *model, struct model_report *report,
                  struct warnings *warnings);

/* Fills the report's `request`. False if its times cannot be. */
bool model_survey_request(const struct causal_model *model, size_t request,
                          struct model_report *report);
