#include "trace/selector_values.h"

#include "base/units.h"
#include "trace/span.h"

#define SAMPLE_RATE_MIN 1e-12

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

int selector_parse_time(const char *value, int64_t *out_ns, struct error *err)
{
	if (timestamp_parse(slice_of(value), out_ns) || parse_unix_time(slice_of(value), out_ns))
		return 0;
	return error_set(err, -EINVAL,
	                 "expected a time such as 2026-03-01T12:00:00Z, or Unix time");
}

int selector_parse_later_time(const char *value, int64_t *out_ns, struct error *err)
{
	int rc = selector_parse_time(value, out_ns, err);
	if (!rc && *out_ns <= 0)
		return error_set(err, -EINVAL, "expected a time after 1970");
	return rc;
}

int selector_parse_rate(const char *value, double *out, struct error *err)
{
	struct slice text = slice_of(value);
	bool is_percentage = slice_ends_with(text, "%");
	double rate = 0;
	bool is_number = slice_to_double(slice_range(text, 0, text.length - is_percentage), &rate);
	rate /= is_percentage ? 100 : 1;
	if (!is_number || !(rate >= SAMPLE_RATE_MIN && rate <= 1))
		return error_set(err, -EINVAL,
		                 "expected a rate above 0 and up to 1, such as 0.01 or 1%%");
	*out = rate;
	return 0;
}
