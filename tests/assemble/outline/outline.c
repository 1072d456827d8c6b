#include "outline.h"

static void write_span(const struct trace *trace, const struct span *span, struct buffer *out)
{
	const struct symbol *service = span->resource->service;
	if (span != trace->spans && service != trace->spans[span->parent].resource->service)
		buffer_printf(out, "%s:", service->text);
	buffer_printf(out, "%s%s%s%s%s", span->flags & SPAN_ASYNC ? "~" : "",
	              span->flags & SPAN_INSTANT ? "@" : "", span->name->text,
	              span->status == SPAN_STATUS_ERROR ? "!" : "",
	              span->flags & SPAN_UNFINISHED ? "?" : "");
	for (uint32_t i = 0; i < span->attributes.count; i++) {
		buffer_printf(out, "[%s=", span->attributes.items[i].key->text);
		attribute_format(&span->attributes.items[i], out);
		buffer_append_char(out, ']');
	}
}

static void write_trace(const struct trace *trace, struct buffer *out)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		const struct span *span = &trace->spans[i];
		if (i)
			buffer_append_char(out, span->parent == i - 1 ? '(' : ' ');
		write_span(trace, span, out);

		uint32_t ancestor = span->parent;
		while (ancestor != SPAN_NONE &&
		       ancestor + trace->spans[ancestor].descendants == i) {
			buffer_append_char(out, ')');
			ancestor = trace->spans[ancestor].parent;
		}
	}
}

const char *outline(const struct trace *traces, size_t count)
{
	static struct buffer text;
	buffer_clear(&text);
	for (size_t i = 0; i < count; i++) {
		buffer_printf(&text, "%s", i ? "; " : "");
		write_trace(&traces[i], &text);
	}
	return buffer_slice(&text).data;
}
