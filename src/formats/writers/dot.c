/* Graphviz: a cluster for each trace. A span is a box, and one with children also has a node for
 * its end. Nodes are named by their ids, so that a link can lead from one trace to another. */
#include "base/text.h"
#include "base/units.h"
#include "formats/writers/dag.h"
#include "formats/writers/export.h"
#include "formats/writers/writers.h"

#define LABEL_MAX_BYTES 120
#define CRITICAL_STYLE "color=firebrick, penwidth=2"

/* Within a label Graphviz acts on quotes, backslashes and HTML entities. */
static void put_text(FILE *out, struct slice text)
{
	struct slice shown = utf8_truncate(text, LABEL_MAX_BYTES);
	struct buffer escaped = { 0 };
	text_escape(&escaped, shown);
	for (size_t i = 0; i < escaped.length; i++) {
		char byte = escaped.data[i];
		if (byte == '"' || byte == '\\')
			putc('\\', out);
		if (byte == '&')
			fputs("&amp;", out);
		else
			putc(byte, out);
	}
	if (shown.length < text.length)
		fputs("...", out);
	buffer_free(&escaped);
}

static void put_node_name(FILE *out, struct trace_id trace, uint64_t span, bool is_end)
{
	fprintf(out, "\"%s/%s%s\"", export_trace_id(trace, false).text, export_span_id(span).text,
	        is_end ? "/end" : "");
}

static void put_point(FILE *out, const struct span *span, bool is_end)
{
	put_node_name(out, span->trace, span->id, is_end && span->descendants);
}

static void put_node(FILE *out, const struct span *span, bool is_end, bool is_critical)
{
	fputs("\t\t", out);
	put_point(out, span, is_end);
	if (is_end) {
		fputs(" [shape=ellipse, label=\"end of ", out);
		put_text(out, symbol_slice(span->name));
	} else {
		fputs(" [shape=box, label=\"", out);
		put_text(out, symbol_slice(span->resource->service));
		fputs("\\n", out);
		put_text(out, symbol_slice(span->name));
		if (!(span->flags & (SPAN_INSTANT | SPAN_UNTIMED)))
			fprintf(out, "\\n%s", duration_text(span_duration_ns(span)).text);
		if (span->status == SPAN_STATUS_ERROR)
			fputs("\\nfailed", out);
	}
	fputs(is_critical ? "\", " CRITICAL_STYLE "];\n" : "\"];\n", out);
}

static void put_edge(FILE *out, const struct trace *trace, const struct dag_edge *edge)
{
	const struct span *from = &trace->spans[edge->from.span];
	const struct span *to = &trace->spans[edge->to.span];
	if (from == to && !from->descendants)
		return; /* a leaf is a single node */

	fputs("\t\t", out);
	put_point(out, from, edge->from.is_end);
	fputs(" -> ", out);
	put_point(out, to, edge->to.is_end);
	if (edge->kind == DAG_CRITICAL)
		fprintf(out, " [label=\" %s\", " CRITICAL_STYLE "]",
		        duration_text(edge->duration_ns).text);
	else if (edge->kind == DAG_ASYNC)
		fputs(" [style=dashed]", out);
	fputs(";\n", out);
}

static void put_trace(FILE *out, const struct trace *trace, size_t number, struct dag *dag)
{
	dag_build(dag, trace);
	fprintf(out, "\tsubgraph cluster_%zu {\n\t\tlabel=\"trace ", number);
	put_text(out, slice_of(trace_text(trace).text));
	fputs("\";\n", out);
	for (uint32_t i = 0; i < trace->span_count; i++) {
		put_node(out, &trace->spans[i], false, dag->is_critical.items[i]);
		if (trace->spans[i].descendants)
			put_node(out, &trace->spans[i], true, dag->is_critical.items[i]);
	}
	vec_for_each(edge, &dag->edges)
		put_edge(out, trace, edge);
	fputs("\t}\n", out);
}

/* A linked span that is not in the input gets a node by default, which shows its ids. */
static void put_links(FILE *out, const struct span *span)
{
	const struct span_extras *extras = export_extras(span);
	for (uint32_t i = 0; i < extras->link_count; i++) {
		putc('\t', out);
		put_node_name(out, extras->links[i].trace, extras->links[i].span, false);
		fputs(" -> ", out);
		put_point(out, span, false);
		fputs(" [style=dotted];\n", out);
	}
}

void write_dot(FILE *out, const struct trace *traces, size_t count)
{
	struct dag dag = { 0 };
	fputs("digraph traces {\n"
	      "\tgraph [fontname=Helvetica];\n"
	      "\tnode [fontname=Helvetica, fontsize=10, shape=plaintext];\n"
	      "\tedge [fontname=Helvetica, fontsize=9];\n",
	      out);
	for (size_t i = 0; i < count; i++)
		put_trace(out, &traces[i], i, &dag);
	for (size_t i = 0; i < count; i++) {
		for (uint32_t span = 0; span < traces[i].span_count; span++)
			put_links(out, &traces[i].spans[span]);
	}
	fputs("}\n", out);
	dag_free(&dag);
}
