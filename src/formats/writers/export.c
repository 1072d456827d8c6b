#include "formats/writers/export.h"

#include <inttypes.h>
#include <stdio.h>

const struct span_extras *export_extras(const struct span *span)
{
	static const struct span_extras none;
	return span->extras ? span->extras : &none;
}

static void mark_flag(struct export_marks *marks, const struct span *span, enum span_flag flag,
                      const struct symbol *key)
{
	if (span->flags & flag && !attributes_find(span->attributes, key))
		marks->items[marks->count++] = attribute_bool(key, true);
}

struct export_marks export_marks(const struct span *span)
{
	struct export_marks marks = { 0 };
	if (export_is_async(span))
		mark_flag(&marks, span, SPAN_ASYNC, SYMBOL("pythia.async"));
	mark_flag(&marks, span, SPAN_INSTANT, SYMBOL("pythia.instant"));
	mark_flag(&marks, span, SPAN_UNFINISHED, SYMBOL("pythia.unfinished"));
	mark_flag(&marks, span, SPAN_SEARCHED, SYMBOL("pythia.searched"));
	mark_flag(&marks, span, SPAN_SAMPLED, SYMBOL("pythia.sampled"));
	return marks;
}

struct attribute export_service_name(const struct resource *resource)
{
	return attribute_borrowed(SYMBOL("service.name"), symbol_slice(resource->service));
}

struct id_text export_trace_id(struct trace_id id, bool wide)
{
	if (!id.high && !wide)
		return export_span_id(id.low);
	struct id_text hex;
	snprintf(hex.text, sizeof(hex.text), "%016" PRIx64 "%016" PRIx64, id.high, id.low);
	return hex;
}

struct id_text export_span_id(uint64_t id)
{
	struct id_text hex;
	snprintf(hex.text, sizeof(hex.text), "%016" PRIx64, id);
	return hex;
}
