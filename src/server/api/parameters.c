#include "server/api/parameters.h"

#include "base/units.h"
#include "trace/screen_keys.h"
#include "trace/selector_values.h"

#define STEPS_MAX 500
#define PAGE_MAX_SKIP 1000000
#define PARAMETERS_MAX 64

struct parameter {
	const char *name;
	enum parameter_group group;
	int (*parse)(const char *value, void *target, struct error *err);
	uint32_t offset;
	bool repeats;
};

static int parse_text(const char *value, void *target, struct error *err)
{
	*(const char **)target = value;
	return *value ? 0 : error_set(err, -EINVAL, "expected a value");
}

static int add_text(const char *value, void *target, struct error *err)
{
	text_list *list = target;
	vec_push(list, NULL);
	return parse_text(value, vec_last(list), err);
}

int parameters_parse_bool(const char *value, bool *out, struct error *err)
{
	*out = !*value || !strcmp(value, "true") || !strcmp(value, "1");
	if (*out || !strcmp(value, "false") || !strcmp(value, "0"))
		return 0;
	return error_set(err, -EINVAL, "expected true or false");
}

static int parse_bool(const char *value, void *target, struct error *err)
{
	return parameters_parse_bool(value, target, err);
}

static int parse_outcome(const char *value, void *target, struct error *err)
{
	bool has_failed = false;
	int rc = parse_bool(value, &has_failed, err);
	*(enum request_outcome *)target = has_failed ? OUTCOME_FAILED : OUTCOME_SUCCEEDED;
	return rc;
}

static int parse_order(const char *value, void *target, struct error *err)
{
	bool is_slowest = !strcmp(value, "slowest");
	*(enum request_order *)target = is_slowest ? ORDER_SLOWEST : ORDER_NEWEST;
	return is_slowest || !strcmp(value, "newest")
	               ? 0
	               : error_set(err, -EINVAL, "expected newest or slowest");
}

static int parse_since(const char *value, void *target, struct error *err)
{
	return selector_parse_time(value, target, err);
}

static int parse_later(const char *value, void *target, struct error *err)
{
	return selector_parse_later_time(value, target, err);
}

static int parse_rate(const char *value, void *target, struct error *err)
{
	return selector_parse_rate(value, target, err);
}

static int parse_duration(const char *value, void *target, struct error *err)
{
	int64_t *ns = target;
	if (duration_parse(slice_of(value), ns) && *ns > 0)
		return 0;
	return error_set(err, -EINVAL, "expected a duration above 0 with its unit, such as 200ms");
}

static int parse_condition(const char *value, void *target, struct error *err)
{
	struct condition *condition = target;
	return condition_parse(slice_of(value), condition, err)
	               ?: screen_check_key(symbol_slice(condition->key), err);
}

static int add_condition(const char *value, void *target, struct error *err)
{
	struct selector *selector = target;
	vec_push(&selector->conditions, (struct condition){ 0 });
	return parse_condition(value, vec_last(&selector->conditions), err);
}

static int parse_count(const char *value, int most, size_t *out, struct error *err)
{
	int64_t count = 0;
	if (!slice_to_int(slice_of(value), &count) || count < 1 || count > most)
		return error_set(err, -EINVAL, "expected a whole number from 1 to %d", most);
	*out = count;
	return 0;
}

static int parse_max_spans(const char *value, void *target, struct error *err)
{
	return parse_count(value, ANALYSIS_MAX_SPANS, target, err);
}

static int parse_limit(const char *value, void *target, struct error *err)
{
	return parse_count(value, PAGE_MAX_TRACES, target, err);
}

static int parse_steps(const char *value, void *target, struct error *err)
{
	return parse_count(value, STEPS_MAX, target, err);
}

static int parse_page(const char *value, void *target, struct error *err)
{
	struct page *page = target;
	struct slice rest = slice_of(value);
	if (slice_to_int(slice_cut(&rest, '-'), &page->bound) && rest.length &&
	    !parse_count(rest.data, PAGE_MAX_SKIP, &page->skip, err))
		return 0;
	return error_set(err, -EINVAL, "expected what an earlier page gave as the next");
}

static int parse_finding_id(const char *value, void *target, struct error *err)
{
	if (strlen(value) != 8 || strspn(value, "0123456789abcdef") != 8)
		return error_set(err, -EINVAL, "expected the id of a finding, of 8 hex digits");
	*(uint32_t *)target = strtoul(value, NULL, 16);
	return 0;
}

#define SETS(member) .offset = offsetof(struct parameters, member)

static const struct parameter known[] = {
	{ "since", TAKES_ROWS, parse_since, SETS(rows.range.since_ns) },
	{ "until", TAKES_ROWS, parse_later, SETS(rows.range.until_ns) },
	{ "group", TAKES_ROWS, parse_text, SETS(rows.group) },
	{ "root_service", TAKES_ROWS, parse_text, SETS(rows.service) },
	{ "root_operation", TAKES_ROWS, parse_text, SETS(rows.operation) },
	{ "min_duration", TAKES_ROWS, parse_duration, SETS(rows.min_duration_ns) },
	{ "max_duration", TAKES_ROWS, parse_duration, SETS(rows.max_duration_ns) },
	{ "failed", TAKES_ROWS, parse_outcome, SETS(rows.outcome) },
	{ "finding", TAKES_FINDING, parse_finding_id, SETS(finding_id) },
	{ "service", TAKES_SPANS, parse_text, SETS(selector.service) },
	{ "operation", TAKES_SPANS, parse_text, SETS(selector.operation) },
	{ "where", TAKES_SPANS, add_condition, SETS(selector), .repeats = true },
	{ "sample_rate", TAKES_READING, parse_rate, SETS(selector.sample_rate) },
	{ "no_skew_correction", TAKES_SKEW, parse_bool, SETS(no_skew_correction) },
	{ "max_spans", TAKES_READING, parse_max_spans, SETS(max_spans) },
	{ "by", TAKES_COMPARE, parse_text, SETS(by) },
	{ "at", TAKES_COMPARE, parse_later, SETS(at_ns) },
	{ "split", TAKES_COMPARE, parse_condition, SETS(split) },
	{ "auto_split", TAKES_COMPARE, parse_bool, SETS(auto_split) },
	{ "cluster_on", TAKES_COMPARE, add_text, SETS(cluster_on), .repeats = true },
	{ "min_change", TAKES_COMPARE, parse_text, SETS(min_change) },
	{ "baseline_since", TAKES_BASELINE, parse_since, SETS(baseline.since_ns) },
	{ "baseline_until", TAKES_BASELINE, parse_later, SETS(baseline.until_ns) },
	{ "what_if", TAKES_MODEL, add_text, SETS(what_ifs), .repeats = true },
	{ "trace", TAKES_MODEL, parse_text, SETS(trace) },
	{ "order", TAKES_ORDER, parse_order, SETS(order) },
	{ "format", TAKES_FORMAT, parse_text, SETS(format) },
	{ "explain", TAKES_EXPLAIN, parse_bool, SETS(explain) },
	{ "limit", TAKES_PAGE, parse_limit, SETS(limit) },
	{ "page", TAKES_PAGE, parse_page, SETS(page) },
	{ "steps", TAKES_STEPS, parse_steps, SETS(steps) },
};

static int refuse_unknown(const char *name, unsigned taken, struct error *err)
{
	struct buffer names = { 0 };
	for (size_t i = 0; i < ARRAY_LEN(known); i++) {
		if (known[i].group & taken)
			buffer_printf(&names, "%s%s", names.length ? ", " : "", known[i].name);
	}
	error_set(err, -EINVAL, "unknown parameter '%.100s'; this route takes %s", name,
	          names.length ? names.data : "none");
	buffer_free(&names);
	return -EINVAL;
}

static int parse_field(struct parameters *parameters, const struct http_field *field,
                       unsigned taken, bool *seen, struct error *err)
{
	for (size_t i = 0; i < ARRAY_LEN(known); i++) {
		if (!(known[i].group & taken) || strcmp(known[i].name, field->name) != 0)
			continue;
		if (seen[i] && !known[i].repeats)
			return error_set(err, -EINVAL, "%s is given twice", field->name);
		seen[i] = true;
		int rc = known[i].parse(field->value, (char *)parameters + known[i].offset, err);
		return rc ? error_wrap(err, rc, "%s=%.100s", field->name, field->value) : 0;
	}
	return refuse_unknown(field->name, taken, err);
}

static bool is_reversed(struct time_range range)
{
	return range.until_ns && range.since_ns >= range.until_ns;
}

int parameters_parse(struct parameters *parameters, const struct http_fields *query, unsigned taken,
                     struct error *err)
{
	if (query->list.count > PARAMETERS_MAX)
		return error_set(err, -EINVAL, "more than %d parameters", PARAMETERS_MAX);
	bool seen[ARRAY_LEN(known)] = { 0 };
	vec_for_each(field, &query->list) {
		int rc = parse_field(parameters, field, taken, seen, err);
		if (rc)
			return rc;
	}
	if (is_reversed(parameters->rows.range) || is_reversed(parameters->baseline))
		return error_set(err, -EINVAL, "a period's until must be after its since");
	return 0;
}

void parameters_free(struct parameters *parameters)
{
	vec_free(&parameters->selector.conditions);
	vec_free(&parameters->cluster_on);
	vec_free(&parameters->what_ifs);
}
