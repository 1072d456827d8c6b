/* The requests that a report holds: /traces lists them, and /traces/{id}/view has each. */
#define ZLIB_CONST
#include <zlib.h>

#include "base/units.h"
#include "dossier/chapters.h"
#include "dossier/shortlist.h"
#include "report/json/parts.h"
#include "report/json/requests.h"

#define DEFLATED_MAX_BYTES 1450000 /* under 2 MB in base64 */
#define PLAIN_MAX_BYTES (12 << 20) /* what the page parses before it shows anything */
#define REQUESTS_MAX 4000
#define MISFITS_MAX 16
#define SPAN_MIN_BYTES 32 /* of plain JSON */

struct held_request {
	const struct trace *request;
	struct buffer row, view; /* JSON */
};

struct holdings {
	VEC(struct held_request) requests;
	size_t offered_count;
	z_stream row_meter, view_meter;
	size_t plain_bytes, deflated_bytes;
	struct naming naming;
};

static void meter_start(z_stream *meter)
{
	if (deflateInit(meter, Z_BEST_SPEED) != Z_OK)
		memory_run_out();
}

/* Errs on the high side: the dossier is deflated harder, and in one piece. */
static size_t meter_add(z_stream *meter, const struct buffer *text)
{
	Bytef discarded[1 << 14];
	uLong before = meter->total_out;
	meter->next_in = (const Bytef *)text->data;
	meter->avail_in = text->length;
	do {
		meter->next_out = discarded;
		meter->avail_out = sizeof(discarded);
		deflate(meter, Z_SYNC_FLUSH);
	} while (!meter->avail_out);
	meter->next_out = NULL;
	return meter->total_out - before;
}

static struct held_request write_request(struct naming *naming, const struct shortlisted *entry)
{
	const struct span *root = entry->request->spans;
	struct listed_request listed = {
		.trace = trace_text(entry->request),
		.group = entry->group,
		.root = { root->resource->service, naming_operation(naming, root) },
		.start_ns = root->start_ns,
		.duration_ns = span_duration_ns(root),
		.span_count = entry->request->span_count - !!(root->flags & SPAN_SYNTHETIC),
		.has_failed = root->status == SPAN_STATUS_ERROR,
	};
	struct held_request held = { .request = entry->request };
	struct json_writer row = { .out = buffer_open(&held.row) };
	json_write_listed_request(&row, &listed);
	fclose(row.out);
	struct json_writer view = { .out = buffer_open(&held.view) };
	json_write_request_view(&view, entry->request);
	fclose(view.out);
	return held;
}

static void held_request_free(struct held_request *held)
{
	buffer_free(&held->row);
	buffer_free(&held->view);
}

static bool take_room(struct holdings *holdings, const struct held_request *held)
{
	size_t plain_bytes = holdings->plain_bytes + held->row.length + held->view.length;
	if (plain_bytes > PLAIN_MAX_BYTES)
		return false;
	size_t deflated_bytes = holdings->deflated_bytes +
	                        meter_add(&holdings->row_meter, &held->row) +
	                        meter_add(&holdings->view_meter, &held->view);
	if (deflated_bytes > DEFLATED_MAX_BYTES) {
		/* Or the next would seem cheap for being like this one. */
		deflateReset(&holdings->row_meter);
		deflateReset(&holdings->view_meter);
		return false;
	}
	holdings->plain_bytes = plain_bytes;
	holdings->deflated_bytes = deflated_bytes;
	return true;
}

/* The report of `path --trace` is there for that trace, whatever its size. */
static bool is_whole_subject(const struct dossier_material *material)
{
	return strcmp(material->command, "path") == 0 && material->selection->requests.count == 1;
}

static void choose(struct holdings *holdings, const struct dossier *dossier)
{
	shortlist list = shortlist_make(dossier);
	holdings->offered_count = list.count;
	bool is_bounded = !is_whole_subject(&dossier->material);
	size_t misfits = 0;
	vec_for_each(entry, &list) {
		if (holdings->requests.count == REQUESTS_MAX || misfits == MISFITS_MAX)
			break;
		size_t least_bytes = (size_t)entry->request->span_count * SPAN_MIN_BYTES;
		if (is_bounded && holdings->plain_bytes + least_bytes > PLAIN_MAX_BYTES)
			continue;
		struct held_request held = write_request(&holdings->naming, entry);
		if (!is_bounded || take_room(holdings, &held)) {
			vec_push(&holdings->requests, held);
		} else {
			held_request_free(&held);
			misfits++;
		}
	}
	vec_free(&list);
}

static int compare_newest(const void *left, const void *right)
{
	return trace_compare_starts(((const struct held_request *)right)->request,
	                            ((const struct held_request *)left)->request);
}

static int compare_ids(const struct held_request *a, const struct held_request *b)
{
	return memcmp(&a->request->spans[0].trace, &b->request->spans[0].trace,
	              sizeof(struct trace_id));
}

static int compare_by_trace(const void *left, const void *right)
{
	return compare_ids(left, right) ?: -compare_newest(left, right);
}

static void write_list(struct dossier *dossier, struct holdings *holdings)
{
	struct json_writer json = { .out = dossier_answer(dossier, "/traces", NULL, NULL) };
	json_write_object(&json, NULL);
	json_write_array(&json, "traces");
	vec_sort(&holdings->requests, compare_newest);
	vec_for_each(held, &holdings->requests)
		fprintf(json.out, "%s%s", held == holdings->requests.items ? "" : ",",
		        held->row.data);
	json_write_array_end(&json);
	json_write_null(&json, "next_page");

	struct warnings warnings = { 0 };
	size_t total = holdings->offered_count;
	if (holdings->requests.count < total)
		warnings_add(&warnings,
		             "This report has room for %s of the %s requests: those that its "
		             "findings name, and of each type the slowest and a spread of others.",
		             count_text(holdings->requests.count).text, count_text(total).text);
	json_write_warnings(&json, &warnings);
	json_write_object_end(&json);
	warnings_free(&warnings);
}

static void write_trace(struct dossier *dossier, const struct held_request *requests, size_t count)
{
	char route[sizeof(struct id_text) + sizeof("/traces//view")];
	snprintf(route, sizeof(route), "/traces/%s/view", trace_text(requests->request).text);
	FILE *out = dossier_answer(dossier, route, NULL, NULL);
	fputs("{\"requests\":[", out);
	for (size_t i = 0; i < count; i++)
		fprintf(out, "%s%s", i ? "," : "", requests[i].view.data);
	fputs("],\"warnings\":[]}", out);
}

static void write_traces(struct dossier *dossier, struct holdings *holdings)
{
	vec_sort(&holdings->requests, compare_by_trace);
	const struct held_request *requests = holdings->requests.items;
	for (size_t first = 0, end = 0; first < holdings->requests.count; first = end) {
		while (end < holdings->requests.count &&
		       compare_ids(&requests[first], &requests[end]) == 0)
			end++;
		write_trace(dossier, &requests[first], end - first);
	}
}

void dossier_add_traces(struct dossier *dossier)
{
	struct holdings holdings = { 0 };
	meter_start(&holdings.row_meter);
	meter_start(&holdings.view_meter);
	choose(&holdings, dossier);
	write_list(dossier, &holdings);
	write_traces(dossier, &holdings);

	vec_for_each(held, &holdings.requests)
		held_request_free(held);
	vec_free(&holdings.requests);
	deflateEnd(&holdings.row_meter);
	deflateEnd(&holdings.view_meter);
	naming_free(&holdings.naming);
}
