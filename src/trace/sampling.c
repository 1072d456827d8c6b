#include "trace/sampling.h"

#include <ctype.h>
#include <inttypes.h>

#define THRESHOLD_DIGITS 14
#define THRESHOLD_RANGE 0x1p56

/* What follows `prefix` in the first item of the list that starts with it; else empty. */
static struct slice find_item(struct slice list, char separator, const char *prefix)
{
	while (list.length) {
		struct slice item = slice_trim(slice_cut(&list, separator));
		if (slice_starts_with(item, prefix))
			return slice_range(item, strlen(prefix), item.length);
	}
	return list;
}

struct slice sampling_threshold(const char *trace_state)
{
	struct slice digits = find_item(find_item(slice_of(trace_state), ',', "ot="), ';', "th:");
	bool is_valid = digits.length <= THRESHOLD_DIGITS;
	for (size_t i = 0; is_valid && i < digits.length; i++)
		is_valid = isxdigit((unsigned char)digits.data[i]);
	return is_valid ? digits : slice_of("");
}

/* The threshold is 56 bits in hex without trailing zeros; requests below it are rejected. */
static double weight_from_threshold(const struct span *span)
{
	if (!span->extras || !span->extras->trace_state)
		return 0;
	struct slice digits = sampling_threshold(span->extras->trace_state);
	if (!digits.length)
		return 0;
	uint64_t threshold = span_id_parse(digits) << 4 * (THRESHOLD_DIGITS - digits.length);
	return THRESHOLD_RANGE / (double)((uint64_t)THRESHOLD_RANGE - threshold);
}

/* For a rate-limiting sampler the parameter is no probability, and says nothing of the weight. */
static double weight_from_sampler(const struct span *span)
{
	const struct attribute *param = attributes_find(span->attributes, SYMBOL("sampler.param"));
	double rate = 0;
	if (!attribute_to_number(param, &rate) || rate < 1 / THRESHOLD_RANGE || rate > 1)
		return 0;
	struct slice type =
		attribute_slice(attributes_find(span->attributes, SYMBOL("sampler.type")));
	return slice_is(type, "ratelimiting") ? 0 : 1 / rate;
}

double sampling_weight(const struct trace *trace)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		const struct span *span = &trace->spans[i];
		double weight = weight_from_threshold(span);
		/* Jaeger tags only the span that made the decision. */
		if (!weight && (!span->parent_id || span->parent == SPAN_NONE))
			weight = weight_from_sampler(span);
		if (weight)
			return weight;
	}
	return 1;
}

bool sampling_reads_key(const struct symbol *key)
{
	return key == SYMBOL("sampler.param") || key == SYMBOL("sampler.type");
}

void sampling_mark(struct span *root, double weight, struct arena *arena)
{
	uint64_t threshold = (uint64_t)THRESHOLD_RANGE - (uint64_t)(THRESHOLD_RANGE / weight);
	if (!threshold)
		return;
	char *text = arena_printf(arena, "ot=th:%0*" PRIx64, THRESHOLD_DIGITS, threshold);
	for (char *last = text + strlen(text) - 1; *last == '0'; last--)
		*last = '\0';
	struct span_extras extras = { .trace_state = text };
	root->extras = arena_duplicate(arena, &extras, 1, sizeof(extras));
}
