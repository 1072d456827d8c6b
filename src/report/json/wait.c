#include "report/json/parts.h"

static void write_id(struct json_writer *json, const char *key, int32_t id)
{
	if (id)
		json_write_int(json, key, id);
	else
		json_write_null(json, key);
}

static void write_blocker(struct json_writer *json, const struct blocker *blocker)
{
	if (!blocker->name) {
		json_write_null(json, "blocked_by");
		return;
	}
	json_write_object(json, "blocked_by");
	json_write_symbol(json, "name", blocker->name);
	write_id(json, "pid", blocker->pid);
	write_id(json, "tid", blocker->tid);
	json_write_string(json, "trace_id", blocker->trace.text[0] ? blocker->trace.text : NULL);
	if (blocker->request)
		json_write_symbol(json, "request", blocker->request);
	if (blocker->operation)
		json_write_symbol(json, "operation", blocker->operation);
	json_write_string(json, "wait", wait_name(blocker->wait));
	json_write_double(json, "share", blocker->share);
	json_write_object_end(json);
}

static void write_disk(struct json_writer *json, const struct disk_traffic *disk)
{
	if (disk->reads + disk->writes <= 0) {
		json_write_null(json, "disk");
		return;
	}
	json_write_object(json, "disk");
	json_write_double(json, "reads", disk->reads);
	json_write_double(json, "writes", disk->writes);
	json_write_double(json, "bytes_each", disk->bytes_each);
	json_write_double(json, "seek_share", disk->seek_share);
	json_write_double(json, "seek_bytes", disk->seek_bytes);
	json_write_object_end(json);
}

void json_write_wait(struct json_writer *json, const struct wait_summary *wait)
{
	json_write_string(json, "wait", wait_name(wait->kind));
	write_blocker(json, &wait->blocker);
	json_write_string(json, "layer", cause_layer(wait_cause(wait)));
	json_write_string(json, "cause", cause_name(wait_cause(wait)));
	json_write_symbol(json, "system_call", wait->system_call);
	write_disk(json, &wait->disk);
	json_write_object(json, "wait_shares");
	for (enum wait_kind kind = WAIT_CPU; wait->kind && kind < WAIT_KIND_COUNT; kind++)
		json_write_double(json, wait_name(kind), wait->shares[kind]);
	json_write_object_end(json);
}
