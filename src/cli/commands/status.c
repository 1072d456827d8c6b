#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/output.h"
#include "inject/proc.h"
#include "oversight/describe.h"

#define SCHEMA 1
#define NAMES_SHOWN 8
#define ROW_FORMAT "%7s  %-15s  %-9s  %-9s  %5s  %6s  %s"

static void write_instruments_json(struct json_writer *json, const struct presence *presence)
{
	json_write_array(json, "hooks");
	vec_for_each(site, &presence->patches) {
		if (site->kind == WIRE_SLOT_HOOK)
			json_write_string(json, NULL, site_label(site));
	}
	json_write_array_end(json);
	json_write_array(json, "points");
	vec_for_each(site, &presence->patches) {
		if (site->kind == WIRE_SLOT_HOOK)
			continue;
		json_write_object(json, NULL);
		describe_site_json(json, site);
		audit_write_address(json, "address", site->address);
		json_write_object_end(json);
	}
	vec_for_each(name, &presence->sdk_points) {
		json_write_object(json, NULL);
		json_write_string(json, "kind", "sdk");
		json_write_string(json, "name", (*name)->text);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_int(json, "advice", presence->advice_count);
}

static void write_group_json(struct json_writer *json, const presence_list *all, bool is_dormant)
{
	json_write_array(json, is_dormant ? "dormant" : "processes");
	vec_for_each(presence, all) {
		if ((presence->state == PRESENCE_DORMANT) != is_dormant)
			continue;
		json_write_object(json, NULL);
		describe_process_json(json, &presence->process);
		json_write_string(json, "state", presence_state_name(presence->state));
		json_write_string(json, "mode", presence->mode);
		json_write_bool(json, "ebpf", presence->is_followed);
		if (!is_dormant)
			describe_controller_json(json, &presence->controller);
		if (presence->obstacle_code)
			json_write_string(json, "obstacle", presence->obstacle.message);
		else if (!is_dormant)
			write_instruments_json(json, presence);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_json(FILE *out, const presence_list *all)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_int(&json, "schema", SCHEMA);
	write_group_json(&json, all, false);
	write_group_json(&json, all, true);
	json_write_object_end(&json);
	json_write_line_end(&json);
}

static void append_controller(struct buffer *out, const struct controller *controller)
{
	buffer_printf(out, "pythia");
	if (controller->command)
		buffer_printf(out, " %s", controller->command->text);
	buffer_printf(out, " (%d)", controller->pid);
	if (controller->command)
		buffer_printf(out, " of user %u", controller->uid);
	if (controller->state != CONTROLLER_RUNNING)
		buffer_printf(out, ", %s", controller_state_name(controller->state));
}

static name_list list_points(const struct presence *presence)
{
	name_list names = { 0 };
	vec_for_each(site, &presence->patches) {
		if (site->kind != WIRE_SLOT_HOOK)
			vec_push(&names, symbol_of(site_label(site)));
	}
	vec_for_each(name, &presence->sdk_points)
		vec_push(&names, *name);
	return names;
}

static void write_row(FILE *out, const struct presence *presence)
{
	name_list points = list_points(presence);
	size_t hooks = presence->patches.count + presence->sdk_points.count - points.count;
	struct buffer text = { 0 };
	append_controller(&text, &presence->controller);
	char pid[16];
	snprintf(pid, sizeof(pid), "%d", presence->process.pid);
	text_print_line(out, ROW_FORMAT, pid, process_name(&presence->process),
	                presence_state_name(presence->state), presence->mode,
	                presence->obstacle_code ? "?" : count_text(hooks).text,
	                presence->obstacle_code ? "?" : count_text(points.count).text, text.data);

	buffer_clear(&text);
	describe_names(&points, NAMES_SHOWN, &text);
	if (text.length)
		text_print_line(out, "%9son: %s", "", text.data);
	if (presence->is_followed)
		fprintf(out, "%9sfollowed with eBPF\n", "");
	if (presence->advice_count)
		fprintf(out, "%9sadvice of queries: %u\n", "", presence->advice_count);
	if (presence->obstacle_code)
		text_print_line(out, "%9s%s", "", presence->obstacle.message);
	buffer_free(&text);
	vec_free(&points);
}

static size_t count_in(const presence_list *all, enum presence_state state)
{
	size_t count = 0;
	vec_for_each(presence, all)
		count += presence->state == state;
	return count;
}

static void write_text(FILE *out, const presence_list *all)
{
	size_t dormant = count_in(all, PRESENCE_DORMANT);
	if (dormant == all->count)
		fputs("Nothing that you may see is instrumented.\n", out);
	else
		fprintf(out, ROW_FORMAT "\n", "PID", "PROCESS", "STATE", "MODE", "HOOKS", "POINTS",
		        "CONTROLLER");
	vec_for_each(presence, all) {
		if (presence->state != PRESENCE_DORMANT)
			write_row(out, presence);
	}
	if (count_in(all, PRESENCE_ABANDONED))
		fputs("\nAbandoned patches record nothing. `pythia detach PID` removes them.\n",
		      out);
	if (dormant)
		fputs("\nWith a dormant agent, and their code as it was:\n", out);
	vec_for_each(presence, all) {
		if (presence->state == PRESENCE_DORMANT)
			text_print_line(out, "%7d  %s", presence->process.pid,
			                process_name(&presence->process));
	}
}

/* Of all processes, those that are closed to us or end meanwhile are simply left out. */
static int list_chosen(const struct options *options, struct module_cache *cache,
                       presence_list *out, struct error *err)
{
	watcher_list watchers = watchers_find();
	tid_list all = { 0 };
	if (!options->pids.count)
		proc_processes(&all);
	vec_for_each(pid, &all)
		presence_list_for(*pid, cache, &watchers, out);
	int rc = 0;
	for (size_t i = 0; !rc && i < options->pids.count; i++) {
		pid_t pid = options->pids.items[i];
		rc = presence_list_for(pid, cache, &watchers, out);
		if (rc)
			error_set(err, rc, "cannot look at process %d: %s", pid, strerror(-rc));
	}
	vec_free(&all);
	watchers_free(&watchers);
	return rc;
}

static int run(const struct options *options, struct error *err)
{
	struct module_cache *cache = module_cache_new();
	presence_list all = { 0 };
	struct output output;
	int rc = list_chosen(options, cache, &all, err);
	rc = rc ?: output_open(&output, options->output, err);
	if (!rc) {
		(options->json ? write_json : write_text)(output.stream, &all);
		rc = output_close(&output, err);
	}
	vec_for_each(presence, &all)
		presence_free(presence);
	vec_free(&all);
	module_cache_free(cache);
	return rc;
}

static int accept_any(const struct options *options, struct error *err)
{
	(void)options, (void)err;
	return 0;
}

const struct command command_status = {
	.name = "status",
	.operands = "[PID...]",
	.summary = "List what is instrumented on this host, and by which Pythia",
	.example = "--json",
	.flag_groups = FLAGS_OVERSIGHT,
	.operands_are_pids = true,
	.check_operands = accept_any,
	.run = run,
};
