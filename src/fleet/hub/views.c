/* A hub's nodes, points and queries, as the API shows them. */
#include <math.h>

#include "base/units.h"
#include "fleet/hub/members.h"
#include "fleet/hub/switches.h"

static void write_texts(struct json_writer *json, const char *key, const blob_list *texts)
{
	json_write_array(json, key);
	vec_for_each(text, texts)
		json_write_slice(json, NULL, text->bytes);
	json_write_array_end(json);
}

static void write_name(struct json_writer *json, const char *key, const struct symbol *name)
{
	json_write_string(json, key, name ? name->text : NULL);
}

static void write_member(struct json_writer *json, const struct member *member)
{
	json_write_object(json, NULL);
	write_name(json, "host", member->status.host);
	json_write_bool(json, "connected", member_is_connected(member, fleet_wall_ns()));
	json_write_string(json, "last_call", timestamp_text(member->heard_ns).text);
	json_write_micros(json, "clock_offset_us", member->call.clock_offset_ns);
	json_write_micros(json, "round_trip_us", member->call.round_trip_ns);
	json_write_int(json, "dropped_dispatches", (int64_t)member->call.dropped_dispatches);
	write_texts(json, "addresses", &member->status.addresses);
	write_texts(json, "allowed", &member->status.allowed);
	write_texts(json, "warnings", &member->status.warnings);
	json_write_array(json, "processes");
	vec_for_each(process, &member->status.processes) {
		json_write_object(json, NULL);
		json_write_int(json, "pid", process->pid);
		write_name(json, "service", process->service);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

static void write_target(struct json_writer *json, const struct target_order *target)
{
	static const char *const reasons[] = {
		[TARGET_ASKED] = "asked", [TARGET_FINDING] = "finding", [TARGET_CALLED] = "called"
	};
	json_write_object(json, NULL);
	write_name(json, "process", target->process.name);
	if (target->process.port)
		json_write_int(json, "port", target->process.port);
	write_name(json, "host", target->host);
	json_write_string(json, "reason", reasons[target->origin]);
	json_write_object_end(json);
}

void hub_write_nodes(struct hub *hub, struct json_writer *json)
{
	pthread_mutex_lock(&hub->lock);
	json_write_array(json, "nodes");
	vec_for_each(member, &hub->members)
		write_member(json, member);
	json_write_array_end(json);
	json_write_array(json, "targets");
	vec_for_each(target, &hub->targets)
		write_target(json, target);
	json_write_array_end(json);
	pthread_mutex_unlock(&hub->lock);
}

static void write_point(struct json_writer *json, const struct hub *hub, const struct point *point)
{
	struct named_point name = { point->kind, point->service, point->name, 0 };
	double rate = point->skeleton;
	vec_for_each(enabled, &hub->enabled) {
		if (!point->skeleton && switches_same_point(*enabled, name))
			rate = ldexp(1, -(int)MIN(enabled->sample_shift, SAMPLE_SHIFT_MAX));
	}
	json_write_object(json, NULL);
	json_write_string(json, "kind", point_kind_name(point->kind));
	write_name(json, "service", point->service);
	write_name(json, "name", point->name);
	write_name(json, "file", point->file);
	json_write_int(json, "line", point->line);
	json_write_bool(json, "skeleton", point->skeleton);
	json_write_bool(json, "on", rate > 0);
	json_write_double(json, "sample_rate", rate);
	json_write_string(json, "choice", point_choice_name(switches_choice_of(hub, name)));
	json_write_object_end(json);
}

/* One that no node has listed, or not since a restart. */
static void write_if_unlisted(struct json_writer *json, const struct hub *hub,
                              struct named_point name)
{
	if (map_get(&hub->points_by_name, name.service->hash + name.kind, name.name->hash) ==
	    MAP_MISSING)
		write_point(json, hub,
		            &(struct point){ name.kind, name.service, .name = name.name });
}

void hub_write_points(struct hub *hub, struct json_writer *json)
{
	pthread_mutex_lock(&hub->lock);
	json_write_array(json, "points");
	vec_for_each(point, &hub->points)
		write_point(json, hub, point);
	vec_for_each(enabled, &hub->enabled)
		write_if_unlisted(json, hub, *enabled);
	vec_for_each(chosen, &hub->choices) {
		if (chosen->choice == POINT_KEPT_OFF)
			write_if_unlisted(json, hub, chosen->point);
	}
	json_write_array_end(json);
	pthread_mutex_unlock(&hub->lock);
}

void hub_write_queries(struct hub *hub, struct json_writer *json)
{
	pthread_mutex_lock(&hub->lock);
	json_write_array(json, "queries");
	vec_for_each(query, &hub->queries) {
		json_write_object(json, NULL);
		json_write_int(json, "id", query->label.query);
		json_write_string(json, "text", query->plan->text);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	pthread_mutex_unlock(&hub->lock);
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
