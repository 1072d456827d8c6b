/* The store's summary of each request type. */
#include "report/json/parts.h"
#include "server/analyst/bounds.h"
#include "server/analyst/window.h"
#include "server/api/call.h"

#define DEFAULT_STEPS 60
#define STEPS_IN_ALL_MAX 500000 /* over all groups, as the store makes a series for each */

static void write_histogram(struct json_writer *json, const struct group_summary *summary)
{
	json_write_array(json, "histogram");
	vec_for_each(bucket, &summary->histogram) {
		json_write_object(json, NULL);
		json_write_time(json, "from_us", histogram_lower_ns(bucket->index));
		json_write_time(json, "to_us", histogram_lower_ns(bucket->index + 1));
		json_write_int(json, "count", (int64_t)bucket->count);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_series(struct json_writer *json, const struct group_summary *summary)
{
	json_write_array(json, "series");
	vec_for_each(step, &summary->series) {
		json_write_object(json, NULL);
		json_write_int(json, "count", (int64_t)step->count);
		json_write_int(json, "errors", (int64_t)step->failed_count);
		json_write_time(json, "mean_us", step->mean_ns);
		json_write_micros(json, "max_us", step->max_ns);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_group(struct json_writer *json, const struct group_summary *summary)
{
	struct latency_summary latency = latency_of_summary(summary);
	json_write_object(json, NULL);
	json_write_symbol(json, "name", summary->group);
	json_write_symbol(json, "service", summary->service);
	json_write_latency(json, &latency);
	json_write_int(json, "errors", (int64_t)summary->failed_count);
	write_histogram(json, summary);
	write_series(json, summary);
	json_write_object_end(json);
}

static void respond(struct call *call, const struct summary_request *request,
                    const struct group_summaries *summaries)
{
	size_t count = MIN(summaries->groups.count, GROUPS_MAX);
	call->is_cut = count < summaries->groups.count;
	if (call->is_cut)
		warnings_add(&call->report.warnings,
		             "cut: these are the %d largest of %s groups; choose others with "
		             "root_service or group",
		             GROUPS_MAX, count_text(summaries->groups.count).text);

	struct json_writer json = { .out = call_respond_json(call) };
	json_write_object(&json, NULL);
	json_write_instant(&json, "since", request->filter.range.since_ns);
	json_write_instant(&json, "until", request->filter.range.until_ns);
	json_write_micros(&json, "step_us",
	                  request->step_count ? (int64_t)summary_step_ns(request) : 0);
	json_write_warnings(&json, &call->report.warnings);
	json_write_array(&json, "groups");
	for (size_t i = 0; i < count; i++)
		write_group(&json, &summaries->groups.items[i]);
	json_write_array_end(&json);
	json_write_object_end(&json);
	json_write_line_end(&json);
	fclose(json.out);
}

/* A bound that was not given is that of the requests, to the millisecond in which it is told. */
static struct time_range range_of_series(struct time_range given,
                                         const struct group_summaries *summaries)
{
	int64_t first_ns = INT64_MAX;
	int64_t last_ns = 0;
	vec_for_each(summary, &summaries->groups) {
		first_ns = MIN(first_ns, summary->first_start_ns);
		last_ns = MAX(last_ns, summary->last_start_ns);
	}
	return (struct time_range){
		.since_ns = given.since_ns ?: MAX(first_ns / NS_PER_MS * NS_PER_MS, 1),
		.until_ns = given.until_ns ?: (last_ns / NS_PER_MS + 1) * NS_PER_MS,
	};
}

int answer_groups(struct call *call)
{
	struct summary_request request = { .filter = call->parameters.rows };
	struct time_range given = request.filter.range;
	struct window window;
	int rc = window_find(call->store, server_options(call->server)->window_ns, &window,
	                     &call->err);
	request.filter.range.until_ns = given.until_ns ?: window.range.until_ns;
	if (!given.since_ns && !given.until_ns)
		request.filter.range.since_ns = window.range.since_ns;

	struct group_summaries summaries = { 0 };
	rc = rc ?: store_summarize(call->store, &request, &summaries, &call->err);
	if (!rc && summaries.groups.count) {
		request.filter.range = range_of_series(given, &summaries);
		request.step_count = MIN(call->parameters.steps ?: DEFAULT_STEPS,
		                         STEPS_IN_ALL_MAX / summaries.groups.count + 1);
		group_summaries_free(&summaries);
		rc = store_summarize(call->store, &request, &summaries, &call->err);
	}
	summaries_sort_by_count(&summaries);
	if (!rc)
		respond(call, &request, &summaries);
	group_summaries_free(&summaries);
	return rc;
}
