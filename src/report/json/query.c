#include "report/json/parts.h"
#include "report/query_render.h"

static void write_cell(struct json_writer *json, const char *key, const struct attribute *cell)
{
	if (cell->type == VALUE_STRING)
		json_write_slice(json, key, attribute_slice(cell));
	else if (cell->type == VALUE_INT)
		json_write_int(json, key, cell->integer);
	else if (cell->type == VALUE_DOUBLE)
		json_write_double(json, key, cell->real);
	else if (cell->type == VALUE_BOOL)
		json_write_bool(json, key, cell->boolean);
	else
		json_write_null(json, key);
}

void json_write_query(struct json_writer *json, const struct query_result *result)
{
	json_write_object(json, NULL);
	json_write_string(json, "text", result->text);
	json_write_array(json, "columns");
	for (size_t i = 0; i < result->column_count; i++)
		json_write_string(json, NULL, result->columns[i]);
	json_write_array_end(json);

	json_write_array(json, "rows");
	for (size_t row = 0; row < result->row_count; row++) {
		json_write_array(json, NULL);
		for (size_t i = 0; i < result->column_count; i++)
			write_cell(json, NULL, &query_result_row(result, row)[i]);
		json_write_array_end(json);
	}
	json_write_array_end(json);
	json_write_int(json, "overflow", (int64_t)result->overflow);
	json_write_warnings(json, &result->warnings);
	json_write_object_end(json);
}

void query_write_json(FILE *out, const struct query_result *result)
{
	struct json_writer json = { .out = out };
	json_write_query(&json, result);
	json_write_line_end(&json);
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strcmp(name, names[i]) == 0)
			return true;
	}
	return false;
}

/* Columns may share a name, and members may not. */
static const char **make_keys(const struct query_result *result, bool has_time, struct arena *arena)
{
	const char **keys = ARENA_NEW(arena, const char *, result->column_count);
	for (size_t i = 0; i < result->column_count; i++) {
		const char *key = result->columns[i];
		for (size_t n = 2; is_among(key, keys, i) || (has_time && strcmp(key, "time") == 0);
		     n++)
			key = arena_printf(arena, "%s_%zu", result->columns[i], n);
		keys[i] = key;
	}
	return keys;
}

void query_write_json_lines(FILE *out, const struct query_result *result, const char *time)
{
	struct arena arena = { 0 };
	const char **keys = make_keys(result, time != NULL, &arena);
	struct json_writer json = { .out = out };
	for (size_t row = 0; row < result->row_count; row++) {
		json_write_object(&json, NULL);
		if (time)
			json_write_string(&json, "time", time);
		for (size_t i = 0; i < result->column_count; i++)
			write_cell(&json, keys[i], &query_result_row(result, row)[i]);
		json_write_object_end(&json);
		json_write_line_end(&json);
	}
	arena_free(&arena);
}

void query_write_advice_json(FILE *out, struct slice listing, const struct warnings *warnings)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_array(&json, "advice");
	while (listing.length)
		json_write_slice(&json, NULL, slice_cut(&listing, '\n'));
	json_write_array_end(&json);
	json_write_warnings(&json, warnings);
	json_write_object_end(&json);
	json_write_line_end(&json);
}
