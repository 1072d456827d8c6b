#include "base/text.h"
#include "base/units.h"
#include "report/text/parts.h"

#define ROWS_MAX 12
#define SINKS_SHOWN 3
#define DURATION_WIDTH 9

static void write_sinks(FILE *out, const struct group *group)
{
	for (size_t i = 0; i < MIN(group->sink_count, SINKS_SHOWN); i++) {
		const struct time_sink *sink = &group->sinks[i];
		if (sink->mean_ns <= 0)
			break;
		fprintf(out, "%37s%3.0f%% in ", "", 100 * sink->mean_ns / group->latency.mean_ns);
		text_write_place(out, sink->place);
		fputc('\n', out);
	}
}

static void write_row(FILE *out, const struct group *group)
{
	const struct latency_summary *latency = &group->latency;
	fprintf(out, "%9s  ", count_text(latency->count).text);
	text_write_duration(out, latency->p50_ns, DURATION_WIDTH);
	text_write_duration(out, latency->p99_ns, DURATION_WIDTH);
	text_print_line(out, "%4.2f  %s", latency->cov, group->name->text);
}

void text_write_groups(FILE *out, const struct report *report, bool with_sinks)
{
	if (!report->groups.count)
		return;
	fprintf(out, "%9s  %-*s%-*s%-4s  %s\n", "Requests", DURATION_WIDTH, "Median",
	        DURATION_WIDTH, "p99", "CoV",
	        with_sinks ? "Group, and where its time goes" : "Group");
	size_t rows = 0;
	vec_for_each(group, &report->groups) {
		if (group->parent != GROUP_NONE || rows++ >= ROWS_MAX)
			continue;
		write_row(out, group);
		if (with_sinks)
			write_sinks(out, group);
	}
	if (rows > ROWS_MAX)
		fprintf(out, "%9s  and %zu smaller group%s; --json lists all\n", "",
		        rows - ROWS_MAX, plural(rows - ROWS_MAX));
	fputc('\n', out);
}
