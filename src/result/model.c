#include "result/model.h"

static int compare_excesses(const void *left, const void *right)
{
	const struct segment_summary *a = left;
	const struct segment_summary *b = right;
	int order = COMPARE(segment_excess_ns(b), segment_excess_ns(a));
	return order ? order : strcmp(a->name->text, b->name->text);
}

struct segment_summary *model_report_anomalies(const struct model_report *report, size_t *count)
{
	struct segment_summary *anomalies = NEW(struct segment_summary, report->segments.count);
	*count = 0;
	vec_for_each(segment, &report->segments) {
		if (report->slow_count && segment_excess_ns(segment) >= 1)
			anomalies[(*count)++] = *segment;
	}
	array_sort(anomalies, *count, sizeof(*anomalies), compare_excesses);
	return anomalies;
}

void model_report_free(struct model_report *report)
{
	vec_free(&report->happens_before);
	vec_free(&report->bypasses);
	vec_free(&report->order_only);
	vec_free(&report->mutual_exclusion);
	vec_free(&report->pipelines);
	vec_free(&report->calls);
	vec_for_each(loop, &report->loops)
		vec_free(&loop->segments);
	vec_free(&report->loops);
	vec_free(&report->segments);
	vec_free(&report->changes);
	vec_free(&report->grid.predictions);
	vec_free(&report->request);
}
