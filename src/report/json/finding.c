#include "report/json/parts.h"
#include "report/wording.h"

static void write_sentence(struct json_writer *json, const char *key, const struct finding *finding,
                           void (*word)(struct buffer *, const struct finding *))
{
	struct buffer sentence = { 0 };
	word(&sentence, finding);
	json_write_slice(json, key, buffer_slice(&sentence));
	buffer_free(&sentence);
}

static void write_place(struct json_writer *json, const struct finding *finding)
{
	json_write_frame(json, finding->blamed);
	json_write_symbol(json, "file", finding->file);
	if (finding->line)
		json_write_int(json, "line", finding->line);
	else
		json_write_null(json, "line");
	json_write_array(json, "stack");
	for (size_t i = 0; i < finding->stack_count; i++)
		json_write_symbol(json, NULL, finding->stack[i].name);
	json_write_array_end(json);
	json_write_int(json, "stack_omitted", (int64_t)finding->stack_omitted);
	json_write_link(json, finding->place);
	json_write_symbol(json, "within", finding->within);
	json_write_symbol(json, "after", finding->after.name);
	json_write_symbol(json, "before", finding->before.name);
}

static void write_variables(struct json_writer *json, const struct finding *finding)
{
	json_write_array(json, "variables");
	for (size_t i = 0; i < finding->variable_count; i++) {
		const struct variable *variable = &finding->variables[i];
		json_write_object(json, NULL);
		json_write_symbol(json, "name", variable->name);
		json_write_double(json, "correlation", variable->correlation);
		json_write_double(json, "p_value", variable->p_value);
		json_write_double(json, "explained", variable->explained);
		json_write_frame(json, variable->owner);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

void json_write_bin(struct json_writer *json, const struct bin *bin)
{
	json_write_string(json, "values", bin->label);
	json_write_int(json, "count", (int64_t)bin->count);
	json_write_time(json, "mean_us", bin->mean_ns);
	json_write_double(json, "cov", bin->cov);
	json_write_bool(json, "consistently_slow", bin->is_consistently_slow);
}

static void write_bins(struct json_writer *json, const struct finding *finding)
{
	json_write_array(json, "bins");
	for (size_t i = 0; i < finding->bin_count; i++) {
		json_write_object(json, NULL);
		json_write_bin(json, &finding->bins[i]);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_companions(struct json_writer *json, const struct finding *finding)
{
	json_write_array(json, "covaries_with");
	for (size_t i = 0; i < finding->companion_count; i++) {
		const struct companion *companion = &finding->companions[i];
		json_write_object(json, NULL);
		json_write_place(json, companion->place);
		json_write_double(json, "share", companion->share);
		json_write_double(json, "correlation", companion->correlation);
		json_write_double(json, "covariance_share", companion->covariance_share);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_requests(struct json_writer *json, const struct finding *finding)
{
	json_write_symbol(json, "group", finding->group);
	json_write_symbol(json, "subgroup", finding->subgroup);
	json_write_array(json, "other_groups");
	for (size_t i = 0; i < finding->other_group_count; i++)
		json_write_symbol(json, NULL, finding->other_groups[i]);
	json_write_array_end(json);
	json_write_object(json, "latency");
	json_write_latency(json, &finding->latency);
	json_write_array(json, "histogram");
	for (size_t i = 0; i < HISTOGRAM_BINS; i++)
		json_write_double(json, NULL, finding->latency.histogram[i]);
	json_write_array_end(json);
	json_write_object_end(json);
	json_write_array(json, "examples");
	for (size_t i = 0; i < finding->example_count; i++)
		json_write_string(json, NULL, finding->examples[i].trace.text);
	json_write_array_end(json);
}

static void write_hunted(struct json_writer *json, const struct stall *stall)
{
	json_write_int(json, "count", (int64_t)stall->count);
	json_write_time(json, "threshold_us", (double)stall->threshold_ns);
	json_write_time(json, "longest_us", (double)stall->longest_ns);
	json_write_instant(json, "longest_at", stall->longest_at_ns);
	json_write_int(json, "stack_samples", (int64_t)stall->sample_count);
	json_write_array(json, "lead_up");
	for (size_t i = 0; i < stall->lead_up.count; i++) {
		const struct lead_up_event *event = &stall->lead_up.events[i];
		json_write_object(json, NULL);
		json_write_symbol(json, "request", event->name);
		json_write_time(json, "earlier_us",
		                (double)(stall->longest_at_ns - event->time_ns));
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_stall(struct json_writer *json, const struct stall *stall)
{
	json_write_string(json, "sign", stall_sign_name(stall->sign));
	json_write_int(json, "thread_count", (int64_t)stall->thread_count);
	json_write_int(json, "pid", stall->pid);
	json_write_int(json, "tid", stall->tid);
	if (stall_is_hunted(stall))
		write_hunted(json, stall);
}

void json_write_finding_members(struct json_writer *json, const struct finding *finding)
{
	json_write_string(json, "id", finding_id_text(finding_id(finding)).text);
	json_write_string(json, "kind", finding_kind_name(finding->kind));
	write_sentence(json, "summary", finding, wording_cause);
	write_requests(json, finding);
	json_write_double(json, "share", finding->share);
	json_write_double(json, "tail_share", finding->tail_share);
	json_write_time(json, "impact_us", finding->impact_ns);
	if (finding->kind == FINDING_ANOMALY)
		json_write_anomaly(json, &finding->anomaly);
	if (finding->kind == FINDING_STALL)
		write_stall(json, &finding->stall);
	if (finding->kind == FINDING_REGRESSION)
		json_write_regression(json, &finding->regression);
	write_place(json, finding);
	json_write_wait(json, &finding->wait);
	write_variables(json, finding);
	write_bins(json, finding);
	write_companions(json, finding);
	json_write_bool(json, "unfinished", finding->unfinished);
	write_sentence(json, "next_step", finding, wording_next_step);
}

void json_write_finding(struct json_writer *json, const struct finding *finding)
{
	json_write_object(json, NULL);
	json_write_finding_members(json, finding);
	json_write_instant(json, "began", finding->began_ns);
	json_write_instant(json, "ended", finding->ended_ns);
	json_write_object_end(json);
}
