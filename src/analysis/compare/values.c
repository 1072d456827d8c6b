#include "analysis/compare/values.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

#define VALUES_NAMED_MAX 6
#define VALUE_BYTES_MAX 40

/* Appends nothing and returns false if the span has none. */
static bool append_value(struct buffer *out, const struct span *span, const struct symbol *key)
{
	const struct attribute *value = attributes_find(span->attributes, key);
	if (!value)
		value = attributes_find(span->resource->attributes, key);
	const struct symbol *field = condition_field(span, key);
	if (value)
		attribute_format(value, out);
	else if (field)
		buffer_append(out, symbol_slice(field));
	return value || field;
}

static void sight(struct value_survey *survey, uint32_t request, const struct symbol *service,
                  struct slice text)
{
	uint32_t index = map_get_or_add(&survey->index, service->hash, slice_hash(text),
	                                survey->values.count);
	if (index >= survey->values.count)
		vec_push(&survey->values,
		         (struct service_value){ .service = service,
		                                 .text = arena_string(&survey->arena, text) });
	struct service_value *value = &survey->values.items[index];
	if (value->request_count && value->last_request == request)
		return;
	value->request_count++;
	value->last_request = request;
	vec_push(&survey->sightings, (struct sighting){ request, index });
}

struct value_survey value_survey_take(const struct selection *selection, const struct symbol *key)
{
	struct value_survey survey = { 0 };
	struct buffer text = { 0 };
	for (uint32_t request = 0; request < selection->requests.count; request++) {
		const struct span *spans = selection->requests.items[request].spans;
		for (uint32_t i = 0; i <= spans[0].descendants; i++) {
			buffer_clear(&text);
			if (append_value(&text, &spans[i], key))
				sight(&survey, request, spans[i].resource->service,
				      buffer_slice(&text));
		}
	}
	buffer_free(&text);
	return survey;
}

void value_survey_free(struct value_survey *survey)
{
	vec_free(&survey->values);
	vec_free(&survey->sightings);
	map_free(&survey->index);
	arena_free(&survey->arena);
}

static bool describe_range(const struct value_survey *survey, struct buffer *out)
{
	double least = INFINITY;
	double most = -INFINITY;
	vec_for_each(value, &survey->values) {
		double number = 0;
		if (!slice_to_double(slice_of(value->text), &number))
			return false;
		least = fmin(least, number);
		most = fmax(most, number);
	}
	buffer_printf(out, "from %.15g to %.15g", least, most);
	return true;
}

void value_survey_describe(const struct value_survey *survey, struct buffer *out)
{
	size_t count = survey->values.count;
	if (count > VALUES_NAMED_MAX && describe_range(survey, out))
		return;
	for (size_t i = 0; i < MIN(count, VALUES_NAMED_MAX); i++) {
		const struct service_value *value = &survey->values.items[i];
		struct slice text = utf8_truncate(slice_of(value->text), VALUE_BYTES_MAX);
		buffer_printf(out, "%s%.*s in %s", i ? ", " : "", SLICE_ARGS(text),
		              value->service->text);
	}
	if (count > VALUES_NAMED_MAX)
		buffer_printf(out, " and %s more", count_text(count - VALUES_NAMED_MAX).text);
}
