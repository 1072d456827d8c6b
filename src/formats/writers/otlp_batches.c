#include "formats/writers/otlp_batches.h"

#include "base/map.h"
#include "formats/writers/export.h"

/* Upper bounds on JSON: for one byte of text (\u001b), and for the keys, ids and numbers around a
 * value, around an event or link, and around a span with its marks and a group of its own. */
#define BYTES_PER_CHARACTER 6
#define BYTES_PER_VALUE 80
#define BYTES_PER_RECORD 128
#define BYTES_PER_SPAN 768

static size_t text_bound(const char *text)
{
	return text ? strlen(text) * BYTES_PER_CHARACTER : 0;
}

static size_t symbol_bound(const struct symbol *symbol)
{
	return symbol ? (size_t)symbol->length * BYTES_PER_CHARACTER : 0;
}

static size_t attributes_bound(struct attributes attributes)
{
	size_t bytes = 0;
	for (uint32_t i = 0; i < attributes.count; i++) {
		const struct attribute *item = &attributes.items[i];
		bytes += BYTES_PER_VALUE + symbol_bound(item->key);
		if (item->type == VALUE_STRING || item->type == VALUE_BYTES)
			bytes += (size_t)item->length * BYTES_PER_CHARACTER;
		else if (item->type == VALUE_ARRAY || item->type == VALUE_MAP)
			bytes += attributes_bound(
				(struct attributes){ item->members, item->length });
	}
	return bytes;
}

static size_t span_bound(const struct span *span)
{
	const struct span_extras *extras = export_extras(span);
	size_t bytes =
		BYTES_PER_SPAN + symbol_bound(span->name) + attributes_bound(span->attributes);
	bytes += symbol_bound(span->resource->service) +
	         attributes_bound(span->resource->attributes);
	bytes += symbol_bound(extras->scope_name) + symbol_bound(extras->scope_version);
	bytes += text_bound(extras->trace_state) + text_bound(extras->status_message);
	for (uint32_t i = 0; i < extras->event_count; i++) {
		const struct span_event *event = &extras->events[i];
		bytes += BYTES_PER_RECORD + text_bound(event->name) +
		         attributes_bound(event->attributes);
	}
	for (uint32_t i = 0; i < extras->link_count; i++)
		bytes += BYTES_PER_RECORD + attributes_bound(extras->links[i].attributes);
	return bytes;
}

static void take_spans(struct otlp_batches *batches)
{
	size_t bytes = 0;
	for (; batches->next_trace < batches->trace_count; batches->next_trace++) {
		const struct trace *trace = &batches->traces[batches->next_trace];
		for (; batches->next_span < trace->span_count; batches->next_span++) {
			const struct span *span = &trace->spans[batches->next_span];
			if (span->flags & SPAN_SYNTHETIC)
				continue;
			bytes += span_bound(span);
			if (bytes > OTLP_BATCH_MAX_BYTES && batches->spans.count)
				return;
			vec_push(&batches->spans, span);
		}
		batches->next_span = 0;
	}
}

static uint64_t group_key(const struct span *span)
{
	const struct span_extras *extras = export_extras(span);
	uint64_t name = extras->scope_name ? extras->scope_name->hash : 0;
	uint64_t version = extras->scope_version ? extras->scope_version->hash : 0;
	return hash_pair(span->resource->hash, hash_pair(name, version));
}

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = *(const struct span *const *)left;
	const struct span *b = *(const struct span *const *)right;
	int order = COMPARE(group_key(a), group_key(b));
	if (!order)
		order = COMPARE(export_start_ns(a), export_start_ns(b));
	if (!order)
		order = COMPARE(a->trace.low, b->trace.low);
	return order ? order : COMPARE(a->id, b->id);
}

bool otlp_batches_next(struct otlp_batches *batches)
{
	batches->spans.count = 0;
	batches->groups.count = 0;
	take_spans(batches);
	vec_sort(&batches->spans, compare_spans);
	vec_for_each(span, &batches->spans) {
		if (span == batches->spans.items || group_key(span[-1]) != group_key(*span))
			vec_push(&batches->groups, (struct otlp_group){ .spans = span });
		vec_last(&batches->groups)->count++;
	}
	return batches->groups.count > 0;
}

void otlp_batches_free(struct otlp_batches *batches)
{
	vec_free(&batches->spans);
	vec_free(&batches->groups);
}
