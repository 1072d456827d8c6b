/* All that `pythia model` does with its requests. */
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "result/model.h"
#include "trace/execution.h"

struct inference_options {
	int64_t clock_error_ns; /* how far off a clock may still be */
	const char *request;    /* the id of one to show in full; or NULL */
	bool wants_grid;
};

/* Fills the report, whose `changes` the caller has set. It must be freed either way. */
int model_infer(const struct execution_source *source, struct inference_options options,
                struct model_report *report, struct warnings *warnings, struct error *err);
