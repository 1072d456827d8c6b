/* Pages of traces: as a list, or as a file. */
#include <inttypes.h>

#include "formats/write.h"
#include "report/json/parts.h"
#include "report/json/requests.h"
#include "server/analyst/bounds.h"
#include "server/analyst/fetch.h"
#include "server/api/call.h"
#include "trace/detachment.h"

#define DEFAULT_LIMIT 100
#define PAGE_MAX_SPANS 100000
#define PORTION_SPANS 10000

/* The rows from the page's beginning on, of which the first `passed` are dealt with. */
struct candidates {
	struct request_rows found;
	size_t passed;
};

static int64_t tighter(int64_t given, int64_t bound)
{
	return given && bound ? MIN(given, bound) : given + bound;
}

static int find_candidates(struct call *call, size_t limit, struct candidates *out)
{
	const struct parameters *parameters = &call->parameters;
	struct request_search search = { parameters->rows, parameters->order, parameters->page.skip,
		                         limit };
	int64_t *bound = search.order == ORDER_NEWEST ? &search.filter.range.until_ns
	                                              : &search.filter.max_duration_ns;
	*bound = tighter(*bound, parameters->page.bound);
	return store_find_requests(call->store, &search, &out->found, &call->err);
}

/* NULL if there is none. A key of 0 cannot be a bound, so such rows are counted on. */
static const char *next_page(struct call *call, const struct candidates *candidates)
{
	if (candidates->passed == candidates->found.rows.count && !candidates->found.has_more)
		return NULL;
	struct page page = call->parameters.page;
	for (size_t i = 0; i < candidates->passed; i++) {
		const struct request_row *row = &candidates->found.rows.items[i];
		int64_t key = call->parameters.order == ORDER_NEWEST ? row->start_ns + 1
		                                                     : row->duration_ns;
		if (key && key != page.bound)
			page = (struct page){ .bound = key };
		page.skip++;
	}
	return arena_printf(&call->request->arena, "%" PRId64 "-%zu", page.bound, page.skip);
}

static bool needs_spans(const struct selector *selector)
{
	return selector->service || selector->operation || selector->conditions.count;
}

/* Reads the next candidates' traces, and keeps those that the selector takes something of. */
static ptrdiff_t fetch_matching(struct call *call, const struct candidates *candidates,
                                size_t max_spans, struct fetched *out)
{
	const struct request_row *rest = candidates->found.rows.items + candidates->passed;
	size_t count = candidates->found.rows.count - candidates->passed;
	ptrdiff_t taken = fetch_portion(call->store, rest, count, max_spans, out, &call->err);
	call->is_cut |= out->cut.traces.count || out->cut.damaged_blocks;
	size_t kept = 0;
	vec_for_each(trace, &out->set.traces) {
		struct selection selection = { 0 };
		selection_make(&selection, &call->parameters.selector, trace, 1);
		if (selection.requests.count)
			out->set.traces.items[kept++] = *trace;
		selection_free(&selection);
	}
	out->set.traces.count = kept;
	return taken;
}

static void write_row(struct json_writer *json, const struct request_row *row)
{
	struct listed_request listed = {
		.trace = trace_id_text(row->trace, true),
		.group = row->group,
		.root = { row->service, row->operation },
		.start_ns = row->start_ns,
		.duration_ns = row->duration_ns,
		.span_count = row->span_count,
		.has_failed = row->has_failed,
		.is_cut = request_row_is_cut(row),
	};
	json_write_listed_request(json, &listed);
}

static int write_matching(struct call *call, struct candidates *candidates, size_t room,
                          struct json_writer *json)
{
	for (size_t spans = 0;
	     room && spans < PAGE_MAX_SPANS && candidates->passed < candidates->found.rows.count;) {
		struct fetched fetched = { 0 };
		struct map matching = { 0 };
		ptrdiff_t taken = fetch_matching(call, candidates, PORTION_SPANS, &fetched);
		vec_for_each(trace, &fetched.set.traces)
			map_set(&matching, trace->spans[0].trace.high, trace->spans[0].trace.low,
			        0);
		for (ptrdiff_t i = 0; i < taken && room; i++) {
			const struct request_row *row =
				&candidates->found.rows.items[candidates->passed++];
			spans += row->span_count;
			if (map_get(&matching, row->trace.high, row->trace.low) != MAP_MISSING) {
				write_row(json, row);
				room--;
			}
		}
		map_free(&matching);
		fetched_free(&fetched);
		if (taken < 0)
			return (int)taken;
	}
	if (call->is_cut)
		warnings_add(&call->report.warnings,
		             "cut: some traces could be searched only in part");
	return 0;
}

int answer_search(struct call *call)
{
	size_t limit = call->parameters.limit ?: DEFAULT_LIMIT;
	bool reads_spans = needs_spans(&call->parameters.selector);
	struct candidates candidates = { 0 };
	int rc = find_candidates(call, reads_spans ? PAGE_MAX_TRACES : limit, &candidates);

	struct json_writer json = { .out = call_respond_json(call) };
	json_write_object(&json, NULL);
	json_write_array(&json, "traces");
	if (!rc && reads_spans)
		rc = write_matching(call, &candidates, limit, &json);
	while (!reads_spans && candidates.passed < candidates.found.rows.count)
		write_row(&json, &candidates.found.rows.items[candidates.passed++]);
	json_write_array_end(&json);
	json_write_string(&json, "next_page", next_page(call, &candidates));
	json_write_warnings(&json, &call->report.warnings);
	json_write_object_end(&json);
	json_write_line_end(&json);
	fclose(json.out);
	vec_free(&candidates.found.rows);
	return rc;
}

static int export_page(struct call *call, const struct trace_writer *writer,
                       struct candidates *candidates)
{
	struct fetched fetched = { 0 };
	struct trace_set *set = &fetched.set;
	ptrdiff_t taken = candidates->found.rows.count
	                          ? fetch_matching(call, candidates, PAGE_MAX_SPANS, &fetched)
	                          : 0;
	if (taken >= 0) {
		candidates->passed = taken;
		traces_correct(set->traces.items, set->traces.count, &call->report.skew);
		FILE *out = http_respond(call->response, HTTP_OK, "application/octet-stream");
		writer->write(out, set->traces.items, set->traces.count);
		fclose(out);
	}
	fetched_free(&fetched);
	return (int)MIN(taken, 0);
}

int answer_export(struct call *call)
{
	const char *format = call->parameters.format ?: "otlp-json";
	const struct trace_writer *writer = NULL;
	if (trace_writer_parse(format, &writer, &call->err))
		return call_blame(call, error_wrap(&call->err, -EINVAL, "format=%s", format));

	struct candidates candidates = { 0 };
	int rc = find_candidates(call, call->parameters.limit ?: PAGE_MAX_TRACES, &candidates);
	rc = rc ?: export_page(call, writer, &candidates);
	const char *next = rc ? NULL : next_page(call, &candidates);
	if (next)
		http_response_add_header(call->response, "Pythia-Next-Page", next);
	vec_free(&candidates.found.rows);
	return rc;
}
