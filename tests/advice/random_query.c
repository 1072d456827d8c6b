#include "random_query.h"

#include <stdio.h>

#define ALIASES_MAX 4
#define STAGES_MAX 6

/* A source of one query, and what may be read of it. */
struct alias {
	bool is_named;  /* it has the columns x, s and big */
	bool has_ended; /* so its duration is known, live too */
};

struct writer {
	struct dice *dice;
	struct buffer *out;
	struct alias aliases[ALIASES_MAX];
	size_t alias_count;
	bool has_let;
	size_t fields_written;
	size_t only_alias; /* ALIASES_MAX for any */
};

#define WRITE(writer, ...) buffer_printf((writer)->out, __VA_ARGS__)
#define WRITE_ONE_OF(writer, ...)                                                                  \
	WRITE(writer, "%s", DICE_PICK((writer)->dice, ((const char *const[]){ __VA_ARGS__ })))

static const struct alias *write_alias(struct writer *writer)
{
	size_t index = writer->only_alias;
	if (index == ALIASES_MAX)
		index = dice_below(writer->dice, writer->alias_count);
	WRITE(writer, "a%zu.", index);
	writer->fields_written++;
	return &writer->aliases[index];
}

/* Most expressions are to read one alias, since those are the ones that move. */
static void choose_aliases(struct writer *writer)
{
	bool reads_any = dice_one_in(writer->dice, 3);
	writer->only_alias =
		reads_any ? ALIASES_MAX : dice_below(writer->dice, writer->alias_count);
}

/* It divides only by powers of two, so that sums of reals are exact in any order. */
static void write_number(struct writer *writer, int depth)
{
	size_t shape = dice_below(writer->dice, depth ? 12 : 6);
	if (shape == 0) {
		WRITE_ONE_OF(writer, "0", "1", "2", "0.5", "300");
	} else if (shape == 1 && writer->has_let) {
		WRITE(writer, "v");
	} else if (shape < 6) {
		const struct alias *alias = write_alias(writer);
		if (alias->has_ended && dice_one_in(writer->dice, 4))
			WRITE(writer, "duration");
		else
			WRITE(writer, alias->is_named || shape < 4 ? "x" : "y");
	} else if (shape == 6) {
		WRITE_ONE_OF(writer, "Abs(", "Floor(", "-(");
		write_number(writer, depth - 1);
		WRITE_ONE_OF(writer, ")", " / 2)", " / 4)", " % 3)");
	} else {
		WRITE(writer, "(");
		write_number(writer, depth - 1);
		WRITE_ONE_OF(writer, " + ", " - ", " * ", " % ");
		write_number(writer, depth - 1);
		WRITE(writer, ")");
	}
}

static void write_text(struct writer *writer)
{
	if (write_alias(writer)->is_named)
		WRITE(writer, "s");
	else
		WRITE_ONE_OF(writer, "s", "s", "s", "service", "procName", "tracepoint");
}

static void write_condition(struct writer *writer, int depth)
{
	size_t shape = dice_below(writer->dice, depth ? 9 : 6);
	if (shape < 3) {
		write_number(writer, depth);
		WRITE_ONE_OF(writer, " = ", " != ", " != ", " < ", " <= ", " > ",
		             " >= ", " / 3 < ");
		write_number(writer, 0);
	} else if (shape == 3) {
		write_text(writer);
		WRITE_ONE_OF(writer, " != \"a\"", " Like \"%a%\"", " Matches \"?*\"", " >= \"ab\"",
		             " Contains \"b\"", " StartsWith \"a\"", " EndsWith \"\"");
	} else if (shape == 4) {
		write_text(writer);
		WRITE_ONE_OF(writer, " = ", " != ", " <= ");
		write_text(writer);
	} else if (shape == 5) {
		WRITE_ONE_OF(writer, "Not IsNull(", "Not IsNull(", "IsNull(");
		write_number(writer, depth);
		WRITE(writer, ")");
	} else {
		WRITE_ONE_OF(writer, "(", "(", "Not (");
		write_condition(writer, depth - 1);
		WRITE_ONE_OF(writer, " Or ", " Or ", " And ");
		write_condition(writer, depth - 1);
		WRITE(writer, ")");
	}
}

static void write_value(struct writer *writer)
{
	choose_aliases(writer);
	size_t shape = dice_below(writer->dice, 8);
	if (shape < 3) {
		write_text(writer);
	} else if (shape < 6) {
		write_number(writer, 1);
	} else if (shape == 6) {
		write_condition(writer, 0);
	} else {
		bool is_named = write_alias(writer)->is_named;
		WRITE(writer, is_named || dice_one_in(writer->dice, 2) ? "big" : "timestamp");
	}
}

static void write_aggregate(struct writer *writer)
{
	choose_aliases(writer);
	size_t shape = dice_below(writer->dice, 8);
	if (shape == 0) {
		WRITE(writer, "COUNT(*");
	} else if (shape == 1) {
		WRITE(writer, "SUM(");
		write_alias(writer);
		WRITE(writer, "big");
	} else if (shape < 5) {
		WRITE_ONE_OF(writer, "SUM(", "SUM(", "AVERAGE(", "MEDIAN(", "P90(");
		write_number(writer, 1);
	} else {
		WRITE_ONE_OF(writer, "MIN(", "MAX(", "COUNT(");
		write_value(writer);
	}
	WRITE(writer, ")");
}

/* `named` is the number of the named query to read, or 0. */
static void write_source(struct writer *writer, size_t index, bool is_sink, size_t named)
{
	static const char *const points[] = { "A", "B", "C", "L", "L", "A, B", "B, C, L", "\"?\"" };
	char origin[32];
	if (named)
		snprintf(origin, sizeof(origin), "q%zu", named);
	else
		snprintf(origin, sizeof(origin), "%s", DICE_PICK(writer->dice, points));
	writer->aliases[index].is_named = named;
	writer->aliases[index].has_ended = strcmp(origin, "L") == 0;

	WRITE(writer, "a%zu In ", index);
	size_t choice = is_sink ? 4 : dice_below(writer->dice, 7);
	if (choice < 2)
		WRITE(writer, "%s(%s)", choice ? "First" : "MostRecent", origin);
	else if (choice < 4)
		WRITE(writer, "%sN(%s, %zu)", choice == 2 ? "First" : "MostRecent", origin,
		      2 + dice_below(writer->dice, 2));
	else
		WRITE(writer, "%s", origin);
}

/* a0 is the sink, and every other alias comes before one with a lower number. The sink is the From,
 * or else the first Join. */
static void write_sources(struct writer *writer, size_t named)
{
	size_t named_index = named ? dice_below(writer->dice, writer->alias_count) : ALIASES_MAX;
	size_t swap = writer->alias_count > 1 && dice_one_in(writer->dice, 4);
	for (size_t i = 0; i < writer->alias_count; i++) {
		size_t index = i < 2 ? i ^ swap : i;
		WRITE(writer, i ? "\nJoin " : "From ");
		write_source(writer, index, index == 0, index == named_index ? named : 0);
		if (i)
			WRITE(writer, " On a%zu -> a%zu", i, dice_below(writer->dice, i));
	}
}

static void write_let_and_where(struct writer *writer)
{
	if (dice_one_in(writer->dice, 4)) {
		WRITE(writer, "\nLet v = ");
		choose_aliases(writer);
		write_number(writer, 1);
		writer->has_let = true;
	}
	for (size_t i = 0; i < 3 && dice_one_in(writer->dice, 2); i++) {
		WRITE(writer, i && dice_one_in(writer->dice, 2) ? " And " : "\nWhere ");
		choose_aliases(writer);
		write_condition(writer, 1);
	}
}

static void write_named_columns(struct writer *writer)
{
	WRITE(writer, "\nSelect ");
	choose_aliases(writer);
	write_number(writer, 1);
	WRITE(writer, " As x, ");
	choose_aliases(writer);
	write_text(writer);
	WRITE(writer, " As s, ");
	write_alias(writer);
	WRITE(writer, "big As big;\n");
}

/* Never a constant, which GroupBy would take for the number of a column. */
static void write_key(struct writer *writer)
{
	size_t start = writer->out->length, fields_before = writer->fields_written;
	while (writer->fields_written == fields_before) {
		writer->out->length = start;
		write_value(writer);
	}
}

static void write_result(struct writer *writer)
{
	struct buffer *out = writer->out;
	struct buffer keys = { 0 };
	bool lists = dice_one_in(writer->dice, 6);
	writer->out = &keys;
	for (size_t left = lists + dice_below(writer->dice, 3); left; left--) {
		write_key(writer);
		WRITE(writer, left > 1 ? ", " : " ");
	}
	writer->out = out;

	if (keys.length && !lists)
		WRITE(writer, "\nGroupBy %s", keys.data);
	WRITE(writer, "\nSelect %s", buffer_slice(&keys).data);
	for (size_t i = 0, count = lists ? 0 : 1 + dice_below(writer->dice, 4); i < count; i++) {
		if (i || keys.length)
			WRITE(writer, ", ");
		write_aggregate(writer);
	}
	buffer_free(&keys);
}

void random_query(struct dice *dice, struct buffer *out)
{
	static const size_t named_counts[] = { 0, 0, 0, 1, 1, 2 };
	size_t named_count = DICE_PICK(dice, named_counts);
	size_t spare_stages = STAGES_MAX - 1;
	for (size_t i = 0; i <= named_count; i++) {
		bool is_last = i == named_count;
		size_t joins = dice_below(dice, is_last ? ALIASES_MAX : 2) + dice_one_in(dice, 3);
		joins = MIN(MIN(joins, ALIASES_MAX - 1), spare_stages);
		spare_stages -= joins;

		struct writer writer = { .dice = dice, .out = out, .alias_count = 1 + joins };
		if (!is_last)
			WRITE(&writer, "q%zu = ", i + 1);
		write_sources(&writer, i);
		writer.aliases[0].has_ended |= is_last && !writer.aliases[0].is_named;
		write_let_and_where(&writer);
		if (is_last)
			write_result(&writer);
		else
			write_named_columns(&writer);
	}
}
