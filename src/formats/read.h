/* Reads trace files of any supported format, told by their content. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "trace/event_counts.h"
#include "trace/events/log.h"
#include "trace/trace_set.h"

struct memory_input {
	const char *name; /* for messages */
	struct buffer bytes;
};

struct read_options {
	bool keep_extras; /* events, links and scopes too, for conversion and the page */
	bool keep_forks;  /* those events at least that tell of the SDK's forks and joins */
	const char *const *columns; /* for tables and logs: "start=Begin:ms" and the like */
	size_t column_count;
	struct progress *progress;                 /* may be NULL */
	const struct memory_input *further_inputs; /* for formats_read(), after the named ones */
	size_t further_input_count;

	/* For CTF. Any may be NULL. */
	const char *start_event;     /* a pattern for the start of an execution */
	const char *end_event;       /* and one for its end: both or neither */
	const char *operation;       /* for the functions that are requests */
	struct event_counts *events; /* an empty one, to be filled */

	/* For event logs. Any may be NULL. */
	const char *log_pattern; /* with named groups; every input is then read as a plain log */
	struct event_log *log;   /* a new one, to be filled and settled; else rows become spans */
	struct skew *skew;       /* gets the log's clock offsets; without it, none is corrected */
};

/* Adds the spans of each input (a file, a folder, or "-" for standard input) to `set`, which the
 * caller then assembles. What is damaged or skipped leaves a warning. Fails if an input cannot be
 * read or holds no known format. */
int formats_read(const char *const *inputs, size_t input_count, const struct read_options *options,
                 struct trace_set *set, struct warnings *warnings, struct error *err);

/* The same for one input that is in memory, such as a request's body, on the calling thread alone.
 * `name` stands for it in messages. The spans owe nothing to `bytes`. */
int formats_read_memory(const char *name, struct slice bytes, const struct read_options *options,
                        struct trace_set *set, struct warnings *warnings, struct error *err);

/* Checks one of read_options' `columns`, so that a command can call a mistake in it wrong usage. */
int formats_check_column(const char *mapping, struct error *err);
/* Checks read_options' `log_pattern`, likewise. */
int formats_check_log_pattern(const struct read_options *options, struct error *err);
