/* A board's points and queries, as the API shows them. */
#include <math.h>

#include "fleet/board/switches.h"

static void write_point(struct json_writer *json, const struct board *board,
                        const struct point *point)
{
	struct named_point name = { point->kind, point->service, point->name, 0 };
	double rate = point->skeleton;
	vec_for_each(enabled, &board->enabled) {
		if (!point->skeleton && switches_same_point(*enabled, name))
			rate = ldexp(1, -(int)MIN(enabled->sample_shift, SAMPLE_SHIFT_MAX));
	}
	json_write_object(json, NULL);
	json_write_string(json, "kind", point_kind_name(point->kind));
	json_write_string(json, "service", point->service->text);
	json_write_string(json, "name", point->name->text);
	json_write_string(json, "file", point->file ? point->file->text : NULL);
	json_write_int(json, "line", point->line);
	json_write_bool(json, "skeleton", point->skeleton);
	json_write_bool(json, "on", rate > 0);
	json_write_double(json, "sample_rate", rate);
	json_write_string(json, "choice", point_choice_name(switches_choice_of(board, name)));
	json_write_object_end(json);
}

/* One that no node has listed, or not since a restart. */
static void write_if_unlisted(struct json_writer *json, const struct board *board,
                              struct named_point name)
{
	if (map_get(&board->points_by_name, name.service->hash + name.kind, name.name->hash) ==
	    MAP_MISSING)
		write_point(json, board,
		            &(struct point){ name.kind, name.service, .name = name.name });
}

void board_write_points(struct board *board, struct json_writer *json)
{
	pthread_mutex_lock(&board->lock);
	json_write_bool(json, "ended", board->has_ended);
	json_write_array(json, "points");
	vec_for_each(point, &board->points)
		write_point(json, board, point);
	vec_for_each(enabled, &board->enabled)
		write_if_unlisted(json, board, *enabled);
	vec_for_each(chosen, &board->choices) {
		if (chosen->choice == POINT_KEPT_OFF)
			write_if_unlisted(json, board, chosen->point);
	}
	json_write_array_end(json);
	pthread_mutex_unlock(&board->lock);
}

void board_write_queries(struct board *board, struct json_writer *json)
{
	pthread_mutex_lock(&board->lock);
	json_write_array(json, "queries");
	vec_for_each(query, &board->queries) {
		json_write_object(json, NULL);
		json_write_int(json, "id", query->label.query);
		json_write_string(json, "text", query->plan->text);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	pthread_mutex_unlock(&board->lock);
}

const char *point_kind_name(enum point_kind kind)
{
	static const char *const names[] = {
		[POINT_SPAN] = "span", [POINT_VARIABLE] = "variable", [POINT_KERNEL] = "kernel"
	};
	return kind < ARRAY_LEN(names) ? names[kind] : NULL;
}

const char *point_choice_name(enum point_choice choice)
{
	static const char *const names[] = {
		[POINT_AUTOMATIC] = "auto", [POINT_KEPT_ON] = "on", [POINT_KEPT_OFF] = "off"
	};
	return choice < ARRAY_LEN(names) ? names[choice] : NULL;
}
