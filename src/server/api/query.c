/* What query and points do, on the stored traces. */
#include "query/query.h"

#include "query/compile/compile.h"
#include "query/evaluate/answer.h"
#include "query/evaluate/exports.h"
#include "report/points.h"
#include "report/query_render.h"
#include "server/api/recording.h"

#define ANSWER_MAX_GROUPS 10000

static const char *const media_types[ROW_FORMAT_COUNT] = {
	[ROWS_TABLE] = "text/plain; charset=utf-8",
	[ROWS_JSON] = MEDIA_JSON,
	[ROWS_JSON_LINES] = "application/jsonl",
	[ROWS_CSV] = "text/csv; charset=utf-8",
};

static const char *text_of(const struct call *call)
{
	return call->request->body.length ? call->request->body.data : "";
}

static int refuse(struct call *call, const struct query_error *mistake)
{
	struct buffer shown = { 0 };
	FILE *out = buffer_open(&shown);
	query_error_write(out, mistake, "query", text_of(call));
	fclose(out);
	error_set(&call->err, -EINVAL, "%.*s", SLICE_ARGS(slice_trim(buffer_slice(&shown))));
	buffer_free(&shown);
	return call_blame(call, -EINVAL);
}

static int check(struct call *call, enum row_format *format)
{
	const char *name = call->parameters.format;
	if (name && row_format_parse(name, format, &call->err))
		return call_blame(call, error_wrap(&call->err, -EINVAL, "format=%s", name));
	if (strlen(text_of(call)) < call->request->body.length)
		return call_blame(call, error_set(&call->err, -EINVAL, "the query has a NUL byte"));
	struct query_error mistake;
	return query_check_syntax(text_of(call), &mistake) ? refuse(call, &mistake) : 0;
}

static void explain(struct call *call, struct plan *plan)
{
	struct buffer listing = { 0 };
	plan_warn_of_late_fields(plan);
	query_explain(plan, ADVICE_OPTIMISED, &listing);
	FILE *out = call_respond_json(call);
	query_write_advice_json(out, buffer_slice(&listing), &plan->warnings);
	fclose(out);
	buffer_free(&listing);
}

static void evaluate(struct call *call, const struct plan *plan, const struct selection *selection,
                     enum row_format format)
{
	struct query_result result = query_answer(plan, selection, ANSWER_MAX_GROUPS);
	warnings_add_all(&result.warnings, &call->report.warnings);
	FILE *out = http_respond(call->response, HTTP_OK, media_types[format]);
	query_write(out, &result, format);
	fclose(out);
	query_result_free(&result);
}

static int plan_on(struct call *call, const struct trace_set *set, struct plan **out)
{
	struct catalogue catalogue = { 0 };
	catalogue_add_traces(&catalogue, set->traces.items, set->traces.count);
	struct query_error mistake;
	int rc = query_plan(text_of(call), &catalogue, out, &mistake);
	catalogue_free(&catalogue);
	return rc ? refuse(call, &mistake) : 0;
}

int answer_query(struct call *call)
{
	enum row_format format = ROWS_JSON;
	struct recording recording = { 0 };
	struct plan *plan = NULL;
	int rc = check(call, &format) ?: recording_load(&recording, call);
	symbol_lease_enter(&call->lease);
	rc = rc ?: plan_on(call, &recording.set, &plan);
	if (!rc && call->parameters.explain)
		explain(call, plan);
	else if (!rc)
		evaluate(call, plan, &recording.selection, format);
	plan_free(plan);
	recording_free(&recording);
	return rc;
}

int answer_points(struct call *call)
{
	struct recording recording = { 0 };
	int rc = recording_load(&recording, call);
	if (!rc) {
		struct catalogue catalogue = { 0 };
		catalogue_add_traces(&catalogue, recording.selection.requests.items,
		                     recording.selection.requests.count);
		catalogue_sort(&catalogue);
		FILE *out = call_respond_json(call);
		points_write_json(out, &catalogue, &call->report.warnings);
		fclose(out);
		catalogue_free(&catalogue);
	}
	recording_free(&recording);
	return rc;
}
