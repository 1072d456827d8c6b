/* Lists advice as the Pivot Tracing paper does: an instruction to a line, with whole expressions.
 */
#include "base/text.h"
#include "query/compile/blueprint.h"

#define OPERANDS_COLUMN 11

struct listing {
	const struct blueprint *blueprint;
	const struct plan *plan;
	struct buffer line;
	size_t item_count; /* on this line */
	struct buffer *out;
};

static void start_line(struct listing *listing, const char *instruction)
{
	buffer_printf(&listing->line, "  %s", instruction);
}

static struct buffer *start_item(struct listing *listing)
{
	struct buffer *line = &listing->line;
	if (listing->item_count++)
		buffer_append_char(line, ',');
	do
		buffer_append_char(line, ' ');
	while (line->length < OPERANDS_COLUMN);
	return line;
}

static void end_line(struct listing *listing)
{
	text_escape(listing->out, buffer_slice(&listing->line));
	buffer_append_char(listing->out, '\n');
	buffer_clear(&listing->line);
	listing->item_count = 0;
}

static void list_subtotal(struct listing *listing, const struct cell *cell)
{
	static const char *const names[SUBTOTAL_KIND_COUNT] = {
		[SUBTOTAL_COUNT] = "COUNT",
		[SUBTOTAL_SUM] = "SUM",
		[SUBTOTAL_MIN] = "MIN",
		[SUBTOTAL_MAX] = "MAX",
		[SUBTOTAL_QUANTILES] = "QUANTILES",
	};
	buffer_printf(start_item(listing), "%s(", names[cell->kind]);
	plan_format_expr(listing->plan, cell->operand, &listing->line);
	buffer_append_char(&listing->line, ')');
}

static void list_keys(struct listing *listing, uint32_t stage)
{
	vec_for_each(key, &listing->blueprint->stages[stage].keys)
		plan_format_expr(listing->plan, *key, start_item(listing));
}

static void list_tuple(struct listing *listing, uint32_t stage)
{
	const struct blueprint *blueprint = listing->blueprint;
	list_keys(listing, stage);
	for (uint32_t i = 0; i < blueprint->cells.count; i++) {
		if (has_bit(blueprint->stages[stage].cells, i))
			list_subtotal(listing, &blueprint->cells.items[i]);
	}
	/* Every tuple has a weight. That is worth a mention only where it is all there is. */
	if (!listing->item_count)
		buffer_printf(start_item(listing), "COUNT(%s)", listing->plan->stages[stage].alias);
}

static void list_heading(struct listing *listing, const struct plan_stage *stage)
{
	buffer_printf(&listing->line, "Advice for %s, at", stage->alias);
	for (uint32_t i = 0; i < stage->point_count; i++)
		plan_format_name(symbol_slice(stage->points[i].name), start_item(listing));
	end_line(listing);
}

static void list_observe(struct listing *listing, const struct plan_stage *stage)
{
	start_line(listing, "OBSERVE");
	for (uint32_t i = 0; i < stage->field_count; i++)
		plan_format_field(&stage->fields[i], start_item(listing));
	end_line(listing);
}

static void list_step(struct listing *listing, const struct step *step)
{
	if (step->opcode == OPCODE_UNPACK) {
		start_line(listing, "UNPACK");
		list_tuple(listing, step->input);
	} else if (step->opcode == OPCODE_FILTER) {
		start_line(listing, "FILTER");
		plan_format_expr(listing->plan, step->filter, start_item(listing));
	} else {
		start_line(listing, "CLAIM");
	}
	end_line(listing);
}

static void list_pack(struct listing *listing, uint32_t index)
{
	const struct plan_stage *stage = &listing->plan->stages[index];
	start_line(listing, "PACK");
	list_tuple(listing, index);
	if (stage_chooses(stage)) {
		buffer_printf(&listing->line, "  (keeps the %s",
		              stage->choice == CHOICE_FIRST ? "first" : "most recent");
		if (stage->choice_count > 1)
			buffer_printf(&listing->line, " %u", stage->choice_count);
		buffer_append_char(&listing->line, ')');
	}
	end_line(listing);
}

static void list_emit(struct listing *listing, uint32_t index)
{
	start_line(listing, "EMIT");
	list_keys(listing, index);
	for (uint32_t i = 0; i < listing->plan->aggregate_count; i++) {
		struct expr aggregate = { .kind = EXPR_AGGREGATE, .index = i };
		plan_format_expr(listing->plan, &aggregate, start_item(listing));
	}
	end_line(listing);
}

void query_explain(const struct plan *plan, enum advice_form form, struct buffer *out)
{
	struct blueprint blueprint;
	blueprint_make(&blueprint, plan, form);
	struct listing listing = { .blueprint = &blueprint, .plan = plan, .out = out };

	for (uint32_t i = 0; i < plan->stage_count; i++) {
		if (i)
			end_line(&listing);
		list_heading(&listing, &plan->stages[i]);
		list_observe(&listing, &plan->stages[i]);
		vec_for_each(step, &blueprint.stages[i].steps)
			list_step(&listing, step);
		if (plan->stages[i].next == STAGE_NONE)
			list_emit(&listing, i);
		else
			list_pack(&listing, i);
	}
	buffer_free(&listing.line);
	blueprint_free(&blueprint);
}
