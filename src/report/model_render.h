/* A causal model as people and scripts read it; docs/model.md describes both forms. Users' text is
 * escaped on its way out, and write errors are left on the stream, for ferror(). */
#pragma once

#include <stdio.h>

#include "base/warnings.h"
#include "result/model.h"
#include "trace/skew.h"

/* The answer first: the prediction, or else what the latency consists of. No warnings. */
void model_write_text(FILE *out, const struct model_report *report, const struct skew *skew);
void model_write_json(FILE *out, const struct model_report *report, const struct skew *skew,
                      const struct warnings *warnings);

/* The sections of the text that list the relations. */
void model_write_relations(FILE *out, const struct model_report *report);
