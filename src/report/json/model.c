#include "report/json/parts.h"
#include "report/model_render.h"

static void write_pairs(struct json_writer *json, const char *key, const relation_list *relations)
{
	json_write_array(json, key);
	vec_for_each(relation, relations) {
		json_write_array(json, NULL);
		json_write_symbol(json, NULL, relation->first);
		json_write_symbol(json, NULL, relation->second);
		json_write_array_end(json);
	}
	json_write_array_end(json);
}

static void write_support(struct json_writer *json, const char *key, const relation_list *relations)
{
	json_write_array(json, key);
	vec_for_each(relation, relations) {
		json_write_object(json, NULL);
		json_write_symbol(json, "first", relation->first);
		json_write_symbol(json, "second", relation->second);
		json_write_symbol(json, "within", relation->within);
		json_write_int(json, "support", relation->support);
		json_write_int(json, "violations", relation->violations);
		json_write_bool(json, "presumed", relation->is_presumed);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_relations(struct json_writer *json, const struct model_report *report,
                            void (*write)(struct json_writer *json, const char *key,
                                          const relation_list *relations))
{
	write(json, "happens_before", &report->happens_before);
	write(json, "mutual_exclusion", &report->mutual_exclusion);
	write(json, "pipelines", &report->pipelines);
	write(json, "bypasses", &report->bypasses);
	write(json, "order_only", &report->order_only);
}

static void write_loops(struct json_writer *json, const struct model_report *report)
{
	json_write_array(json, "loops");
	vec_for_each(loop, &report->loops) {
		json_write_object(json, NULL);
		json_write_array(json, "segments");
		vec_for_each(name, &loop->segments)
			json_write_symbol(json, NULL, *name);
		json_write_array_end(json);
		json_write_double(json, "mean_rounds", loop->rounds);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_slack(struct json_writer *json, const struct model_report *report)
{
	json_write_array(json, "slack");
	vec_for_each(segment, &report->segments) {
		if (segment->is_detached)
			continue;
		json_write_object(json, NULL);
		json_write_symbol(json, "segment", segment->name);
		json_write_time(json, "mean_us", segment->slack_ns);
		json_write_int(json, "count", (int64_t)segment->count);
		json_write_time(json, "duration_us", segment->duration_ns);
		json_write_double(json, "criticality", segment->criticality);
		json_write_time(json, "critical_us", segment->all.own_ns);
		json_write_time(json, "delay_us", segment->all.delay_ns);
		json_write_object_end(json);
	}
	json_write_array_end(json);

	json_write_array(json, "detached");
	vec_for_each(segment, &report->segments) {
		if (segment->is_detached)
			json_write_symbol(json, NULL, segment->name);
	}
	json_write_array_end(json);
}

static void write_anomalies(struct json_writer *json, const struct model_report *report)
{
	json_write_object(json, "anomalies");
	json_write_int(json, "slow_requests", (int64_t)report->slow_count);
	json_write_time(json, "slow_mean_us", report->slow_mean_ns);
	json_write_time(json, "rest_mean_us", report->rest_mean_ns);
	json_write_array(json, "segments");
	size_t count = 0;
	struct segment_summary *anomalies = model_report_anomalies(report, &count);
	for (const struct segment_summary *each = anomalies; each < anomalies + count; each++) {
		json_write_object(json, NULL);
		json_write_symbol(json, "segment", each->name);
		json_write_time(json, "slow_us", critical_time_ns(each->slow));
		json_write_time(json, "rest_us", critical_time_ns(each->rest));
		json_write_double(json, "share",
		                  segment_excess_ns(each) /
		                          (report->slow_mean_ns - report->rest_mean_ns));
		json_write_object_end(json);
	}
	free(anomalies);
	json_write_array_end(json);
	json_write_object_end(json);
}

static void write_change(struct json_writer *json, const struct change *change)
{
	json_write_symbol(json, "segment", change->segment);
	json_write_double(json, "factor", change->factor);
	json_write_micros(json, "added_us", change->added_ns);
}

static void write_what_if(struct json_writer *json, const struct model_report *report)
{
	json_write_object(json, "what_if");
	json_write_latency(json, report->changes.count ? &report->predicted : &report->latency);
	json_write_array(json, "changes");
	vec_for_each(change, &report->changes) {
		json_write_object(json, NULL);
		write_change(json, change);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

static void write_grid(struct json_writer *json, const struct what_if_grid *grid)
{
	json_write_object(json, "what_if_grid");
	json_write_latency(json, &grid->latency);
	json_write_array(json, "predictions");
	vec_for_each(prediction, &grid->predictions) {
		json_write_object(json, NULL);
		write_change(json, &prediction->change);
		json_write_latency(json, &prediction->latency);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

static void write_request(struct json_writer *json, const struct model_report *report)
{
	json_write_object(json, "request");
	json_write_string(json, "id", report->request_id.text);
	json_write_micros(json, "duration_us", report->request_ns);
	json_write_micros(json, "what_if_us", report->request_predicted_ns);
	json_write_array(json, "segments");
	vec_for_each(segment, &report->request) {
		json_write_object(json, NULL);
		json_write_symbol(json, "segment", segment->name);
		json_write_micros(json, "offset_us", segment->start_ns);
		json_write_micros(json, "duration_us", segment->duration_ns);
		if (segment->is_detached)
			json_write_null(json, "slack_us");
		else
			json_write_micros(json, "slack_us", segment->slack_ns);
		json_write_bool(json, "critical", segment->is_critical);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

void model_write_json(FILE *out, const struct model_report *report, const struct skew *skew,
                      const struct warnings *warnings)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_int(&json, "requests", (int64_t)report->request_count);
	json_write_int(&json, "sampled_requests", (int64_t)report->sampled_count);
	json_write_warnings(&json, warnings);
	json_write_clock_offsets(&json, skew);
	write_relations(&json, report, write_pairs);
	write_pairs(&json, "calls", &report->calls);
	write_loops(&json, report);
	json_write_object(&json, "support");
	write_relations(&json, report, write_support);
	json_write_object_end(&json);

	json_write_object(&json, "latency");
	json_write_latency(&json, &report->latency);
	json_write_object_end(&json);
	write_slack(&json, report);
	write_anomalies(&json, report);
	write_what_if(&json, report);
	if (report->grid.predictions.count)
		write_grid(&json, &report->grid);
	if (report->request.count)
		write_request(&json, report);
	json_write_object_end(&json);
	json_write_line_end(&json);
}
