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
	if (!isnan(regression->p_value))
		fprintf(out, ", %s", p_value_text(regression->p_value).text);
	fputc('\n', out);
}

void text_write_regression(FILE *out, const struct finding *finding)
{
	write_change(out, finding);
	write_evidence(out, &finding->regression);

	for (size_t i = 0; i < finding->companion_count; i++) {
		const struct companion *companion = &finding->companions[i];
		text_start_line(out, "Goes with", i);
		text_write_place(out, companion->place);
		fprintf(out, ": %s of the time lost\n", percent_text(companion->share).text);
	}
}
