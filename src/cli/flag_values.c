#include "cli/flag_values.h"

#include "base/units.h"
#include "formats/read.h"

#define SAMPLE_RATE_MIN 1e-12

int parse_format(struct options *options, const char *value, struct error *err)
{
	options->writer = trace_writer_find(value);
	if (options->writer)
		return 0;
	struct buffer names = { 0 };
	for (size_t i = 0; trace_writer_at(i); i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", trace_writer_at(i)->name);
	error_set(err, -EINVAL, "expected one of %s", names.data);
	buffer_free(&names);
	return -EINVAL;
}

int parse_good(struct options *options, const char *value, struct error *err)
{
	(void)err;
	vec_push(&options->good, value);
	return 0;
}

int parse_condition(struct options *options, const char *value, struct error *err)
{
	struct condition condition;
	int rc = condition_parse(slice_of(value), &condition, err);
	if (!rc)
		vec_push(&options->selector.conditions, condition);
	return rc;
}

/* A count since 1970 tells its unit by its size: no trace is from before 1973 or after 2116. */
static bool parse_unix_time(struct slice text, int64_t *out_ns)
{
	double count = 0;
	if (!slice_to_double(text, &count) || count < 0)
		return false;
	int64_t unit_ns = NS_PER_S;
	while (unit_ns > 1 && count * (double)unit_ns > (double)TIME_MAX_NS)
		unit_ns /= 1000;
	if (count * (double)unit_ns > (double)TIME_MAX_NS)
		return false;
	int64_t whole = 0;
	*out_ns = slice_to_int(text, &whole) ? whole * unit_ns : (int64_t)(count * (double)unit_ns);
	return true;
}

static int parse_time(const char *value, int64_t *out_ns, struct error *err)
{
	if (timestamp_parse(slice_of(value), out_ns) || parse_unix_time(slice_of(value), out_ns))
		return 0;
	return error_set(err, -EINVAL,
	                 "expected a time such as 2026-03-01T12:00:00Z, or Unix time");
}

int parse_since(struct options *options, const char *value, struct error *err)
{
	return parse_time(value, &options->selector.since_ns, err);
}

/* For options in which 0 means that none was given. */
static int parse_later_time(const char *value, int64_t *out_ns, struct error *err)
{
	int rc = parse_time(value, out_ns, err);
	if (!rc && *out_ns <= 0)
		return error_set(err, -EINVAL, "expected a time after 1970");
	return rc;
}

int parse_until(struct options *options, const char *value, struct error *err)
{
	return parse_later_time(value, &options->selector.until_ns, err);
}

int parse_at(struct options *options, const char *value, struct error *err)
{
	return parse_later_time(value, &options->at_ns, err);
}

int parse_split(struct options *options, const char *value, struct error *err)
{
	return condition_parse(slice_of(value), &options->split, err);
}

int parse_cluster_metric(struct options *options, const char *value, struct error *err)
{
	(void)err;
	vec_push(&options->cluster_on, value);
	return 0;
}

int parse_what_if(struct options *options, const char *value, struct error *err)
{
	(void)err;
	vec_push(&options->what_ifs, value);
	return 0;
}

int parse_sample_rate(struct options *options, const char *value, struct error *err)
{
	struct slice text = slice_of(value);
	bool is_percentage = slice_ends_with(text, "%");
	double rate = 0;
	bool is_number = slice_to_double(slice_range(text, 0, text.length - is_percentage), &rate);
	rate /= is_percentage ? 100 : 1;
	if (!is_number || !(rate >= SAMPLE_RATE_MIN && rate <= 1))
		return error_set(err, -EINVAL,
		                 "expected a rate above 0 and up to 1, such as 0.01 or 1%%");
	options->selector.sample_rate = rate;
	return 0;
}

int parse_column(struct options *options, const char *value, struct error *err)
{
	vec_push(&options->columns, value);
	return formats_check_column(value, err);
}

int parse_duration(struct options *options, const char *value, struct error *err)
{
	if (duration_parse(slice_of(value), &options->duration_ns) && options->duration_ns > 0)
		return 0;
	return error_set(err, -EINVAL, "expected a time with its unit, such as 30s or 5m");
}

int parse_probe(struct options *options, const char *value, struct error *err)
{
	(void)err;
	vec_push(&options->probes, symbol_of(value));
	return 0;
}

int parse_probed_body(struct options *options, const char *value, struct error *err)
{
	(void)err;
	vec_push(&options->probed_bodies, symbol_of(value));
	return 0;
}

int parse_request(struct options *options, const char *value, struct error *err)
{
	(void)err;
	vec_push(&options->requests, symbol_of(value));
	return 0;
}

int parse_spread_to(struct options *options, const char *value, struct error *err)
{
	(void)err;
	vec_push(&options->spread_to, symbol_of(value));
	return 0;
}

int parse_budget(struct options *options, const char *value, struct error *err)
{
	static const struct {
		const char *name;
		double factor;
	} units[] = {
		{ "%", 0.01 },   { "B/s", 1 },        { "KB/s", 1e3 },     { "MB/s", 1e6 },
		{ "GB/s", 1e9 }, { "KiB/s", 0x1p10 }, { "MiB/s", 0x1p20 }, { "GiB/s", 0x1p30 },
	};
	struct slice text = slice_of(value);
	if (slice_is(text, "none")) {
		options->budget = (struct budget){ INFINITY, INFINITY };
		return 0;
	}
	size_t digits = strspn(value, "0123456789.");
	struct slice unit = slice_trim(slice_range(text, digits, text.length));
	double amount = 0;
	bool is_number = slice_to_double(slice_range(text, 0, digits), &amount);
	for (size_t i = 0; is_number && i < ARRAY_LEN(units); i++) {
		if (!slice_is_nocase(unit, units[i].name))
			continue;
		*(i ? &options->budget.bytes_per_s : &options->budget.cpu_share) =
			amount * units[i].factor;
		return 0;
	}
	return error_set(err, -EINVAL,
	                 "expected a share of CPU such as 1%%, a rate such as 200KB/s, or none");
}

int parse_strategy(struct options *options, const char *value, struct error *err)
{
	struct buffer names = { 0 };
	options->strategy = NULL;
	for (size_t i = 0; strategy_at(i); i++) {
		if (strcmp(value, strategy_at(i)->name) == 0)
			options->strategy = strategy_at(i);
		buffer_printf(&names, "%s%s", i ? ", " : "", strategy_at(i)->name);
	}
	int rc = options->strategy ? 0 : error_set(err, -EINVAL, "expected one of %s", names.data);
	buffer_free(&names);
	return rc;
}

int parse_row_format(struct options *options, const char *value, struct error *err)
{
	for (enum row_format format = 0; format < ROW_FORMAT_COUNT; format++) {
		if (slice_is_nocase(slice_of(value), row_format_name(format))) {
			options->row_format = format;
			options->has_row_format = true;
			return 0;
		}
	}
	return error_set(err, -EINVAL, "expected table, json, jsonl or csv");
}

int parse_query(struct options *options, const char *value, struct error *err)
{
	(void)err;
	vec_push(&options->queries, value);
	return 0;
}

/* Several, as pgrep and pidof print them. */
int parse_pids(struct options *options, const char *value, struct error *err)
{
	static const char separators[] = ", \n";
	do {
		struct slice word = { value, strcspn(value, separators) };
		int64_t number = 0;
		if (!slice_to_int(word, &number) || number <= 0 || number > INT_MAX)
			return error_set(err, -EINVAL,
			                 "'%.*s' is not a process id; pgrep finds one by name",
			                 SLICE_ARGS(word));
		vec_push(&options->pids, (pid_t)number);
		value += word.length + strspn(value + word.length, separators);
	} while (*value);
	return 0;
}
