#include "formats/csv/doubts.h"

#include "base/text.h"
#include "formats/csv/cells.h"
#include "trace/privacy.h"

#define QUOTE_MAX_BYTES 80

struct slice cell_quote(struct slice cell)
{
	return utf8_truncate(privacy_quote(cell), QUOTE_MAX_BYTES);
}

void cell_refuse(struct decoder *decoder, const struct table_layout *layout, enum field field,
                 struct slice cell, const char *doubt)
{
	const char *header = layout_header(layout, field)->text;
	struct buffer remedy = { 0 };
	if (doubt == cell_unit_unknown)
		buffer_printf(&remedy, "; give it with --column %s=%s:UNIT (ns, us, ms or s)",
		              field_name(field), header);
	else if (doubt == cell_order_unknown)
		buffer_printf(&remedy, "; say which with --column %s=%s:dmy or :mdy",
		              field_name(field), header);

	cell = cell_quote(cell);
	decoder_refuse(decoder, "%s is \"%.*s\", but %s%s", header, SLICE_ARGS(cell), doubt,
	               buffer_slice(&remedy).data);
	buffer_free(&remedy);
}
