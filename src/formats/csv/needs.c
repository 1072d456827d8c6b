#include "formats/csv/needs.h"

#include "base/text.h"

#define HEADERS_SHOWN 12
#define HEADER_SHOWN_BYTES 40

static int check_spans(const struct table_layout *layout, struct error *err)
{
	static const enum field needed[] = { FIELD_TRACE, FIELD_SPAN, FIELD_START, FIELD_DURATION };
	for (size_t i = 0; i < ARRAY_LEN(needed); i++) {
		enum field field = needed[i];
		if (layout_has(layout, field) ||
		    (field == FIELD_DURATION && layout_has(layout, FIELD_END)))
			continue;
		return error_set(
			err, -EINVAL,
			"not a span table: it looks like CSV with no column for the %s%s; "
			"if it has one, name it with --column %s=HEADER%s",
			field == FIELD_DURATION ? "end or the duration" : field_name(field),
			field <= FIELD_SPAN ? " id" : "", field_name(field),
			field == FIELD_TRACE ? ", or in an event log with --column request=HEADER"
					     : "");
	}
	return 0;
}

static int report_missing(const struct table_layout *layout, enum field field, struct error *err)
{
	struct buffer headers = { 0 };
	for (size_t i = 0; i < MIN(layout->columns.count, HEADERS_SHOWN); i++) {
		struct slice header = symbol_slice(layout->columns.items[i].header);
		buffer_printf(&headers, "%s\"%.*s\"", i ? ", " : "",
		              SLICE_ARGS(utf8_truncate(header, HEADER_SHOWN_BYTES)));
	}
	error_set(err, -EINVAL,
	          "it looks like an event log, but has no column for the %s among %s%s; "
	          "name it with --column %s=HEADER",
	          field_name(field), buffer_slice(&headers).data,
	          layout->columns.count > HEADERS_SHOWN ? " and others" : "", field_name(field));
	buffer_free(&headers);
	return -EINVAL;
}

static int check_events(const struct table_layout *layout, struct error *err)
{
	for (enum field field = FIELD_REQUEST; field <= FIELD_TASK; field++) {
		if (!layout_has(layout, field) &&
		    !(field == FIELD_TASK && layout_has(layout, FIELD_LOG_POD)))
			return report_missing(layout, field, err);
	}
	return 0;
}

int layout_check(const struct table_layout *layout, const struct read_options *options,
                 struct error *err)
{
	int rc = layout_check_mappings(layout, options, err);
	if (rc)
		return rc;
	return layout->is_log ? check_events(layout, err) : check_spans(layout, err);
}
