#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "report/text/parts.h"
#include "report/text/patterns.h"
#include "report/wording.h"

#define ROWS_MAX 6
#define INDENT 3
#define TIME_WIDTH 10
/* Of the largest difference. Smaller ones go with the rest. */
#define DIFFERENCE_PART_MIN 0.02

static void write_time(FILE *out, struct short_text time)
{
	text_write_padded(out, time.text, TIME_WIDTH);
}

void text_write_no_regression(FILE *out, const struct comparison *comparison)
{
	struct min_change least = comparison->min_change;
	if (!comparison_has_both_sides(comparison))
		fputs("Healthy: the requests of no group fall into a fast kind and a slow one.\n\n",
		      out);
	else
		fprintf(out,
		        "No regression: like for like, no requests are slower by %s or more.%s\n\n",
		        (least.ns > 0 ? duration_text(least.ns) : percent_text(least.share)).text,
		        comparison->fails_more ? " But more of them fail." : "");
}

static void write_side(FILE *out, const struct side_summary *side)
{
	fprintf(out, "%9s  ", count_text(side->latency.count).text);
	write_time(out, duration_text(side->latency.mean_ns));
	write_time(out, duration_text(side->latency.p50_ns));
	write_time(out, duration_text(side->latency.p99_ns));
	text_write_padded(out, percent_text(side->error_rate).text, strlen("Failed  "));
	text_print_line(out, "%s: %s", side->name->text, side->description->text);
}

static void write_sides(FILE *out, const struct comparison *comparison)
{
	fprintf(out, "%9s  %-*s%-*s%-*sFailed  Side\n", "Requests", TIME_WIDTH, "Mean", TIME_WIDTH,
	        "Median", TIME_WIDTH, "p99");
	write_side(out, &comparison->before);
	write_side(out, &comparison->after);
	fputc('\n', out);
	if (comparison->fails_more)
		fprintf(out, "More requests fail: %s instead of %s.\n\n",
		        percent_text(comparison->after.error_rate).text,
		        percent_text(comparison->before.error_rate).text);
}

static size_t count_shown(const struct comparison *comparison)
{
	const struct difference *differences = comparison->differences.items;
	size_t count = 0;
	while (count < MIN(comparison->differences.count, ROWS_MAX) &&
	       fabs(figures_change(differences[count].time_ns)) >
	               DIFFERENCE_PART_MIN * fabs(figures_change(differences[0].time_ns)))
		count++;
	return count;
}

/* The innermost caller of one context that the other lacks; or NULL. */
static const struct caller *own_caller(const struct comparison *comparison, uint32_t context,
                                       uint32_t other)
{
	const struct caller *callers = comparison->callers.items;
	while (context != CALLER_NONE && other != CALLER_NONE &&
	       frame_equals(callers[context].frame, callers[other].frame)) {
		context = callers[context].parent;
		other = callers[other].parent;
	}
	return context == CALLER_NONE ? NULL : &callers[context];
}

/* A caller is named if it takes one to tell the place from another that is shown. */
static void describe_difference(struct buffer *out, const struct comparison *comparison,
                                const struct difference *difference, size_t shown)
{
	place_describe(out, difference->place);
	const struct caller *caller = NULL;
	for (size_t i = 0; i < shown && !caller; i++) {
		const struct difference *other = &comparison->differences.items[i];
		if (place_equals(other->place, difference->place))
			caller = own_caller(comparison, difference->context, other->context);
	}
	if (caller) {
		buffer_printf(out, ", under ");
		frame_describe(out, caller->frame);
	}
}

static void write_figures(FILE *out, struct figures time_ns)
{
	fputs("   ", out);
	write_time(out, change_text(figures_change(time_ns)));
	write_time(out, duration_text(time_ns.before));
	write_time(out, duration_text(time_ns.after));
}

static void write_other_part(FILE *out, double ns, const char *what)
{
	fputs("   ", out);
	write_time(out, change_text(ns));
	fprintf(out, "%*s%s\n", 2 * TIME_WIDTH, "", what);
}

static void write_gap(FILE *out, const struct comparison *comparison)
{
	double rest_ns = comparison->gap_ns - comparison->mix_ns;
	fprintf(out, "The mean differs by %s; like for like, by %s",
	        change_text(comparison->gap_ns).text, change_text(rest_ns).text);
	if (!comparison->is_circular)
		fprintf(out, " ± %s", duration_text(comparison->margin_ns).text);
	fprintf(out, "\n   %-*s%-*s%-*sWhere, on the critical path\n", TIME_WIDTH, "Change",
	        TIME_WIDTH, "From", TIME_WIDTH, "To");

	struct buffer place = { 0 };
	size_t shown = count_shown(comparison);
	for (size_t i = 0; i < shown; i++) {
		const struct difference *difference = &comparison->differences.items[i];
		buffer_clear(&place);
		describe_difference(&place, comparison, difference, shown);
		write_figures(out, difference->time_ns);
		text_print_line(out, "%s", place.data);
		rest_ns -= figures_change(difference->time_ns);
	}
	buffer_free(&place);
	write_other_part(out, rest_ns, "the rest");
	if (comparison->groups.count > 1)
		write_other_part(out, comparison->mix_ns, "the mix of requests");
	fputc('\n', out);
}

static int compare_by_mix(const void *left, const void *right)
{
	const struct group_comparison *a = left;
	const struct group_comparison *b = right;
	int order = COMPARE(fabs(figures_change(b->share)), fabs(figures_change(a->share)));
	return order ? order : strcmp(a->name->text, b->name->text);
}

static void write_mix(FILE *out, const struct comparison *comparison)
{
	size_t count = comparison->groups.count;
	struct group_comparison *groups =
		memory_duplicate(comparison->groups.items, count, sizeof(*groups));
	array_sort(groups, count, sizeof(*groups), compare_by_mix);
	fputs("The mix of requests differs, which is no regression\n", out);
	for (size_t i = 0; i < MIN(count, ROWS_MAX); i++) {
		fputs("   ", out);
		write_time(out, change_text(groups[i].mix_ns));
		write_time(out, percent_text(groups[i].share.before));
		write_time(out, percent_text(groups[i].share.after));
		text_print_line(out, "%s", groups[i].name->text);
	}
	text_end_list(out, INDENT, ROWS_MAX, count);
	free(groups);
}

static void write_structure(FILE *out, const struct comparison *comparison)
{
	if (!comparison->structure.count)
		return;
	fputs("The calls differ\n", out);
	struct buffer sentence = { 0 };
	for (size_t i = 0; i < MIN(comparison->structure.count, ROWS_MAX); i++) {
		buffer_clear(&sentence);
		wording_structure(&sentence, &comparison->structure.items[i]);
		fputs("   ", out);
		write_time(out, change_text(comparison->structure.items[i].time_ns));
		text_print_line(out, "%s", sentence.data);
	}
	buffer_free(&sentence);
	text_end_list(out, INDENT, ROWS_MAX, comparison->structure.count);
}

static void write_notes(FILE *out, const char *heading, const side_note_list *notes)
{
	if (!notes->count)
		return;
	fprintf(out, "%s\n", heading);
	for (size_t i = 0; i < MIN(notes->count, ROWS_MAX); i++) {
		const struct side_note *note = &notes->items[i];
		write_figures(out, note->time_ns);
		text_write_place(out, note->place);
		if (note->group)
			text_print(out, ", in %s", note->group->text);
		fputc('\n', out);
	}
	text_end_list(out, INDENT, ROWS_MAX, notes->count);
}

void text_write_comparison(FILE *out, const struct comparison *comparison)
{
	write_sides(out, comparison);
	write_gap(out, comparison);
	if (comparison->mix_changed)
		write_mix(out, comparison);
	write_structure(out, comparison);
	write_notes(out, "Faster", &comparison->improvements);
	write_notes(out, "Slower per call, but mostly off the critical path",
	            &comparison->off_path);
	text_write_patterns(out, &comparison->patterns, comparison->before.name->text,
	                    comparison->after.name->text);
}
