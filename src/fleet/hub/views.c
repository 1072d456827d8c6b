/* A hub's nodes, as the API shows them. */
#include "base/clock.h"
#include "base/units.h"
#include "fleet/hub/members.h"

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
	json_write_bool(json, "connected", member_is_connected(member, unix_ns()));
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
	pthread_mutex_lock(&hub->board.lock);
	json_write_array(json, "nodes");
	vec_for_each(member, &hub->members)
		write_member(json, member);
	json_write_array_end(json);
	json_write_array(json, "targets");
	vec_for_each(target, &hub->targets)
		write_target(json, target);
	json_write_array_end(json);
	pthread_mutex_unlock(&hub->board.lock);
}
