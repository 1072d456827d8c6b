/* What every command that reads INPUT starts with: the traces read, corrected and chosen. */
#pragma once

#include "base/progress.h"
#include "cli/options.h"
#include "config/config.h"
#include "formats/read.h"
#include "result/report.h"
#include "trace/trace_set.h"

struct input {
	struct config config;
	struct trace_set set;
	struct selection selection; /* the requests that the flags chose */
	struct report report;       /* begun, with the counts, warnings and clock corrections */
	struct progress *progress;
};

/* How the flags say that any INPUT is to be read. */
struct read_options input_read_options(const struct options *options, struct progress *progress);

/* Loads the input, and has `use` work on it. Returns what that does, or a negative errno. */
int input_use(const struct options *options,
              int (*use)(const struct options *options, struct input *input, struct error *err),
              struct error *err);
