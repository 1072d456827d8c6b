/* The loop's part of the report, which has no route of its own. */
#include "dossier/chapters.h"
#include "report/json/parts.h"

#define ENCODED_BYTES_MAX 200000
#define SLOW_REQUESTS_MAX 20

static bool fits(const struct instrumentation *loop)
{
	struct buffer text = { 0 };
	struct json_writer json = { .out = buffer_open(&text) };
	json_write_loop(&json, loop);
	fclose(json.out);
	size_t size = dossier_encoded_size(buffer_slice(&text));
	buffer_free(&text);
	return size <= ENCODED_BYTES_MAX;
}

/* False if there was nothing left to cut. */
static bool halve(struct instrumentation *loop)
{
	size_t cut = (loop->lineage.steps.count + 1) / 2 + loop->points.count + loop->unused.count;
	lineage_forget(&loop->lineage, (loop->lineage.steps.count + 1) / 2);
	loop->points.count = loop->unused.count = 0; /* the page shows neither */
	vec_for_each(tree, &loop->search_space.trees) {
		size_t gone = (tree->contexts.count + 1) / 2;
		tree->contexts.count -= gone;
		tree->omitted += gone;
		cut += gone;
	}
	return cut > 0;
}

struct instrumentation *dossier_abridge_loop(const struct instrumentation *whole)
{
	struct instrumentation *loop = instrumentation_copy(whole);
	/* The page tells only a slow request's duration, and links to the rest. */
	vec_for_each(step, &loop->lineage.steps) {
		if (step->slow_request)
			step->slow_request->span_count = 1;
	}
	while (!fits(loop) && halve(loop))
		continue;
	return loop;
}

void dossier_add_lineage(struct dossier *dossier)
{
	const struct instrumentation *loop = dossier->material.report->instrumentation;
	size_t wanted = 0;
	for (size_t i = loop ? loop->lineage.steps.count : 0;
	     i-- > 0 && wanted < SLOW_REQUESTS_MAX;) {
		const struct trace *request = loop->lineage.steps.items[i].slow_request;
		if (!request)
			continue;
		vec_push(&dossier->wanted_traces, request->spans[0].trace);
		wanted++;
	}
}
