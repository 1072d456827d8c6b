#include "base/text.h"
#include "base/units.h"
#include "report/model_render.h"
#include "report/text/parts.h"

#define INDENT 2
#define RELATIONS_SHOWN 40

static void write_list(FILE *out, const char *title, const char *verb,
                       const relation_list *relations)
{
	size_t count = 0;
	vec_for_each(relation, relations) {
		if (relation->is_in_task)
			continue;
		if (!count++)
			fprintf(out, "%s\n", title);
		if (count > RELATIONS_SHOWN)
			continue;
		text_print(out, "  %s  %s  %s", relation->first->text, verb,
		           relation->second->text);
		fprintf(out, "  (%s%s", relation->is_presumed ? "presumed; " : "",
		        count_text(relation->support - relation->violations).text);
		if (relation->violations)
			fprintf(out, " of %s", count_text(relation->support).text);
		fputs(")\n", out);
	}
	if (count)
		text_end_list(out, INDENT, RELATIONS_SHOWN, count);
}

static void write_loops(FILE *out, const struct model_report *report)
{
	if (!report->loops.count)
		return;
	fputs("Loops\n", out);
	for (size_t i = 0; i < MIN(report->loops.count, RELATIONS_SHOWN); i++) {
		const struct segment_loop *loop = &report->loops.items[i];
		fprintf(out, "  %.1f rounds of ", loop->rounds);
		vec_for_each(name, &loop->segments)
			text_print(out, "%s%s", name == loop->segments.items ? "" : ", ",
			           (*name)->text);
		fputc('\n', out);
	}
	text_end_list(out, INDENT, RELATIONS_SHOWN, report->loops.count);
}

void model_write_relations(FILE *out, const struct model_report *report)
{
	write_list(out, "Waits (and how often each held)", "before", &report->happens_before);
	write_list(out, "Waits where the segment between is missing", "before", &report->bypasses);
	write_list(out, "Mutual exclusion", "or", &report->mutual_exclusion);
	write_list(out, "Pipelines", "feeds", &report->pipelines);
	write_loops(out, report);
}
