#include "base/text.h"
#include "base/units.h"
#include "report/text/parts.h"
#include "report/wording.h"

#define ROWS_MAX 5
#define DURATION_WIDTH 9

void text_write_flows(FILE *out, const struct report *report)
{
	size_t rows = MIN(report->flows.count, ROWS_MAX);
	if (!rows)
		return;
	int id_width = (int)strlen("Trace");
	for (size_t i = 0; i < rows; i++)
		id_width = MAX(id_width, (int)strlen(report->flows.items[i].trace.text));
	fprintf(out, "%9s  %-*s%-*s  %s\n", "Score", DURATION_WIDTH, "Took", id_width, "Trace",
	        "What sets it apart (a score below 1 is ordinary)");

	struct buffer clue = { 0 };
	for (size_t i = 0; i < rows; i++) {
		const struct ranked_flow *flow = &report->flows.items[i];
		buffer_clear(&clue);
		wording_clue(&clue, flow);
		fprintf(out, "%9.2f  ", flow->score);
		text_write_duration(out, flow->latency_ns, DURATION_WIDTH);
		text_print_line(out, "%-*s  %s", id_width, flow->trace.text,
		                flow->score > 0 ? clue.data : "nothing");
	}
	fputc('\n', out);
	buffer_free(&clue);
}
