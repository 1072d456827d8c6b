/* The rows of a query, in each form. Users' text is made harmless on its way out, and write errors
 * are left on the stream, for ferror(). Only the JSON object holds the warnings. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "result/query_result.h"

enum row_format {
	ROWS_TABLE,
	ROWS_JSON,
	ROWS_JSON_LINES,
	ROWS_CSV,
	ROW_FORMAT_COUNT,
};

const char *row_format_name(enum row_format format);
int row_format_parse(const char *value, enum row_format *out, struct error *err);

void query_write(FILE *out, const struct query_result *result, enum row_format format);

void query_write_table(FILE *out, const struct query_result *result);
void query_write_json(FILE *out, const struct query_result *result);
/* Unless `time` is NULL, it is the value of a first column, named "time". */
void query_write_json_lines(FILE *out, const struct query_result *result, const char *time);
void query_write_csv(FILE *out, const struct query_result *result, const char *time,
                     bool with_header);

/* A listing of advice, as an array of its lines. */
void query_write_advice_json(FILE *out, struct slice listing, const struct warnings *warnings);
