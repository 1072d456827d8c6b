#include "report/text/patterns.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "report/pattern_wording.h"
#include "report/text/parts.h"
#include "result/numbers.h"

#define ROWS_PER_CLASS 4
#define COMPANIONS_SHOWN 2
#define INDENT 3
#define RATE_WIDTH 7
#define TIME_WIDTH 10

struct layout {
	const char *before, *after;
	size_t rate_width;
	bool names_groups;
};

/* Neither "0%" nor "100%" comes of rounding. */
static struct short_text rate_text(struct support support)
{
	struct short_text rate;
	double percent = 100.0 * (double)support.count / (double)support.total;
	if (support.count && percent < 1)
		snprintf(rate.text, sizeof(rate.text), "%.1f%%", fmax(percent, 0.1));
	else
		snprintf(rate.text, sizeof(rate.text), "%.0f%%",
		         percent < 100 ? fmin(percent, 99) : percent);
	return rate;
}

static void write_row(FILE *out, const struct layout *layout,
                      const struct frequent_pattern *pattern)
{
	struct buffer text = { 0 };
	fputs("   ", out);
	text_write_padded(out, rate_text(pattern->before).text, layout->rate_width);
	text_write_padded(out, rate_text(pattern->after).text, layout->rate_width);
	text_write_padded(out, change_text(pattern->explained_ns).text, TIME_WIDTH);
	wording_pattern(&text, pattern);
	if (pattern->other_groups)
		buffer_printf(&text, " (in %s and %zu more group%s)", pattern->group->text,
		              pattern->other_groups, plural(pattern->other_groups));
	else if (layout->names_groups)
		buffer_printf(&text, " (in %s)", pattern->group->text);
	text_print_line(out, "%s", text.data);

	int indent = (int)(INDENT + 2 * layout->rate_width + TIME_WIDTH);
	for (size_t i = 0; i < MIN(pattern->companion_count, COMPANIONS_SHOWN); i++) {
		buffer_clear(&text);
		wording_item(&text, &pattern->companions[i]);
		text_print_line(out, "%*s  with it: %s", indent, "", text.data);
	}
	buffer_free(&text);
}

static void write_heading(FILE *out, const struct layout *layout, enum pattern_class category)
{
	if (category == PATTERN_DIFFERENT_RATES)
		text_print_line(out, "In both, at different rates");
	else
		text_print_line(out, "Only in the %s requests",
		                category == PATTERN_ONLY_AFTER ? layout->after : layout->before);
	fputs("   ", out);
	text_write_padded(out, layout->before, layout->rate_width);
	text_write_padded(out, layout->after, layout->rate_width);
	fprintf(out, "%-*sPattern\n", TIME_WIDTH, "Explains");
}

static void write_class(FILE *out, const struct layout *layout,
                        const struct mined_patterns *patterns, enum pattern_class category)
{
	size_t rows = 0;
	vec_for_each(pattern, &patterns->found) {
		if (pattern->category != category)
			continue;
		if (!rows)
			write_heading(out, layout, category);
		if (rows++ < ROWS_PER_CLASS)
			write_row(out, layout, pattern);
	}
	if (rows)
		text_end_list(out, INDENT, ROWS_PER_CLASS, rows);
}

static void write_cuts(FILE *out, const struct mined_patterns *patterns)
{
	if (!patterns->cuts)
		return;
	fputs("The search for patterns was cut short.", out);
	if (patterns->cuts & CUT_REQUESTS)
		fprintf(out, " It saw a sample of %s requests.",
		        count_text(patterns->request_count).text);
	if (patterns->cuts & CUT_ITEMS)
		fputs(" It left out some calls and values.", out);
	if (patterns->cuts & CUT_CONJUNCTIONS)
		fputs(" It did not try every combination.", out);
	if (patterns->cuts & CUT_LIST)
		fputs(" It kept only the strongest.", out);
	fputs("\n\n", out);
}

void text_write_patterns(FILE *out, const struct mined_patterns *patterns, const char *before,
                         const char *after)
{
	struct layout layout = {
		.before = before,
		.after = after,
		.rate_width = MAX(RATE_WIDTH, MAX(text_width(before), text_width(after)) + 2),
		.names_groups = patterns->group_count > 1,
	};
	for (enum pattern_class category = 0; category < PATTERN_CLASS_COUNT; category++)
		write_class(out, &layout, patterns, category);
	write_cuts(out, patterns);
}
