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
	const struct selection *baseline; /* of a second input, while that lasts; or NULL */
};

/* An empty one, with its configuration. It must be closed either way. */
int input_open(struct input *input, const struct options *options, struct error *err);
void input_close(struct input *input);

/* How the flags say that any INPUT is to be read. */
struct read_options input_read_options(const struct options *options, struct progress *progress,
                                       struct skew *skew);

/* Adds the spans of files and URLs to `set`. Servers are asked for what `selector` chooses. */
int input_read(const struct options *options, const string_list *inputs,
               const struct selector *selector, const struct read_options *reading,
               struct trace_set *set, struct warnings *warnings, struct error *err);
/* A copy of an INPUT argument that a report may show: a URL loses its credentials. */
const char *input_public_name(const char *argument, struct arena *arena);

/* Loads the input, and has `use` work on it. Returns what that does, or a negative errno. */
int input_use(const struct options *options,
              int (*use)(const struct options *options, struct input *input, struct error *err),
              struct error *err);
/* Writes the input's report as the flags ask, and returns as output_report() does. */
int input_conclude(const struct options *options, const struct input *input, struct error *err);

/* Traces to hold the input against. They are assembled apart, so the two may share trace ids.
 * Set the first three members, which are borrowed, and zero the rest. */
struct second_input {
	const char *label; /* stands before its warnings and errors */
	string_list paths;
	struct selector selector;

	struct trace_set set;
	struct skew skew;
	struct selection selection;
};

/* Its warnings go into the first input's report. It must be freed even if this fails. */
int second_input_load(struct second_input *second, struct input *first,
                      const struct options *options, struct error *err);
void second_input_free(struct second_input *second);
