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
