/* One trace, by its id. */
#include "formats/write.h"
#include "report/json/parts.h"
#include "report/json/requests.h"
#include "report/render.h"
#include "server/analyst/bounds.h"
#include "server/api/recording.h"

static int load(struct recording *recording, struct call *call)
{
	const char *text = http_parameter(call->request, "id");
	symbol_lease_enter(&call->lease);
	struct trace_id id = trace_id_parse(slice_of(text));
	symbol_lease_leave();

	struct span_batch batch = { 0 };
	struct store_cut cut = { 0 };
	struct store_caps caps = { .spans_per_trace = TRACE_MAX_SPANS };
	int rc = store_get_traces(call->store, &id, 1, caps, &batch, &cut, &call->err);
	call->is_cut = cut.traces.count || cut.damaged_blocks;
	if (call->is_cut)
		warnings_add(&call->report.warnings, "cut: only %s of the trace's spans were read",
		             count_text(batch.spans.count).text);
	vec_free(&cut.traces);
	trace_set_add(&recording->set, &batch);
	if (!rc && !recording->set.record_count) {
		call->status = HTTP_NOT_FOUND;
		rc = error_set(&call->err, -ENOENT, "no trace %.100s is stored", text);
	}
	if (!rc)
		recording_prepare(recording, call, &call->parameters.selector);
	return rc;
}

int answer_trace(struct call *call)
{
	struct recording recording = { 0 };
	int rc = load(&recording, call);
	if (!rc) {
		FILE *out = call_respond_json(call);
		write_otlp_json_document(out, recording.set.traces.items,
		                         recording.set.traces.count);
		fclose(out);
	}
	recording_free(&recording);
	return rc;
}

int answer_path(struct call *call)
{
	struct recording recording = { 0 };
	int rc = load(&recording, call);
	if (!rc) {
		FILE *out = call_respond_json(call);
		paths_write_json(out, recording.selection.requests.items,
		                 recording.selection.requests.count, &call->report.warnings);
		fclose(out);
	}
	recording_free(&recording);
	return rc;
}

int answer_view(struct call *call)
{
	struct recording recording = { 0 };
	int rc = load(&recording, call);
	if (!rc) {
		struct json_writer json = { .out = call_respond_json(call) };
		json_write_object(&json, NULL);
		json_write_array(&json, "requests");
		vec_for_each(request, &recording.selection.requests)
			json_write_request_view(&json, request);
		json_write_array_end(&json);
		json_write_warnings(&json, &call->report.warnings);
		json_write_object_end(&json);
		json_write_line_end(&json);
		fclose(json.out);
	}
	recording_free(&recording);
	return rc;
}
