#include "oversight/describe.h"

void describe_process_json(struct json_writer *json, const struct audit_process *process)
{
	if (process->pid)
		json_write_int(json, "pid", process->pid);
	else
		json_write_null(json, "pid");
	audit_write_symbol(json, "name", process->name);
	audit_write_symbol(json, "executable", process->executable);
	if (process->start_ticks)
		json_write_int(json, "uid", process->uid);
}

void describe_site_json(struct json_writer *json, const struct site *site)
{
	json_write_string(json, "kind", site_kind_name(site->kind));
	json_write_string(json, "name", site_label(site));
	audit_write_symbol(json, "symbol", site->function);
	audit_write_symbol(json, "module", site->module);
	audit_write_address(json, "module_address", site->module_address);
}

void describe_controller_json(struct json_writer *json, const struct controller *controller)
{
	if (controller->state == CONTROLLER_NONE) {
		json_write_null(json, "controller");
		return;
	}
	json_write_object(json, "controller");
	json_write_int(json, "pid", controller->pid);
	json_write_string(json, "state", controller_state_name(controller->state));
	audit_write_symbol(json, "command", controller->command);
	if (controller->command)
		json_write_int(json, "uid", controller->uid);
	json_write_object_end(json);
}

const char *process_name(const struct audit_process *process)
{
	return process->name ? process->name->text : "process";
}

const char *site_label(const struct site *site)
{
	const struct symbol *name = site->callee ?: site->function;
	return name ? name->text : "(unknown)";
}

void describe_names(const name_list *names, size_t shown_max, struct buffer *out)
{
	struct map seen = { 0 };
	vec_for_each(name, names) {
		size_t count = seen.count;
		if (map_get_or_add(&seen, (*name)->hash, 0, count) == count && count < shown_max)
			buffer_printf(out, "%s%s", count ? ", " : "", (*name)->text);
	}
	if (seen.count > shown_max)
		buffer_printf(out, " and %zu more", seen.count - shown_max);
	map_free(&seen);
}
