/* A table of spans or events as an input format: finds the header and the units, and cuts between
 * rows. */
#include "formats/format.h"

#include "formats/bounds.h"
#include "formats/csv/cells.h"
#include "formats/csv/needs.h"
#include "formats/events/record.h"
#include "formats/events/table.h"
#include "formats/json/scan.h"
#include "formats/readers/span_table.h"

#define DELIMITERS ",;\t|"
#define TABLE_MIN_COLUMNS 3

struct table {
	struct table_layout layout;
	struct position header_position;
	bool has_started;
};

/* The search for the header, and the look at the first rows. */
struct survey {
	const struct read_options *options;
	struct table_layout *layout;
	struct csv_row row;
	struct arena arena;
	size_t best_count;     /* of fields, in the line that came closest to being a header */
	bool flags_suit_spans; /* the line has what --column names, as fields of spans */
};

static char find_line_end(struct slice head)
{
	const char *first_return = memchr(head.data, '\r', head.length);
	const char *first_feed = memchr(head.data, '\n', head.length);
	bool is_lone = first_return && (!first_feed || first_feed > first_return + 2);
	return is_lone ? '\r' : '\n';
}

static bool try_schema(struct survey *survey, bool is_log, struct error *why)
{
	struct error flaw;
	survey->layout->is_log = is_log;
	size_t count = layout_match_header(survey->layout, &survey->row, survey->options);
	if (!layout_check(survey->layout, survey->options, &flaw))
		return true;

	struct error unused;
	bool suits_flags = !layout_check_mappings(survey->layout, survey->options, &unused);
	if (!is_log)
		survey->flags_suit_spans = suits_flags;
	/* A flag that names a field of logs alone says what the table is. */
	size_t least = suits_flags && !survey->flags_suit_spans ? 1 : LOG_NEAR_MISS_FIELDS;
	if (is_log ? count >= MAX(survey->best_count, least) : count > survey->best_count) {
		survey->best_count = count;
		*why = flaw;
	}
	return false;
}

static bool try_header(struct survey *survey, struct slice line, char delimiter, struct error *why)
{
	struct table_layout *layout = survey->layout;
	layout->dialect.delimiter = delimiter;
	csv_take_row(layout->dialect, &line, &survey->row, &survey->arena);
	return survey->row.cells.count >= TABLE_MIN_COLUMNS &&
	       (try_schema(survey, false, why) || try_schema(survey, true, why));
}

/* Prose has commas too, but not the same number in two lines running. */
static bool is_any_table(struct survey *survey, struct slice head)
{
	for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
		struct csv_dialect dialect = { *delimiter, survey->layout->dialect.line_end };
		struct slice rest = slice_trim(head);
		csv_take_row(dialect, &rest, &survey->row, &survey->arena);
		size_t width = survey->row.cells.count;
		csv_take_row(dialect, &rest, &survey->row, &survey->arena);
		if (width > 1 && width == survey->row.cells.count)
			return true;
	}
	return false;
}

/* A spreadsheet saves an empty row as its delimiters. */
static bool is_blank_row(struct slice line)
{
	for (size_t i = 0; i < line.length; i++) {
		if (!strchr(DELIMITERS " \"", line.data[i]))
			return false;
	}
	return true;
}

/* Moves *rest to the header and returns its line, or returns nothing. */
static struct slice find_header(struct survey *survey, struct slice *rest, struct error *why)
{
	struct slice head = *rest;
	struct slice delimiters = slice_of(DELIMITERS);
	for (int titles = 0; rest->length && titles <= TITLE_MAX_LINES;) {
		struct slice line = slice_cut(rest, survey->layout->dialect.line_end);
		struct slice text = slice_trim(line);
		if (json_opens_document(text))
			return (struct slice){ 0 };
		if (text.length == strlen("sep=;") &&
		    slice_is_nocase(slice_range(text, 0, 4), "sep="))
			delimiters = slice_range(text, 4, text.length);
		for (size_t i = 0; i < delimiters.length; i++) {
			if (try_header(survey, line, delimiters.data[i], why))
				return line;
		}
		titles += !is_blank_row(text);
	}
	if (!survey->best_count && !memchr(head.data, 0, head.length) && is_any_table(survey, head))
		error_set(
			why, 0,
			"not a span table: it looks like CSV without span columns; if it has them, "
			"name them with --column FIELD=HEADER");
	return (struct slice){ 0 };
}

/* Learns from the first rows how the table spells things, and returns the unit of their starts. */
static int64_t survey_rows(struct survey *survey, struct slice rows)
{
	struct table_layout *layout = survey->layout;
	const struct csv_row *row = &survey->row;
	struct slice first_start = slice_of("");
	while (rows.length) {
		csv_take_row(layout->dialect, &rows, &survey->row, &survey->arena);
		if (row->cells.count < layout->columns.count)
			continue;
		for (enum field field = FIELD_START; field <= FIELD_DURATION; field++)
			layout_learn_spelling(layout, table_cell(layout, row, field));
		layout->spans_count_from_zero |= slice_is(table_cell(layout, row, FIELD_SPAN), "0");
		if (!cell_epoch_unit_ns(first_start, layout->comma))
			first_start = table_cell(layout, row, FIELD_START);
	}
	return cell_epoch_unit_ns(first_start, layout->comma);
}

static void settle_units(struct table_layout *layout, int64_t seen_start_unit_ns)
{
	int64_t *units = layout->unit_ns;
	if (!units[FIELD_END] && !seen_start_unit_ns)
		units[FIELD_END] = units[FIELD_START];
	if (units[FIELD_DURATION] || layout_has(layout, FIELD_END))
		return;

	/* ClickHouse's otel_traces. */
	if (layout_header_is(layout, FIELD_START, "timestamp") &&
	    layout_header_is(layout, FIELD_OPERATION, "spanname") &&
	    layout_header_is(layout, FIELD_PARENT, "parentspanid") && !seen_start_unit_ns) {
		units[FIELD_DURATION] = 1;
		return;
	}
	/* Jaeger, Grafana and Zipkin are known to use one unit for both. */
	bool is_jaeger = layout_header_is(layout, FIELD_START, "starttime") &&
	                 layout_header_is(layout, FIELD_OPERATION, "operationname");
	bool is_zipkin = layout_header_is(layout, FIELD_START, "timestamp") &&
	                 layout_header_is(layout, FIELD_SPAN, "id");
	int64_t unit_ns = units[FIELD_START] ? units[FIELD_START] : seen_start_unit_ns;
	units[FIELD_DURATION] = unit_ns;
	bool is_known = (is_jaeger && unit_ns == NS_PER_MS) ||
	                ((is_jaeger || is_zipkin) && unit_ns == NS_PER_US);
	layout->unit_is_assumed = unit_ns && !is_known;
}

static void csv_close(void *state)
{
	struct table *table = state;
	vec_free(&table->layout.columns);
	free(table);
}

static void *csv_open(struct stream *stream, const struct read_options *options, struct error *why)
{
	struct table *table = NEW(struct table, 1);
	struct survey survey = { .options = options, .layout = &table->layout };
	struct slice head = format_head(stream);
	struct slice rows = head;
	table->layout.dialect.line_end = find_line_end(head);

	struct slice header = find_header(&survey, &rows, why);
	if (header.data) {
		struct slice sample =
			slice_range(rows, 0, csv_whole_rows(table->layout.dialect, rows));
		sample = sample.length ? sample : rows;
		if (table->layout.is_log)
			event_table_survey(&table->layout, sample);
		else
			settle_units(&table->layout, survey_rows(&survey, sample));
		stream_count_lines(stream, table->layout.dialect.line_end);
		stream_skip(stream, header.data - head.data);
		table->header_position = stream_position(stream);
		stream_skip(stream, rows.data - header.data);
	} else {
		csv_close(table);
		table = NULL;
	}
	vec_free(&survey.row.cells);
	arena_free(&survey.arena);
	return table;
}

static const char *unit_name(int64_t unit_ns)
{
	if (unit_ns < NS_PER_MS)
		return unit_ns == NS_PER_US ? "us" : "ns";
	return unit_ns == NS_PER_MS ? "ms" : "s";
}

static void warn_if_absent(const struct table *table, struct chunk *chunk, enum field field,
                           const char *consequence)
{
	if (!layout_has(&table->layout, field))
		chunk_add_damage(chunk, table->header_position,
		                 "no column names a span's %s, so %s; "
		                 "if one does, name it with --column %s=HEADER",
		                 field_name(field), consequence, field_name(field));
}

static void warn_of_layout(const struct table *table, struct chunk *chunk)
{
	const struct table_layout *layout = &table->layout;
	if (layout->is_log) {
		event_layout_warn(layout, chunk, table->header_position);
		return;
	}
	warn_if_absent(table, chunk, FIELD_PARENT, "all spans are top-level");
	warn_if_absent(table, chunk, FIELD_OPERATION, "spans have no names");
	if (!layout_has(layout, FIELD_POD) && !layout_has(layout, FIELD_RESOURCE))
		warn_if_absent(table, chunk, FIELD_SERVICE, "it is unknown");
	if (layout->unit_is_assumed) {
		const char *header = layout_header(layout, FIELD_DURATION)->text;
		chunk_add_damage(chunk, table->header_position,
		                 "column %s names no unit and was read in that of the start, %s; "
		                 "set it with --column duration=%s:UNIT",
		                 header, unit_name(layout->unit_ns[FIELD_DURATION]), header);
	}
}

static bool csv_split(void *state, struct stream *stream, struct chunk *chunk)
{
	struct table *table = state;
	if (!table->has_started)
		warn_of_layout(table, chunk);
	table->has_started = true;

	for (size_t wanted = CHUNK_BYTES; wanted <= RECORD_MAX_BYTES; wanted *= 2) {
		struct slice text = stream_peek(stream, wanted);
		text.length = MIN(text.length, wanted);
		size_t whole = csv_whole_rows(table->layout.dialect, text);
		bool is_last = text.length < wanted;
		if (!whole && !is_last)
			continue;

		chunk_add(chunk, RECORD_WHOLE, stream_position(stream),
		          slice_range(text, 0, whole));
		stream_skip(stream, whole);
		/* Where the stream is known to be cut off, so is a row without a line end. */
		if (is_last && !stream_fault(stream, NULL))
			chunk_add(chunk, RECORD_LAST_ROW, stream_position(stream),
			          slice_range(text, whole, text.length));
		return !is_last;
	}
	stream_refuse_record(stream);
	return false;
}

static void csv_decode(const void *state, struct decoder *decoder, enum record_role role,
                       struct slice bytes)
{
	const struct table *table = state;
	struct table_walk walk = { decoder, &table->layout, .may_be_cut = role == RECORD_LAST_ROW };
	if (table->layout.is_log)
		event_table_decode(&walk, bytes);
	else
		span_table_decode(&walk, bytes);
}

const struct format csv_format = { csv_open, csv_split, csv_decode, csv_close };
