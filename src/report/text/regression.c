#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "report/text/parts.h"
#include "report/wording.h"

static void write_change(FILE *out, const struct finding *finding)
{
	const struct regression *regression = &finding->regression;
	double loss_ns = regression->hit_share < 1 ? regression->hit_ns : finding->impact_ns;
	text_start_line(out, "Change", 0);
	fprintf(out, "+%s on a typical %s; %s of the gap between the sides\n",
	        percent_text(loss_ns / fmax(regression->usual_latency_ns, 1)).text,
	        duration_text(regression->usual_latency_ns).text,
	        percent_text(finding->share).text);
}

static void write_evidence(FILE *out, const struct regression *regression)
{
	uint64_t count = (uint64_t)regression->requests.after;
	text_start_line(out, "Evidence", 0);
	fprintf(out, "%s request%s against %s", count_text(count).text, plural(count),
	        count_text((uint64_t)regression->requests.before).text);
	if (regression->p_value < 1e-9)
		fputs(", p < 1e-9", out);
	else if (!isnan(regression->p_value))
		fprintf(out, ", p = %.1g", regression->p_value);
	fputc('\n', out);
}

void text_write_regression(FILE *out, const struct finding *finding)
{
	write_change(out, finding);
	write_evidence(out, &finding->regression);

	struct buffer place = { 0 };
	for (size_t i = 0; i < finding->companion_count; i++) {
		buffer_clear(&place);
		place_describe(&place, finding->companions[i].place);
		text_start_line(out, "Goes with", i);
		text_print_line(out, "%s: %s of the time lost", place.data,
		                percent_text(finding->companions[i].share).text);
	}
	buffer_free(&place);
}
