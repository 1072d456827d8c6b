#include "base/text.h"
#include "base/units.h"
#include "report/render.h"
#include "report/text/parts.h"
#include "report/wording.h"

static void write_lead_up(FILE *out, const struct stall *stall)
{
	if (!stall->lead_up.count)
		return;
	text_start_line(out, "Before it", 0);
	for (size_t i = 0; i < stall->lead_up.count; i++)
		text_print(out, "%s%s", i ? ", " : "", stall->lead_up.events[i].name->text);
	int64_t since_ns = stall->longest_at_ns - stall->lead_up.events[0].time_ns;
	fprintf(out, ", within %s\n", duration_text((double)since_ns).text);
}

static void write_hunted(FILE *out, const struct finding *finding)
{
	const struct stall *stall = &finding->stall;
	text_start_line(out, stall->count == 1 ? "When" : "Longest", 0);
	fprintf(out, "%s, in thread %d of process %d", timestamp_text(stall->longest_at_ns).text,
	        stall->tid, stall->pid);
	if (stall->sample_count)
		fprintf(out, "; %zu sample%s of its stack", stall->sample_count,
		        plural(stall->sample_count));
	fputc('\n', out);
	write_lead_up(out, stall);
	for (size_t i = 0; i < finding->example_count; i++) {
		text_start_line(out, "Examples", i);
		text_print_line(out, "%s took %s", finding->examples[i].trace.text,
		                duration_text(finding->examples[i].latency_ns).text);
	}
}

void text_write_victims(FILE *out, const struct finding *victims)
{
	if (!victims)
		return;
	struct buffer sentence = { 0 };
	wording_victims(&sentence, victims);
	text_start_line(out, "Held up", 0);
	text_print_line(out, "%s", sentence.data);
	buffer_free(&sentence);
	if (!victims->example_count)
		return;
	text_start_line(out, "", 0);
	text_print_line(out, "%s took %s", victims->examples[0].trace.text,
	                duration_text(victims->examples[0].latency_ns).text);
}

void text_write_stall(FILE *out, const struct finding *finding)
{
	const struct stall *stall = &finding->stall;
	if (stall_is_hunted(stall)) {
		write_hunted(out, finding);
		return;
	}
	text_start_line(out, "Stuck", 0);
	fprintf(out, "%s thread%s; thread %d of process %d for at least %s",
	        count_text(stall->thread_count).text, plural(stall->thread_count), stall->tid,
	        stall->pid, duration_text(finding->impact_ns).text);
	if (stall->sign == STALL_IN_REQUEST && finding->usual_ns > 0)
		fprintf(out, ", where the slowest request that ended took %s",
		        duration_text(finding->usual_ns).text);
	fputc('\n', out);
	for (size_t i = 0; i < finding->example_count; i++) {
		text_start_line(out, "Traces", i);
		text_print_line(out, "%s, open for at least %s", finding->examples[i].trace.text,
		                duration_text(finding->examples[i].latency_ns).text);
	}
}

void stall_write_news(FILE *out, const struct finding *finding, int64_t elapsed_ns)
{
	struct buffer sentence = { 0 };
	if (finding->ended_ns) {
		place_describe(&sentence, finding->place);
		buffer_printf(&sentence, " is not stuck after all");
	} else {
		wording_stall_cause(&sentence, finding);
		sentence.length--; /* its full stop */
		bool is_sure = finding->stall.sign < STALL_ALONE && !finding->waits_for_others;
		buffer_printf(&sentence, "%s", is_sure ? "; that is the finding" : "");
	}
	fprintf(out, "%8.1f s  %-9s", (double)elapsed_ns / NS_PER_S, "stall");
	text_print_line(out, "%.*s", SLICE_ARGS(buffer_slice(&sentence)));
	buffer_free(&sentence);
}
