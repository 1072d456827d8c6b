#include "report/query_render.h"

const char *row_format_name(enum row_format format)
{
	static const char *const names[ROW_FORMAT_COUNT] = {
		[ROWS_TABLE] = "table",
		[ROWS_JSON] = "json",
		[ROWS_JSON_LINES] = "jsonl",
		[ROWS_CSV] = "csv",
	};
	return names[format];
}

void query_write(FILE *out, const struct query_result *result, enum row_format format)
{
	if (format == ROWS_JSON)
		query_write_json(out, result);
	else if (format == ROWS_JSON_LINES)
		query_write_json_lines(out, result, NULL);
	else if (format == ROWS_CSV)
		query_write_csv(out, result, NULL, true);
	else
		query_write_table(out, result);
}

int row_format_parse(const char *value, enum row_format *out, struct error *err)
{
	for (enum row_format format = 0; format < ROW_FORMAT_COUNT; format++) {
		if (slice_is_nocase(slice_of(value), row_format_name(format))) {
			*out = format;
			return 0;
		}
	}
	return error_set(err, -EINVAL, "expected table, json, jsonl or csv");
}
