/* Parsers of the flags' values. Each says what it expected if the value is not that. */
#pragma once

#include "cli/options.h"

int parse_format(struct options *options, const char *value, struct error *err);
int parse_redacted(struct options *options, const char *value, struct error *err);
int parse_header(struct options *options, const char *value, struct error *err);
int parse_max_traces(struct options *options, const char *value, struct error *err);
int parse_condition(struct options *options, const char *value, struct error *err);
int parse_since(struct options *options, const char *value, struct error *err);
int parse_until(struct options *options, const char *value, struct error *err);
int parse_sample_rate(struct options *options, const char *value, struct error *err);
int parse_column(struct options *options, const char *value, struct error *err);
int parse_duration(struct options *options, const char *value, struct error *err);
int parse_slower_than(struct options *options, const char *value, struct error *err);
int parse_budget(struct options *options, const char *value, struct error *err);
int parse_strategy(struct options *options, const char *value, struct error *err);
int parse_at(struct options *options, const char *value, struct error *err);
int parse_split(struct options *options, const char *value, struct error *err);
int parse_row_format(struct options *options, const char *value, struct error *err);
int parse_pids(struct options *options, const char *value, struct error *err);
int parse_patience(struct options *options, const char *value, struct error *err);

/* For such parsers. */

struct unit {
	const char *name;
	double factor;
};

int parse_period(const char *value, int64_t *out_ns, struct error *err); /* above zero */
/* A number and one of the units. It changes nothing if the value is not that. */
bool parse_amount(const char *value, const struct unit *units, size_t unit_count, double *out);

/* The values that a shell can offer; NULL past the last. */
const char *format_name_at(size_t index);
const char *row_format_name_at(size_t index);
const char *strategy_name_at(size_t index);
