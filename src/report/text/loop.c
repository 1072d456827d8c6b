#include "base/text.h"
#include "base/units.h"
#include "report/render.h"
#include "report/text/parts.h"
#include "result/numbers.h"

#define POINTS_NAMED_MAX 4
#define STEPS_SHOWN 16
#define UNUSED_SHOWN 8
#define UNUSED_INDENT 11
#define OVERHEAD_SHOWN_MIN 1e-5

/* Services often share names, as the two ends of a call do. */
static bool is_first_of_its_name(const point_name_list *points, size_t index)
{
	for (size_t i = 0; i < index; i++) {
		if (points->items[i].name == points->items[index].name)
			return false;
	}
	return true;
}

static void write_name(FILE *out, const struct point_name *point, size_t position)
{
	fputs(position ? ", " : ": ", out);
	if (position == POINTS_NAMED_MAX)
		fputs("...", out);
	else
		text_print(out, "%s%s", point->is_kernel ? "kernel:" : "", point->name->text);
}

static void write_points(FILE *out, const char *verb, const point_name_list *points,
                         unsigned sample_shift)
{
	if (!points->count)
		return;
	fprintf(out, "%21s%s %zu", "", verb, points->count);
	if (sample_shift)
		fprintf(out, ", for 1 request in %u", 1U << sample_shift);
	size_t named = 0;
	for (size_t i = 0; i < points->count && named <= POINTS_NAMED_MAX; i++) {
		if (is_first_of_its_name(points, i))
			write_name(out, &points->items[i], named++);
	}
	fputc('\n', out);
}

void step_write_text(FILE *out, const struct step *step, int64_t start_ns)
{
	fprintf(out, "%8.1f s  cycle %-3u", (double)(step->time_ns - start_ns) / NS_PER_S,
	        step->cycle);
	if (step->group)
		text_print(out, "%s: ", step->group->text);
	text_print_line(out, "%s", step->evidence);
	write_points(out, "on", &step->enabled, step->sample_shift);
	write_points(out, "off", &step->disabled, 0);
}

static void write_unused(FILE *out, const struct instrumentation *loop)
{
	uint64_t span_count = 0;
	vec_for_each(unused, &loop->unused)
		span_count += unused->span_count;
	if (!span_count)
		return;

	fprintf(out, "%s span%s of %s operation%s never mattered, and could go unrecorded:\n",
	        count_text(span_count).text, plural(span_count),
	        count_text(loop->unused.count).text, plural(loop->unused.count));
	for (size_t i = 0; i < MIN(loop->unused.count, UNUSED_SHOWN); i++) {
		const struct unused_operation *unused = &loop->unused.items[i];
		text_print_line(out, "%9s  %s's %s", count_text(unused->span_count).text,
		                unused->operation.service->text, unused->operation.name->text);
	}
	text_end_list(out, UNUSED_INDENT, UNUSED_SHOWN, loop->unused.count);
}

static void write_search(FILE *out, const struct instrumentation *loop)
{
	const struct lineage *lineage = &loop->lineage;
	if (!lineage->steps.count)
		return;
	fputs("How the search went:\n", out);
	for (size_t i = 0; i < MIN(lineage->steps.count, STEPS_SHOWN); i++) {
		const struct step *step = &lineage->steps.items[i];
		if (i && step->time_ns < step[-1].time_ns)
			fprintf(out, "%12s(the recording starts again)\n", "");
		step_write_text(out, step, loop->start_ns);
	}
	if (lineage->steps.count > STEPS_SHOWN)
		fprintf(out, "%12sand %zu more steps; --json lists all\n", "",
		        lineage->steps.count - STEPS_SHOWN);
	fputc('\n', out);
}

void text_write_loop(FILE *out, const struct instrumentation *loop)
{
	/* A live run has shown its steps as they happened. */
	if (loop->passes)
		write_search(out, loop);
	write_unused(out, loop);
	if (loop->watched_share)
		fprintf(out,
		        "Nothing entered any process; the kernel watched for %s%% of the time. ",
		        amount_text(100 * loop->watched_share).text);
	else
		fprintf(out, "After %u cycle%s, %s of %s points are on (%s at the peak). ",
		        loop->cycles, plural(loop->cycles), count_text(loop->enabled).text,
		        count_text(loop->available).text, count_text(loop->peak_enabled).text);
	fprintf(out, "Recording %s %s %s of CPU time.\n", loop->passes ? "would have cost" : "cost",
	        loop->overhead < OVERHEAD_SHOWN_MIN ? "under" : "about",
	        percent_text(MAX(loop->overhead, OVERHEAD_SHOWN_MIN)).text);
	if (loop->kernel_events)
		fprintf(out, "The kernel gave %s events, and lost %s.\n",
		        count_text(loop->kernel_events).text,
		        loop->kernel_events_lost ? count_text(loop->kernel_events_lost).text
		                                 : "none");
	if (loop->longest_pause_ns)
		fprintf(out, "No thread was stopped for more than %s.\n",
		        duration_text((double)loop->longest_pause_ns).text);
	if (loop->surveyed_requests)
		fprintf(out, "Besides, %s request%s recorded in full, to learn what calls what.\n",
		        count_text(loop->surveyed_requests).text,
		        plural_was(loop->surveyed_requests));
	if (loop->passes > 1)
		fprintf(out, "The search outlasted the recording, which was played %u times.\n",
		        loop->passes);
}
