/* Names are written as a query needs them. */
#include "report/points.h"

#include "base/text.h"
#include "base/units.h"
#include "query/plan.h"

static void write_heading(FILE *out, const struct catalogue_point *point, bool is_live)
{
	struct buffer line = { 0 };
	plan_format_name(symbol_slice(point->name), &line);
	if (!is_live)
		buffer_printf(&line, "  %s time%s", count_text(point->count).text,
		              plural(point->count));
	const char *lead_in = is_live ? "  in " : " in ";
	for (size_t i = 0; i < point->services.count; i++)
		buffer_printf(&line, "%s%s", i ? ", " : lead_in, point->services.items[i]->text);
	text_print_line(out, "%s", line.data);
	buffer_free(&line);
}

static bool is_common(const struct catalogue *catalogue, const struct symbol *export)
{
	vec_for_each(point, &catalogue->points) {
		if (!catalogue_exports(catalogue, point, export))
			return false;
	}
	return catalogue->points.count > 1;
}

/* Either those that all points have, or the others. */
static void append_exports(struct buffer *line, const struct catalogue_point *point,
                           const struct map *common, bool wants_common)
{
	vec_for_each(export, &point->exports) {
		if ((map_get(common, (*export)->hash, 0) != MAP_MISSING) != wants_common)
			continue;
		buffer_printf(line, "%s", line->length ? ", " : "");
		plan_format_field(&(struct plan_field){ FIELD_ATTRIBUTE, *export }, line);
	}
}

void points_write_text(FILE *out, const struct catalogue *catalogue)
{
	if (!catalogue->points.count) {
		fputs("There are no trace points.\n", out);
		return;
	}
	struct map common = { 0 };
	vec_for_each(export, &catalogue->points.items[0].exports) {
		if (is_common(catalogue, *export))
			map_set(&common, (*export)->hash, 0, 0);
	}

	struct buffer line = { 0 };
	vec_for_each(point, &catalogue->points) {
		write_heading(out, point, catalogue->is_live);
		append_exports(&line, point, &common, false);
		if (line.length)
			text_print_line(out, "    %s", line.data);
		buffer_clear(&line);
	}
	for (enum field_kind kind = FIELD_SERVICE; field_kind_name(kind); kind++)
		buffer_printf(&line, "%s%s", line.length ? ", " : "", field_kind_name(kind));
	append_exports(&line, catalogue->points.items, &common, true);
	fputs("\nEvery point also exports\n", out);
	text_print_line(out, "    %s", line.data);
	buffer_free(&line);
	map_free(&common);
}
