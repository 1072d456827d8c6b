#include "cli/flag_values.h"

#include "base/units.h"
#include "client/client.h"
#include "formats/read.h"
#include "trace/privacy.h"
#include "trace/selector_values.h"

int parse_format(struct options *options, const char *value, struct error *err)
{
	return trace_writer_parse(value, &options->writer, err);
}

int parse_header(struct options *options, const char *value, struct error *err)
{
	if (!client_header_is_valid(value))
		return error_set(err, -EINVAL, "write it as 'Name: value', on one line");
	vec_push(&options->headers, value);
	return 0;
}

int parse_max_traces(struct options *options, const char *value, struct error *err)
{
	int64_t count = 0;
	if (!slice_to_int(slice_of(value), &count) || count <= 0)
		return error_set(err, -EINVAL, "expected a count above zero");
	options->max_traces = count;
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

int parse_since(struct options *options, const char *value, struct error *err)
{
	return selector_parse_time(value, &options->selector.since_ns, err);
}

int parse_until(struct options *options, const char *value, struct error *err)
{
	return selector_parse_later_time(value, &options->selector.until_ns, err);
}

int parse_at(struct options *options, const char *value, struct error *err)
{
	return selector_parse_later_time(value, &options->at_ns, err);
}

int parse_split(struct options *options, const char *value, struct error *err)
{
	return condition_parse(slice_of(value), &options->split, err);
}

int parse_sample_rate(struct options *options, const char *value, struct error *err)
{
	return selector_parse_rate(value, &options->selector.sample_rate, err);
}

int parse_column(struct options *options, const char *value, struct error *err)
{
	vec_push(&options->columns, value);
	return formats_check_column(value, err);
}

int parse_period(const char *value, int64_t *out_ns, struct error *err)
{
	if (duration_parse(slice_of(value), out_ns) && *out_ns > 0 && *out_ns <= TIME_MAX_NS)
		return 0;
	return error_set(err, -EINVAL, "expected a time with its unit, such as 30s, 5m or 7d");
}

bool parse_amount(const char *value, const struct unit *units, size_t unit_count, double *out)
{
	size_t digits = strspn(value, "0123456789.");
	struct slice unit = slice_trim(slice_of(value + digits));
	double number = 0;
	if (!slice_to_double((struct slice){ value, digits }, &number))
		return false;
	for (size_t i = 0; i < unit_count; i++) {
		if (slice_is_nocase(unit, units[i].name)) {
			*out = number * units[i].factor;
			return true;
		}
	}
	return false;
}

int parse_duration(struct options *options, const char *value, struct error *err)
{
	return parse_period(value, &options->duration_ns, err);
}

int parse_slower_than(struct options *options, const char *value, struct error *err)
{
	if (duration_parse(slice_of(value), &options->slower_than_ns) &&
	    options->slower_than_ns >= NS_PER_MS)
		return 0;
	return error_set(err, -EINVAL, "expected a time of at least 1ms, such as 100ms");
}

int parse_patience(struct options *options, const char *value, struct error *err)
{
	return parse_period(value, &options->node.patience_ns, err);
}

int parse_redacted(struct options *options, const char *value, struct error *err)
{
	if (options->redacted.count == PRIVACY_GLOBS_MAX)
		return error_set(err, -E2BIG, "at most %d may be given", PRIVACY_GLOBS_MAX);
	vec_push(&options->redacted, value);
	return 0;
}

int parse_budget(struct options *options, const char *value, struct error *err)
{
	static const struct unit shares[] = { { "%", 0.01 } };
	static const struct unit rates[] = {
		{ "B/s", 1 },        { "KB/s", 1e3 },     { "MB/s", 1e6 },     { "GB/s", 1e9 },
		{ "KiB/s", 0x1p10 }, { "MiB/s", 0x1p20 }, { "GiB/s", 0x1p30 },
	};
	struct budget *budget = &options->budget;
	if (strcmp(value, "none") == 0) {
		*budget = (struct budget){ INFINITY, INFINITY };
		return 0;
	}
	if (parse_amount(value, shares, ARRAY_LEN(shares), &budget->cpu_share) ||
	    parse_amount(value, rates, ARRAY_LEN(rates), &budget->bytes_per_s))
		return 0;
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
	options->has_row_format = true;
	return row_format_parse(value, &options->row_format, err);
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

const char *format_name_at(size_t index)
{
	return trace_writer_at(index) ? trace_writer_at(index)->name : NULL;
}

const char *row_format_name_at(size_t index)
{
	return index < ROW_FORMAT_COUNT ? row_format_name(index) : NULL;
}

const char *strategy_name_at(size_t index)
{
	return strategy_at(index) ? strategy_at(index)->name : NULL;
}
