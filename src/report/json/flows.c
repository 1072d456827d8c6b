#include "report/json/parts.h"
#include "report/wording.h"

static void write_comparison(struct json_writer *json, const struct ranked_flow *flow)
{
	json_write_double(json, "score", flow->score);
	json_write_string(json, "profile", anomaly_profile_name(flow->clue));
	json_write_string(json, "clue", anomaly_clue_name(flow->clue));
	if (flow->missing.name)
		json_write_frame_object(json, "missing", flow->missing);
	else
		json_write_null(json, "missing");
	if (!flow->neighbour.text[0]) {
		json_write_null(json, "compared_with");
		return;
	}
	json_write_object(json, "compared_with");
	json_write_string(json, "trace_id", flow->neighbour.text);
	json_write_bool(json, "known_good", flow->is_neighbour_good);
	json_write_double(json, "distance", flow->distance);
	json_write_object_end(json);
}

void json_write_anomaly(struct json_writer *json, const struct anomaly *anomaly)
{
	write_comparison(json, &anomaly->worst);
	json_write_int(json, "flow_count", (int64_t)anomaly->flow_count);
}

void json_write_flows(struct json_writer *json, const struct report *report)
{
	struct buffer clue = { 0 };
	json_write_array(json, "flows");
	vec_for_each(flow, &report->flows) {
		buffer_clear(&clue);
		if (flow->score > 0)
			wording_clue(&clue, flow);
		json_write_object(json, NULL);
		json_write_string(json, "trace_id", flow->trace.text);
		json_write_symbol(json, "group", flow->group);
		json_write_time(json, "duration_us", flow->latency_ns);
		json_write_frame(json, flow->suspect);
		json_write_string(json, "summary", clue.length ? clue.data : NULL);
		write_comparison(json, flow);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	buffer_free(&clue);
}
