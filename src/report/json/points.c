#include "report/points.h"

#include "query/plan.h"
#include "report/json/parts.h"

static void write_point(struct json_writer *json, const struct catalogue_point *point, bool is_live)
{
	json_write_object(json, NULL);
	json_write_symbol(json, "name", point->name);
	if (!is_live)
		json_write_int(json, "count", (int64_t)point->count);
	json_write_array(json, "services");
	vec_for_each(service, &point->services)
		json_write_symbol(json, NULL, *service);
	json_write_array_end(json);
	json_write_array(json, "exports");
	vec_for_each(export, &point->exports)
		json_write_symbol(json, NULL, *export);
	json_write_array_end(json);
	json_write_object_end(json);
}

void points_write_json(FILE *out, const struct catalogue *catalogue,
                       const struct warnings *warnings)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_array(&json, "points");
	vec_for_each(point, &catalogue->points)
		write_point(&json, point, catalogue->is_live);
	json_write_array_end(&json);
	json_write_array(&json, "common_exports");
	for (enum field_kind kind = FIELD_SERVICE; field_kind_name(kind); kind++)
		json_write_string(&json, NULL, field_kind_name(kind));
	json_write_array_end(&json);
	json_write_warnings(&json, warnings);
	json_write_object_end(&json);
	json_write_line_end(&json);
}
