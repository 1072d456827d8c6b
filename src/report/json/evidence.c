#include "report/json/evidence.h"

#include <math.h>

#include "base/units.h"
#include "report/json/parts.h"

/* There are thousands of these, and no plot shows more than six digits. */
static void write_rounded(struct json_writer *json, double value)
{
	char text[32];
	snprintf(text, sizeof(text), "%.6g", value);
	json_write_double(json, NULL, value == floor(value) ? value : strtod(text, NULL));
}

/* An array of one expression, for each `i` below `count`. */
#define WRITE_COLUMN(json, key, count, expression)                                                 \
	do {                                                                                       \
		json_write_array(json, key);                                                       \
		for (size_t i = 0; i < (count); i++)                                               \
			write_rounded(json, expression);                                           \
		json_write_array_end(json);                                                        \
	} while (0)

static double micros(double ns)
{
	return ns / NS_PER_US;
}

static void write_histogram(struct json_writer *json, const struct evidence *evidence)
{
	const struct evidence_bin *bins = evidence->bins;
	json_write_object(json, "histogram");
	WRITE_COLUMN(json, "bounds_us", EVIDENCE_BINS + 1,
	             micros(evidence_bin_start_ns(evidence, i)));
	WRITE_COLUMN(json, "counts", EVIDENCE_BINS, bins[i].weight);
	WRITE_COLUMN(json, "examined_counts", EVIDENCE_BINS, bins[i].examined_weight);
	WRITE_COLUMN(json, "examined_means_us", EVIDENCE_BINS, micros(bins[i].examined_mean_ns));
	json_write_array(json, "examples");
	for (size_t i = 0; i < EVIDENCE_BINS; i++) {
		if (bins[i].weight <= 0)
			continue;
		json_write_object(json, NULL);
		json_write_int(json, "bin", (int64_t)i);
		json_write_string(json, "trace_id", bins[i].slowest.trace.text);
		json_write_time(json, "duration_us", bins[i].slowest.latency_ns);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

static void write_series(struct json_writer *json, const struct evidence *evidence)
{
	const struct evidence_period *periods = evidence->periods;
	json_write_object(json, "series");
	json_write_micros(json, "step_us", evidence->period_ns);
	WRITE_COLUMN(json, "counts", EVIDENCE_PERIODS, (double)periods[i].count);
	WRITE_COLUMN(json, "p50_us", EVIDENCE_PERIODS,
	             periods[i].count ? micros(periods[i].p50_ns) : NAN);
	WRITE_COLUMN(json, "p99_us", EVIDENCE_PERIODS,
	             periods[i].count ? micros(periods[i].p99_ns) : NAN);
	json_write_object_end(json);
}

static void write_step(struct json_writer *json, const struct evidence_step *step)
{
	json_write_object(json, NULL);
	json_write_time_sink(json, &step->time);
	json_write_symbol(json, "after", step->after.name);
	json_write_symbol(json, "before", step->before.name);
	json_write_bool(json, "is_finding", step->is_finding);
	WRITE_COLUMN(json, "means_us", EVIDENCE_BINS, micros(step->means_by_bin_ns[i]));
	json_write_object_end(json);
}

static void write_part(struct json_writer *json, const struct evidence_part *part)
{
	json_write_object(json, NULL);
	json_write_bin(json, &part->bin);
	json_write_bool(json, "unrecorded", part->bin.is_unrecorded);
	WRITE_COLUMN(json, "counts", EVIDENCE_BINS, part->histogram[i]);
	json_write_object_end(json);
}

static void write_variable(struct json_writer *json, const struct evidence_variable *variable,
                           size_t sample_size)
{
	json_write_object(json, NULL);
	json_write_symbol(json, "name", variable->name);
	json_write_frame(json, variable->owner);
	json_write_double(json, "correlation", variable->correlation);
	json_write_array(json, "categories");
	vec_for_each(category, &variable->categories)
		json_write_string(json, NULL, category->text);
	json_write_array_end(json);
	json_write_array(json, "bins");
	vec_for_each(part, &variable->parts)
		write_part(json, part);
	json_write_array_end(json);
	WRITE_COLUMN(json, "values", sample_size, variable->values[i]);
	json_write_object_end(json);
}

static void write_sample(struct json_writer *json, const struct evidence *evidence)
{
	const struct sampled_request *sample = evidence->sample.items;
	size_t count = evidence->sample.count;
	json_write_object(json, "sample");
	WRITE_COLUMN(json, "starts_us", count,
	             micros((double)(sample[i].start_ns - evidence->start_ns)));
	WRITE_COLUMN(json, "latencies_us", count, micros(sample[i].latency_ns));
	WRITE_COLUMN(json, "weights", count, sample[i].weight);
	WRITE_COLUMN(json, "bins", count, (double)sample[i].bin);
	json_write_object_end(json);
}

static void write_examined(struct json_writer *json, const struct evidence *evidence)
{
	json_write_object(json, "examined");
	json_write_int(json, "unrecorded", (int64_t)evidence->unrecorded_count);
	json_write_int(json, "outliers", (int64_t)evidence->outlier_count);
	json_write_bool(json, "folded", evidence->is_folded);
	json_write_time(json, "mean_us", evidence->examined_mean_ns);
	json_write_double(json, "cov", evidence->examined_cov);
	json_write_object_end(json);
}

void evidence_write_json(FILE *out, const struct evidence *evidence,
                         const struct warnings *warnings)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_symbol(&json, "type", evidence->type);
	json_write_warnings(&json, warnings);
	json_write_latency(&json, &evidence->latency);
	json_write_instant(&json, "start", evidence->start_ns);
	write_histogram(&json, evidence);
	write_series(&json, evidence);
	write_examined(&json, evidence);
	json_write_array(&json, "path");
	vec_for_each(step, &evidence->steps)
		write_step(&json, step);
	json_write_array_end(&json);
	json_write_array(&json, "variables");
	vec_for_each(variable, &evidence->variables)
		write_variable(&json, variable, evidence->sample.count);
	json_write_array_end(&json);
	write_sample(&json, evidence);
	json_write_object_end(&json);
	json_write_line_end(&json);
}
