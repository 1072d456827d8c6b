#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "report/text/parts.h"
#include "report/wording.h"

/* Any request at all shows, since the few slow ones are the point. */
static void write_sketch(FILE *out, const struct latency_summary *latency)
{
	static const char *const bars[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	double tallest = 0;
	for (size_t i = 0; i < HISTOGRAM_BINS; i++)
		tallest = fmax(tallest, latency->histogram[i]);

	fprintf(out, "%s ", duration_text(latency->min_ns).text);
	for (size_t i = 0; i < HISTOGRAM_BINS && tallest > 0; i++)
		fputs(bars[(size_t)ceil(8 * (latency->histogram[i] / tallest))], out);
	fprintf(out, " %s (log scale)\n", duration_text(latency->max_ns).text);
}

static void write_requests(FILE *out, const struct finding *finding)
{
	const struct latency_summary *latency = &finding->latency;
	text_start_line(out, "Requests", 0);
	text_print_line(out, "%s, median %s, p99 %s, CoV %.2f", count_text(latency->count).text,
	                duration_text(latency->p50_ns).text, duration_text(latency->p99_ns).text,
	                latency->cov);
	if (latency->max_ns > latency->min_ns) {
		text_start_line(out, "", 0);
		write_sketch(out, latency);
	}
	for (size_t i = 0; i < finding->other_group_count; i++) {
		text_start_line(out, "Also in", i);
		text_print_line(out, "%s", finding->other_groups[i]->text);
	}
}

static void write_share(FILE *out, const struct finding *finding)
{
	text_start_line(out, "Share", 0);
	if (finding->kind == FINDING_SLOW) {
		fprintf(out, "%.0f%% of the latency, in %s call%s a request\n",
		        100 * finding->share, amount_text(finding->calls).text,
		        fabs(finding->calls - 1) < 0.005 ? "" : "s");
		return;
	}
	fprintf(out, "%.0f%% of the variance; %s here in the slowest 5%%, %s in the rest\n",
	        100 * finding->share, duration_text(finding->tail_ns).text,
	        duration_text(finding->usual_ns).text);
}

static void write_score(FILE *out, const struct finding *finding)
{
	const struct ranked_flow *flow = &finding->anomaly.worst;
	text_start_line(out, "Score", 0);
	fprintf(out, "%.1f by %s, where below 1 is ordinary", flow->score,
	        anomaly_profile_name(flow->clue));
	if (flow->clue == CLUE_TIME)
		fprintf(out, "; the extra time here is %.0f%% of the request's",
		        100 * finding->share);
	else if (flow->clue != CLUE_RARE_TYPE)
		fprintf(out, "; seen in %s of %s", count_text(finding->anomaly.alike).text,
		        count_text(finding->latency.count).text);
	fputc('\n', out);
	if (flow->neighbour.text[0]) {
		text_start_line(out, "Compared", 0);
		fprintf(out, "with %s%s, at a distance of %s\n",
		        flow->is_neighbour_good ? "the known-good " : "", flow->neighbour.text,
		        amount_text(flow->distance).text);
	}
}

static void write_stack(FILE *out, const struct finding *finding)
{
	text_start_line(out, "Path", 0);
	for (size_t i = 0; i < finding->stack_count; i++) {
		struct frame frame = finding->stack[i];
		fputs(i ? " > " : "", out);
		if (i == FINDING_STACK_HEAD && finding->stack_omitted)
			fprintf(out, "(%s more) > ", count_text(finding->stack_omitted).text);
		if (!i || frame.service != finding->stack[i - 1].service)
			text_print(out, "[%s] ", frame.service->text);
		text_print(out, "%s", frame.name->text);
	}
	fputc('\n', out);
	if (finding->file) {
		text_start_line(out, "Source", 0);
		text_print(out, "%s", finding->file->text);
		if (finding->line)
			fprintf(out, ":%u", finding->line);
		fputc('\n', out);
	}
}

static void write_bins(FILE *out, const struct finding *finding)
{
	size_t width = 0;
	for (size_t i = 0; i < finding->bin_count; i++)
		width = MAX(width, text_width(finding->bins[i].label));
	for (size_t i = 0; i < finding->bin_count; i++) {
		const struct bin *bin = &finding->bins[i];
		text_start_line(out, "", 0);
		fputs("  ", out);
		text_write_padded(out, bin->label, width);
		fprintf(out, " %7s requests, mean ", count_text(bin->count).text);
		text_write_duration(out, bin->mean_ns, strlen("1.00 ms"));
		fprintf(out, "  CoV %.2f%s\n", bin->cov,
		        bin->is_consistently_slow ? ", consistently slow" : "");
	}
}

static void write_variables(FILE *out, const struct finding *finding)
{
	for (size_t i = 0; i < finding->variable_count; i++) {
		const struct variable *variable = &finding->variables[i];
		bool is_of_process = variable->source == VARIABLE_PROCESS;
		text_start_line(out, "Variable", i);
		text_print_line(
			out, "%s of %s: r = %.2f with latency, %s", variable->name->text,
			(is_of_process ? variable->owner.service : variable->owner.name)->text,
			variable->correlation, p_value_text(variable->p_value).text);
		if (!i)
			write_bins(out, finding);
	}
}

static void write_companions(FILE *out, const struct finding *finding)
{
	for (size_t i = 0; i < finding->companion_count; i++) {
		const struct companion *companion = &finding->companions[i];
		text_start_line(out, "Goes with", i);
		text_write_place(out, companion->place);
		fprintf(out, ": %.0f%% of the variance, r = %.2f\n", 100 * companion->share,
		        companion->correlation);
	}
}

static void write_examples(FILE *out, const struct finding *finding)
{
	for (size_t i = 0; i < finding->example_count; i++) {
		const struct example *example = &finding->examples[i];
		text_start_line(out, "Examples", i);
		text_print_line(out, "%s took %s, %s of it here", example->trace.text,
		                duration_text(example->latency_ns).text,
		                duration_text(example->place_ns).text);
	}
	if (finding->ended_ns) {
		text_start_line(out, "Over", 0);
		fprintf(out, "noticed at %s, gone by %s\n", timestamp_text(finding->began_ns).text,
		        timestamp_text(finding->ended_ns).text);
	}
}

void text_write_finding(FILE *out, const struct finding *finding, const struct finding *victims,
                        size_t rank)
{
	struct buffer sentence = { 0 };
	wording_cause(&sentence, finding);
	text_print_line(out, "%zu. %s", rank, sentence.data);
	fputc('\n', out);
	if (finding->subgroup) {
		text_start_line(out, "Subgroup", 0);
		text_print_line(out, "%s; all figures are of these requests alone",
		                finding->subgroup->text);
	}
	if (finding->kind == FINDING_ANOMALY)
		write_score(out, finding);
	else if (finding->kind == FINDING_STALL)
		text_write_stall(out, finding);
	else if (finding->kind == FINDING_REGRESSION)
		text_write_regression(out, finding);
	else
		write_share(out, finding);
	text_write_wait(out, &finding->wait);
	if (finding->latency.count)
		write_requests(out, finding);
	write_variables(out, finding);
	if (finding->kind != FINDING_REGRESSION)
		write_companions(out, finding);
	write_stack(out, finding);
	if (finding->kind != FINDING_STALL)
		write_examples(out, finding);
	text_write_victims(out, victims);

	buffer_clear(&sentence);
	wording_next_step(&sentence, finding);
	text_start_line(out, "Next", 0);
	text_print_line(out, "%s", sentence.data);
	fputc('\n', out);
	buffer_free(&sentence);
}
