#include "analysis/compare/division.h"

#include "analysis/compare/values.h"
#include "base/units.h"

#define KEYS_NAMED_MAX 12

static bool is_on_one_side(const struct divider *divider)
{
	for (size_t i = 1; i < divider->selection->requests.count; i++) {
		if (divider->chosen[i] != divider->chosen[0])
			return false;
	}
	return true;
}

void divide_at(struct divider *divider, int64_t at_ns)
{
	const struct trace *requests = divider->selection->requests.items;
	size_t count = divider->selection->requests.count;
	for (size_t i = 0; i < count; i++)
		divider->chosen[i] =
			requests[i].spans[0].start_ns < at_ns ? SIDE_BEFORE : SIDE_AFTER;

	struct comparison *comparison = divider->report->comparison;
	side_summary_name(&comparison->before, "before", "until %s", timestamp_text(at_ns).text);
	side_summary_name(&comparison->after, "after", "from %s", timestamp_text(at_ns).text);
	if (is_on_one_side(divider))
		warnings_add(&divider->report->warnings,
		             "no request began %s %s: they began from %s to %s",
		             divider->chosen[0] == SIDE_AFTER ? "before" : "at or after",
		             timestamp_text(at_ns).text,
		             timestamp_text(requests[0].spans[0].start_ns).text,
		             timestamp_text(requests[count - 1].spans[0].start_ns).text);
}

static void describe_durations(const struct selection *selection, struct buffer *out)
{
	int64_t least_ns = INT64_MAX;
	int64_t most_ns = 0;
	vec_for_each(request, &selection->requests) {
		least_ns = MIN(least_ns, span_duration_ns(request->spans));
		most_ns = MAX(most_ns, span_duration_ns(request->spans));
	}
	buffer_printf(out, ": they took from %s to %s", duration_text((double)least_ns).text,
	              duration_text((double)most_ns).text);
}

static int describe_values(const struct selection *selection, const struct symbol *key,
                           struct buffer *out, struct error *err)
{
	struct value_survey survey = value_survey_take(selection, key);
	int rc = survey.values.count ? 0 : attribute_is_unknown(selection, key, err);
	buffer_printf(out, ": its values are ");
	value_survey_describe(&survey, out);
	value_survey_free(&survey);
	return rc;
}

static int warn_of_one_side(struct divider *divider, const struct symbol *key, struct error *err)
{
	struct buffer text = { 0 };
	int rc = 0;
	buffer_printf(&text, "%s request meets %s",
	              divider->chosen[0] == SIDE_AFTER ? "every" : "no",
	              divider->report->comparison->after.description->text);
	if (key == SYMBOL("duration"))
		describe_durations(divider->selection, &text);
	else if (key != SYMBOL("error"))
		rc = describe_values(divider->selection, key, &text, err);
	if (!rc)
		warnings_add(&divider->report->warnings, "%s", text.data);
	buffer_free(&text);
	return rc;
}

/* Of durations it is the slow requests that want explaining, however the condition is put. */
static struct condition slow_side_of(struct condition condition)
{
	if (condition.comparison == COMPARISON_LESS)
		condition.comparison = COMPARISON_GREATER_OR_EQUAL;
	else if (condition.comparison == COMPARISON_LESS_OR_EQUAL)
		condition.comparison = COMPARISON_GREATER;
	return condition;
}

int divide_on_condition(struct divider *divider, const struct condition *condition,
                        struct error *err)
{
	bool is_duration = condition->key == SYMBOL("duration");
	struct condition after = is_duration ? slow_side_of(*condition) : *condition;
	for (size_t i = 0; i < divider->selection->requests.count; i++)
		divider->chosen[i] =
			condition_holds(&after, &divider->selection->requests.items[i], 0)
				? SIDE_AFTER
				: SIDE_BEFORE;

	struct comparison *comparison = divider->report->comparison;
	comparison->is_circular = is_duration;
	side_summary_name(&comparison->before, is_duration ? "fast" : "other", "the rest");
	side_summary_name(&comparison->after, is_duration ? "slow" : "matching", "%s%s%s",
	                  after.key->text, condition_operator(&after), after.value->text);
	divider->key = is_duration ? NULL : after.key;
	return is_on_one_side(divider) ? warn_of_one_side(divider, after.key, err) : 0;
}

struct key_list {
	struct buffer text;
	struct map seen;
};

static void list_keys(struct key_list *list, struct attributes attributes)
{
	for (uint32_t i = 0; i < attributes.count && list->seen.count <= KEYS_NAMED_MAX; i++) {
		const struct symbol *key = attributes.items[i].key;
		if (map_get(&list->seen, key->hash, 0) != MAP_MISSING)
			continue;
		map_set(&list->seen, key->hash, 0, 0);
		if (list->seen.count > KEYS_NAMED_MAX)
			buffer_printf(&list->text, " and more");
		else
			buffer_printf(&list->text, "%s%s",
			              list->text.length ? ", " : "; they have ", key->text);
	}
}

int attribute_is_unknown(const struct selection *selection, const struct symbol *key,
                         struct error *err)
{
	struct key_list list = { 0 };
	vec_for_each(request, &selection->requests) {
		for (uint32_t i = 0; i < request->span_count; i++) {
			list_keys(&list, request->spans[i].resource->attributes);
			list_keys(&list, request->spans[i].attributes);
		}
	}
	int rc = error_set(err, -ENOENT, "no span or process has the attribute %s%s", key->text,
	                   buffer_slice(&list.text).data);
	buffer_free(&list.text);
	map_free(&list.seen);
	return rc;
}
