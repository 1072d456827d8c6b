#include "formats/readers/span_table.h"

#include "base/map.h"
#include "base/text.h"
#include "formats/bounds.h"
#include "formats/csv/cells.h"
#include "formats/csv/doubts.h"
#include "formats/csv/maps.h"
#include "formats/decode/builder.h"
#include "formats/decode/pod_name.h"
#include "trace/privacy.h"

#define QUOTE_MAX_BYTES 80
#define HTTP_SERVER_ERROR_CLASS 5

struct table_reader {
	struct decoder *decoder;
	const struct table_layout *layout;
	const struct table_walk *walk;
	struct map resources; /* from a hash of the cells that make one, to an index */
	VEC(const struct resource *) resource_list;
};

static struct slice cell_of(const struct table_reader *reader, enum field field)
{
	return table_cell(reader->layout, &reader->walk->row, field);
}

/* Empty in place of a word for nothing. */
static struct slice value_of(const struct table_reader *reader, enum field field)
{
	struct slice cell = cell_of(reader, field);
	return cell_is_missing(cell) ? slice_of("") : cell;
}

static const struct symbol *header_of(const struct table_reader *reader, enum field field)
{
	return layout_header(reader->layout, field);
}

/* For a column whose header is forgotten, so that a glob could not match it later. */
static struct slice unless_redacted(const struct table_reader *reader, enum field field)
{
	struct slice cell = cell_of(reader, field);
	return cell.length && privacy_redacts(header_of(reader, field)->text) ? slice_of("") : cell;
}

/* An id or a code. pandas writes a column of integers that has gaps as 12.0. */
static struct slice code_of(const struct table_reader *reader, enum field field)
{
	struct slice code = value_of(reader, field);
	int64_t number = 0;
	if (slice_ends_with(code, ".0") &&
	    slice_to_int(slice_range(code, 0, code.length - 2), &number))
		code.length -= 2;
	return code;
}

static struct slice id_of(const struct table_reader *reader, enum field field)
{
	struct slice id = code_of(reader, field);
	return slice_starts_with(id, "0x") ? slice_range(id, 2, id.length) : id;
}

static uint64_t span_id_of(const struct table_reader *reader, enum field field)
{
	struct slice id = id_of(reader, field);
	if (reader->layout->spans_count_from_zero && slice_is(id, "0"))
		return SYMBOL("0")->hash;
	return span_id_parse(id);
}

/* A spreadsheet takes an id of digits alone for a number, and saves it as 1.23457E+15. */
static void warn_if_rounded(struct table_reader *reader, enum field field)
{
	struct slice id = cell_of(reader, field);
	struct decimal number;
	if (memchr(id.data, '+', id.length) && decimal_parse(id, &number) && number.exponent > 0)
		decoder_warn(reader->decoder,
		             "%s is \"%.*s\": it was rounded, as spreadsheets do to long numbers, "
		             "so different ids may have become one; export it as text",
		             header_of(reader, field)->text,
		             SLICE_ARGS(utf8_truncate(id, QUOTE_MAX_BYTES)));
}

static void read_ids(struct table_reader *reader)
{
	struct span *span = &reader->decoder->span;
	struct slice trace = id_of(reader, FIELD_TRACE);
	span_set_trace(reader->decoder, trace);
	if (slice_is(trace, "0")) /* where traces are simply numbered */
		span->trace.low = SYMBOL("0")->hash;
	span->id = span_id_of(reader, FIELD_SPAN);
	warn_if_rounded(reader, FIELD_TRACE);
	warn_if_rounded(reader, FIELD_SPAN);

	struct slice parent = cell_of(reader, FIELD_PARENT);
	bool is_root = slice_is_nocase(parent, "root") || slice_is(parent, "-1") ||
	               (slice_is(parent, "0") && span->id == SYMBOL("0")->hash);
	if (!is_root)
		span->parent_id = span_id_of(reader, FIELD_PARENT);
}

static bool is_last_column(const struct table_reader *reader, enum field field)
{
	return reader->layout->column_of[field] == reader->layout->columns.count - 1;
}

/* Returns false, having said why, if the cell is no time. */
static bool read_time(struct table_reader *reader, enum field field, bool may_be_cut, int64_t *out)
{
	const char *doubt = NULL;
	struct slice cell = cell_of(reader, field);
	*out = cell_to_ns(reader->layout, field, cell, &doubt);
	if (!doubt && *out != TIME_INVALID)
		return true;
	if (doubt && !(may_be_cut && is_last_column(reader, field))) {
		cell_refuse(reader->decoder, reader->layout, field, cell, doubt);
		return false;
	}
	cell = cell_quote(cell);
	decoder_warn(reader->decoder, "skipped a row%s whose %s, \"%.*s\", is not a time",
	             may_be_cut ? ", perhaps cut off," : "", header_of(reader, field)->text,
	             SLICE_ARGS(cell));
	return false;
}

/* What a cut leaves of an end is often still a time, but an earlier one than the start. */
static bool end_lacks_digits(const struct table_reader *reader, int64_t start_ns, int64_t end_ns)
{
	return is_last_column(reader, FIELD_END) && end_ns != TIME_ABSENT && end_ns < start_ns &&
	       cell_of(reader, FIELD_END).length < cell_of(reader, FIELD_START).length;
}

static bool read_times(struct table_reader *reader, bool may_be_cut)
{
	enum field second = layout_has(reader->layout, FIELD_END) ? FIELD_END : FIELD_DURATION;
	int64_t start_ns = 0;
	int64_t second_ns = 0;
	if (!read_time(reader, FIELD_START, may_be_cut, &start_ns) ||
	    !read_time(reader, second, may_be_cut, &second_ns))
		return false;
	if (may_be_cut && end_lacks_digits(reader, start_ns, second_ns)) {
		decoder_warn(reader->decoder, "skipped a row that is cut off within its %s",
		             header_of(reader, FIELD_END)->text);
		return false;
	}
	span_set_times(reader->decoder, start_ns,
	               second == FIELD_END ? second_ns : time_after(start_ns, second_ns));
	return true;
}

/* A cell that is no map stays an ordinary attribute. */
static void read_map(struct table_reader *reader, enum field field, map_entry_reader *add)
{
	struct slice cell = value_of(reader, field);
	if (cell.length && unless_redacted(reader, field).length &&
	    !cell_read_map(reader->decoder, cell, add))
		attributes_push_text(reader->decoder, header_of(reader, field), cell);
}

static void push_renamed(struct table_reader *reader, enum field field, const struct symbol *key)
{
	if (unless_redacted(reader, field).length)
		attributes_push_text(reader->decoder, key, value_of(reader, field));
}

static const struct resource *build_resource(struct table_reader *reader)
{
	struct decoder *decoder = reader->decoder;
	size_t mark = resource_begin(decoder);
	push_renamed(reader, FIELD_HOST, SYMBOL("host.name"));
	push_renamed(reader, FIELD_POD, SYMBOL("k8s.pod.name"));
	read_map(reader, FIELD_RESOURCE, attributes_push);

	struct slice service = value_of(reader, FIELD_SERVICE);
	if (!service.length)
		service = pod_workload(value_of(reader, FIELD_POD));
	return resource_finish(decoder, mark, decoder_name(decoder, service));
}

static const struct resource *find_resource(struct table_reader *reader)
{
	static const enum field parts[] = { FIELD_SERVICE, FIELD_HOST, FIELD_POD, FIELD_RESOURCE };
	uint64_t hash = 0;
	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		if (layout_has(reader->layout, parts[i]))
			hash = hash_pair(hash, slice_hash(cell_of(reader, parts[i])));
	}
	uint32_t index = map_get_or_add(&reader->resources, hash, 0, reader->resource_list.count);
	if (index == reader->resource_list.count)
		vec_push(&reader->resource_list, build_resource(reader));
	return reader->resource_list.items[index];
}

/* The column may hold OpenTelemetry's status, an error flag, or a code of HTTP's. */
static void read_status(struct table_reader *reader)
{
	struct decoder *decoder = reader->decoder;
	struct slice cell = code_of(reader, FIELD_STATUS);
	if (!cell.length)
		return;
	const struct symbol *header = header_of(reader, FIELD_STATUS);
	if (strcasestr(header->text, "error")) {
		span_add_tag(decoder, attribute_string(&decoder->scratch, SYMBOL("error"), cell));
		return;
	}

	int64_t code = 0;
	decoder->span.status = span_status_parse(cell);
	if (slice_to_int(cell, &code) && code / 100 == HTTP_SERVER_ERROR_CLASS)
		decoder->span.status = SPAN_STATUS_ERROR;
	bool is_unset = slice_is(cell, "0") || slice_is_nocase(cell, "unset") ||
	                slice_is_nocase(cell, "STATUS_CODE_UNSET");
	if (!is_unset && !span_status_parse(cell))
		attributes_push_text(decoder, header, cell);
}

static void read_attributes(struct table_reader *reader)
{
	struct decoder *decoder = reader->decoder;
	size_t count = MIN(reader->layout->columns.count, reader->walk->row.cells.count);
	for (size_t i = 0; i < count; i++) {
		const struct column *column = &reader->layout->columns.items[i];
		struct slice cell = reader->walk->row.cells.items[i];
		if (column->is_attribute && cell.length)
			span_add_tag(decoder, attribute_string(decoder_arena(decoder),
			                                       column->header, cell));
	}
	read_map(reader, FIELD_ATTRIBUTES, span_add_tag);
}

static void read_span(struct table_reader *reader, bool may_be_cut)
{
	struct decoder *decoder = reader->decoder;
	span_begin(decoder);
	read_ids(reader);
	if (!read_times(reader, may_be_cut))
		return;
	decoder->span.name = decoder_name(decoder, cell_of(reader, FIELD_OPERATION));
	decoder->span.resource = find_resource(reader);
	if (layout_has(reader->layout, FIELD_KIND))
		decoder->span.kind = span_kind_parse(code_of(reader, FIELD_KIND));
	read_status(reader);
	span_set_status_message(decoder, unless_redacted(reader, FIELD_MESSAGE));
	span_set_trace_state(decoder, unless_redacted(reader, FIELD_TRACE_STATE));
	read_attributes(reader);
	span_finish(decoder);
}

static void read_row(void *context)
{
	struct table_reader *reader = context;
	if (!cell_of(reader, FIELD_SPAN).length && !cell_of(reader, FIELD_START).length)
		decoder_warn(reader->decoder,
		             "skipped a row that has neither a span id nor a start");
	else
		read_span(reader, reader->walk->may_be_cut);
}

void span_table_decode(struct table_walk *walk, struct slice rows)
{
	struct table_reader reader = { .decoder = walk->decoder,
		                       .layout = walk->layout,
		                       .walk = walk };
	table_walk(walk, rows, read_row, &reader);
	vec_free(&reader.resource_list);
	map_free(&reader.resources);
}
