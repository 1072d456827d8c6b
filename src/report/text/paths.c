#include "base/text.h"
#include "base/units.h"
#include "report/render.h"
#include "report/text/parts.h"
#include "trace/critical_path.h"

#define DURATION_WIDTH 9
#define INDENT_LEVELS_MAX 16

static void write_segment(FILE *out, const struct trace *trace, const struct segment *segment,
                          size_t depth)
{
	const struct span *root = trace->spans;
	const struct span *span = &trace->spans[segment->span];
	double offset_ns = (double)(segment->start_ns - root->start_ns);
	fputs("  ", out);
	text_write_duration(out, offset_ns, DURATION_WIDTH);
	text_write_duration(out, (double)segment->duration_ns, DURATION_WIDTH);
	text_print(out, "%3.0f%%  %*s[%s] %s",
	           100 * (double)segment->duration_ns / (double)span_duration_ns(root),
	           (int)MIN(depth, INDENT_LEVELS_MAX), "", span->resource->service->text,
	           span->name->text);

	uint32_t callee = segment->before != SPAN_NONE ? segment->before : segment->after;
	if (callee != SPAN_NONE && (trace->spans[callee].flags & SPAN_REMOTE))
		text_print(out, " (link %s %s)", callee == segment->before ? "to" : "from",
		           trace->spans[callee].resource->service->text);
	if (span->shift_ns)
		fprintf(out, " (clock %c%s)", span->shift_ns < 0 ? '-' : '+',
		        duration_text((double)llabs(span->shift_ns)).text);
	fputc('\n', out);
}

static void write_path(FILE *out, const struct trace *trace, const struct critical_path *path)
{
	const struct span *root = trace->spans;
	text_print_line(out, "Trace %s: %s at %s", trace_text(trace).text,
	                duration_text((double)span_duration_ns(root)).text,
	                timestamp_text(root->start_ns).text);
	fprintf(out, "  %-*s%-*s%4s  %s\n", DURATION_WIDTH, "At", DURATION_WIDTH, "Takes", "",
	        "In");

	size_t depth = 0;
	vec_for_each(segment, &path->segments) {
		if (segment->duration_ns)
			write_segment(out, trace, segment, depth);
		depth = segment->before == SPAN_NONE ? depth - (depth > 0) : depth + 1;
	}
	size_t apart = trace->span_count - (root->descendants + 1);
	if (apart)
		fprintf(out, "  Incomplete: %s span%s cannot be placed under the root.\n",
		        count_text(apart).text, plural(apart));
	if (root->flags & SPAN_ORPHAN)
		fputs("  Incomplete: the root's own parent is missing.\n", out);
}

void paths_write_text(FILE *out, const struct trace *traces, size_t count)
{
	struct critical_path path = { 0 };
	for (size_t i = 0; i < count && !ferror(out); i++) {
		fputs(i ? "\n" : "", out);
		critical_path_find(&path, &traces[i], 0);
		write_path(out, &traces[i], &path);
	}
	critical_path_free(&path);
}
