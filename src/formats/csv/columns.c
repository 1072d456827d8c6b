#include "formats/csv/columns.h"

#include <ctype.h>

#include "base/text.h"
#include "base/units.h"
#include "formats/bounds.h"

#define NO_MATCH SIZE_MAX
#define UNIT_RANKS 4

/* Headers are compared in lower case, without separators. Earlier ones are preferred. */
static const struct {
	const char *name, *headers;
} fields[FIELD_COUNT] = {
	[FIELD_TRACE] = { "trace", "traceid contexttraceid trace requestid operationid" },
	[FIELD_SPAN] = { "span", "spanid contextspanid id span" },
	[FIELD_PARENT] = { "parent", "parentspanid parentid traceparentid operationparentid "
	                             "parentspan parent pspanid" },
	[FIELD_START] = { "start", "starttime starttimestamp start startedat started begintime "
	                           "begin startts timestamp time ts" },
	[FIELD_END] = { "end", "endtime endtimestamp end endedat finishtime finishedat finished "
	                       "finish stoptime stop endts" },
	[FIELD_DURATION] = { "duration", "duration spanduration dur elapsedtime elapsed latency" },
	[FIELD_OPERATION] = { "operation", "operationname spanname operation name opname op "
	                                   "resourcename endpoint methodname method" },
	[FIELD_SERVICE] = { "service", "servicename service resourceservicename processservicename "
	                               "localendpointservicename cloudrolename application app" },
	[FIELD_KIND] = { "kind", "spankind kind" },
	[FIELD_STATUS] = { "status", "otelstatuscode spanstatus statuscode status error iserror "
	                             "haserror" },
	[FIELD_MESSAGE] = { "message", "statusmessage otelstatusdescription statusdescription" },
	[FIELD_HOST] = { "host", "hostname host resourcehostname" },
	[FIELD_POD] = { "pod", "podname k8spodname pod kubernetespodname" },
	[FIELD_TRACE_STATE] = { "tracestate", "tracestate w3ctracestate" },
	[FIELD_ATTRIBUTES] = { "attributes", "spanattributes attributes tags" },
	[FIELD_RESOURCE] = { "resource", "resourceattributes servicetags processtags" },

	[FIELD_REQUEST] = { "request", "requestid request reqid req traceid trace correlationid "
	                               "transactionid txnid caseid rid" },
	[FIELD_TIMESTAMP] = { "timestamp",
	                      "timestamp time ts eventtime datetime logtime loggedat asctime t" },
	[FIELD_EVENT] = { "event",
	                  "event eventname eventtype eventaction marker step activity message msg "
	                  "log body action" },
	[FIELD_TASK] = { "task",
	                 "task taskname taskid component stage servicename service application app "
	                 "program process module logger loggername threadname thread worker" },
	[FIELD_MACHINE] = { "machine",
	                    "machine machineid machinename hostname host hostid nodename "
	                    "node nodeid server instance computer" },
	[FIELD_LOG_POD] = { "pod", "podname k8spodname pod kubernetespodname" },
	[FIELD_ITEM] = { "item", "item itemid chunk chunkid" },
};

static const struct {
	int64_t ns;
	const char *names;
} units[] = {
	{ 1, "ns nano nanos nsec nanosecond nanoseconds" },
	{ NS_PER_US, "us micro micros usec microsecond microseconds" },
	{ NS_PER_MS, "ms milli millis msec millisecond milliseconds" },
	{ NS_PER_S, "s sec secs second seconds" },
};

struct plain_name {
	char text[64];
};

struct mapping {
	enum field field;
	struct slice header;
	int64_t unit_ns;
	enum date_order date_order;
};

const char *field_name(enum field field)
{
	return fields[field].name;
}

/* "Duration (µs)" becomes "durationus". Empty if it is too long to be a known name. */
static struct plain_name plain_name(struct slice header)
{
	struct plain_name name = { 0 };
	size_t length = 0;
	for (size_t i = 0; i < header.length && header.length < sizeof(name.text); i++) {
		struct slice rest = slice_range(header, i, header.length);
		if (slice_starts_with(rest, "\u00b5") || slice_starts_with(rest, "\u03bc"))
			name.text[length++] = 'u';
		else if (isalnum((unsigned char)header.data[i]))
			name.text[length++] = (char)tolower(header.data[i]);
	}
	return name;
}

static int64_t unit_named(struct slice name)
{
	for (size_t i = 0; i < ARRAY_LEN(units); i++) {
		for (struct slice names = slice_of(units[i].names); names.length;) {
			if (slice_equals(slice_cut(&names, ' '), name))
				return units[i].ns;
		}
	}
	return 0;
}

static enum date_order date_order_named(struct slice name)
{
	if (slice_is(name, "dmy"))
		return DATE_DAY_FIRST;
	return slice_is(name, "mdy") ? DATE_MONTH_FIRST : DATE_ORDER_UNKNOWN;
}

/* What may follow the name of a time: "unixnano", "inms", "utc", or nothing. */
static bool parse_time_suffix(struct slice suffix, int64_t *unit_ns)
{
	static const char *const fillers[] = { "unix", "epoch", "utc", "in" };
	for (size_t i = 0; i < ARRAY_LEN(fillers); i++) {
		if (slice_starts_with(suffix, fillers[i]))
			suffix = slice_range(suffix, strlen(fillers[i]), suffix.length);
	}
	*unit_ns = unit_named(suffix);
	return *unit_ns || !suffix.length;
}

static bool is_time(enum field field)
{
	return field == FIELD_START || field == FIELD_END || field == FIELD_DURATION ||
	       field == FIELD_TIMESTAMP;
}

/* Among headers that differ in their unit alone: a duration needs one, while a time shows its own,
 * and one in a coarse unit is likely a rounded copy. */
static size_t rank_unit(enum field field, int64_t unit_ns)
{
	if (!unit_ns)
		return field == FIELD_DURATION ? 3 : 1;
	return unit_ns <= NS_PER_US ? 0 : 2;
}

/* How well a header suits a field: the lower, the better. */
static size_t rank_header(enum field field, struct slice name, int64_t *unit_ns)
{
	struct slice headers = slice_of(fields[field].headers);
	for (size_t rank = 0; headers.length; rank++) {
		struct slice known = slice_cut(&headers, ' ');
		if (name.length < known.length ||
		    !slice_equals(slice_range(name, 0, known.length), known))
			continue;
		struct slice suffix = slice_range(name, known.length, name.length);
		if (parse_time_suffix(suffix, unit_ns) && (is_time(field) || !suffix.length))
			return rank * UNIT_RANKS + rank_unit(field, *unit_ns);
	}
	return NO_MATCH;
}

static void assign(struct table_layout *layout, enum field field, size_t column, int64_t unit_ns)
{
	layout->column_of[field] = column;
	layout->unit_ns[field] = unit_ns;
	layout->columns.items[column].is_attribute = false;
}

static void match_field(struct table_layout *layout, enum field field,
                        const struct plain_name *names)
{
	size_t best_rank = NO_MATCH;
	size_t best = 0;
	int64_t best_unit_ns = 0;
	for (size_t i = 0; i < layout->columns.count; i++) {
		int64_t unit_ns = 0;
		size_t rank = rank_header(field, slice_of(names[i].text), &unit_ns);
		if (rank < best_rank && layout->columns.items[i].is_attribute) {
			best_rank = rank;
			best = i;
			best_unit_ns = unit_ns;
		}
	}
	if (best_rank != NO_MATCH)
		assign(layout, field, best, best_unit_ns);
}

static enum field first_field(bool is_log)
{
	return is_log ? FIELD_REQUEST : FIELD_TRACE;
}

static enum field end_field(bool is_log)
{
	return is_log ? FIELD_COUNT : FIELD_REQUEST;
}

/* FIELD=HEADER[:UNIT]. A field may also go by any header that would be recognised for it. */
static bool parse_mapping(const char *text, bool is_log, struct mapping *out)
{
	*out = (struct mapping){ first_field(is_log), .header = slice_of(text) };
	struct plain_name name = plain_name(slice_cut(&out->header, '='));
	int64_t unit_ns = 0;
	while (out->field < end_field(is_log) && strcmp(name.text, fields[out->field].name) != 0 &&
	       rank_header(out->field, slice_of(name.text), &unit_ns) == NO_MATCH)
		out->field++;

	const char *colon = memrchr(out->header.data, ':', out->header.length);
	if (colon && is_time(out->field)) {
		struct plain_name unit = plain_name(slice_of(colon + 1));
		out->unit_ns = unit_named(slice_of(unit.text));
		out->date_order = date_order_named(slice_of(unit.text));
	}
	if (colon && (out->unit_ns || out->date_order))
		out->header.length = colon - out->header.data;
	return out->field < end_field(is_log) && out->header.length;
}

int formats_check_column(const char *mapping, struct error *err)
{
	struct mapping parsed;
	if (parse_mapping(mapping, false, &parsed) || parse_mapping(mapping, true, &parsed))
		return 0;
	struct buffer names = { 0 };
	for (size_t i = 0; i < FIELD_COUNT; i++)
		buffer_printf(&names, "%s%s",
		              i == FIELD_REQUEST ? "; or, for an event log, "
		              : i                ? ", "
		                                 : "",
		              fields[i].name);
	error_set(err, -EINVAL,
	          "--column %s: expected FIELD=HEADER[:UNIT], where FIELD is one of %s", mapping,
	          names.data);
	buffer_free(&names);
	return -EINVAL;
}

static size_t find_column(const struct table_layout *layout, struct slice header)
{
	struct plain_name wanted = plain_name(header);
	size_t similar = COLUMN_NONE;
	for (size_t i = 0; i < layout->columns.count; i++) {
		struct slice candidate = symbol_slice(layout->columns.items[i].header);
		if (slice_equals(candidate, header))
			return i;
		if (wanted.text[0] && strcmp(plain_name(candidate).text, wanted.text) == 0)
			similar = MIN(similar, i);
	}
	return similar;
}

/* The unit that ends a header of any name: "Took (ms)", "wall_us". */
static int64_t unit_in_last_word(struct slice header)
{
	size_t start = header.length;
	while (start && !strchr(" _-.([", header.data[start - 1]))
		start--;
	return unit_named(slice_of(plain_name(slice_range(header, start, header.length)).text));
}

static void apply_mapping(struct table_layout *layout, const char *text,
                          const struct plain_name *names)
{
	struct mapping mapping;
	size_t column = parse_mapping(text, layout->is_log, &mapping)
	                        ? find_column(layout, mapping.header)
	                        : COLUMN_NONE;
	if (column == COLUMN_NONE)
		return;
	if (!mapping.unit_ns &&
	    rank_header(mapping.field, slice_of(names[column].text), &mapping.unit_ns) == NO_MATCH)
		mapping.unit_ns =
			unit_in_last_word(symbol_slice(layout->columns.items[column].header));
	if (mapping.date_order)
		layout->date_order = mapping.date_order;
	assign(layout, mapping.field, column, mapping.unit_ns);
}

size_t layout_match_header(struct table_layout *layout, const struct csv_row *header,
                           const struct read_options *options)
{
	struct plain_name *names = NEW(struct plain_name, header->cells.count);
	layout->columns.count = 0;
	vec_for_each(cell, &header->cells) {
		const struct symbol *text = symbol_intern(utf8_truncate(*cell, NAME_MAX_BYTES));
		names[layout->columns.count] = plain_name(*cell);
		vec_push(&layout->columns, (struct column){ text, .is_attribute = cell->length });
	}
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		layout->column_of[field] = COLUMN_NONE;
		layout->unit_ns[field] = 0;
	}

	for (size_t i = 0; i < options->column_count; i++)
		apply_mapping(layout, options->columns[i], names);
	size_t found = 0;
	for (enum field field = first_field(layout->is_log); field < end_field(layout->is_log);
	     field++) {
		if (!layout_has(layout, field))
			match_field(layout, field, names);
		found += layout_has(layout, field);
	}
	free(names);
	return found;
}

int layout_check_mappings(const struct table_layout *layout, const struct read_options *options,
                          struct error *err)
{
	for (size_t i = 0; i < options->column_count; i++) {
		struct mapping mapping;
		if (!parse_mapping(options->columns[i], layout->is_log, &mapping))
			return error_set(err, -EINVAL, "%s has no such field as --column %s names",
			                 layout->is_log ? "an event log" : "a span table",
			                 options->columns[i]);
		if (find_column(layout, mapping.header) == COLUMN_NONE)
			return error_set(err, -EINVAL,
			                 "the table has no column \"%.*s\" (--column %s)",
			                 SLICE_ARGS(mapping.header), options->columns[i]);
	}
	return 0;
}

bool layout_header_is(const struct table_layout *layout, enum field field, const char *name)
{
	if (!layout_has(layout, field))
		return false;
	return strcmp(plain_name(symbol_slice(layout_header(layout, field))).text, name) == 0;
}
