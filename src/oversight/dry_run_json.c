#include "node/queries/live_queries.h"
#include "oversight/describe.h"
#include "oversight/dry_run.h"

#define SCHEMA 1

static const char *cast_role_name(enum cast_role role)
{
	static const char *const names[] = {
		[ROLE_COMMAND] = "command",
		[ROLE_NAMED] = "named",
		[ROLE_DESCENDANT] = "descendant",
		[ROLE_PEER] = "peer",
	};
	return names[role];
}

static void write_checks(struct json_writer *json, const check_list *checks)
{
	json_write_string(json, "verdict", check_outcome_name(checkup_outcome(checks)));
	json_write_array(json, "checks");
	vec_for_each(check, checks) {
		json_write_object(json, NULL);
		check_write_json(json, check);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_sites(struct json_writer *json, const char *key, const site_list *sites)
{
	json_write_array(json, key);
	vec_for_each(site, sites) {
		json_write_object(json, NULL);
		describe_site_json(json, site);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_footprint(struct json_writer *json, const struct rehearsal *rehearsal,
                            const struct cast_member *member)
{
	const struct footprint *footprint = &rehearsal->footprints.items[member->footprint];
	json_write_object(json, "library");
	json_write_string(json, "path", rehearsal->options->native.library);
	json_write_string(json, "how", member->role == ROLE_COMMAND ? "preload" : "ptrace");
	json_write_bool(json, "is_there", member->has_library);
	json_write_object_end(json);
	write_sites(json, "hooks", &footprint->hooks);
	write_sites(json, "probes", &footprint->pinned);
	json_write_int(json, "functions", (int64_t)footprint->functions);
	json_write_int(json, "probeable_functions", (int64_t)footprint->probeable_functions);
	json_write_int(json, "call_sites", (int64_t)footprint->call_sites);
	json_write_int(json, "probeable_call_sites", (int64_t)footprint->probeable_call_sites);
}

static void write_cast(struct json_writer *json, const struct rehearsal *rehearsal)
{
	json_write_array(json, "processes");
	vec_for_each(member, &rehearsal->cast) {
		json_write_object(json, NULL);
		describe_process_json(json, &member->process);
		json_write_string(json, "role", cast_role_name(member->role));
		write_checks(json, &member->checks);
		if (member->footprint != FOOTPRINT_NONE)
			write_footprint(json, rehearsal, member);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_kernel(struct json_writer *json, const struct rehearsal *rehearsal)
{
	json_write_object(json, "ebpf");
	write_checks(json, &rehearsal->kernel_checks);
	json_write_array(json, "programs");
	vec_for_each(program, &rehearsal->programs) {
		json_write_object(json, NULL);
		json_write_string(json, "name", program->name->text);
		json_write_string(json, "section", program->section->text);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

static void write_files(struct json_writer *json, const struct dry_run *run)
{
	json_write_array(json, "files");
	vec_for_each(file, &run->files) {
		json_write_object(json, NULL);
		json_write_string(json, "flag", file->flag);
		json_write_string(json, "path", file->path);
		json_write_string(json, "obstacle",
		                  file->obstacle ? strerror(file->obstacle) : NULL);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

void dry_run_write_json(FILE *out, const struct dry_run *run)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_int(&json, "schema", SCHEMA);
	json_write_bool(&json, "dry_run", true);
	json_write_string(&json, "command", run->command);
	json_write_bool(&json, "no_inject", run->rehearsal.options->no_inject);
	json_write_string(&json, "verdict", check_outcome_name(dry_run_verdict(run)));
	write_cast(&json, &run->rehearsal);
	write_kernel(&json, &run->rehearsal);
	json_write_array(&json, "queries");
	vec_for_each(query, &run->rehearsal.options->queries->all)
		json_write_string(&json, NULL, query->plan->text);
	json_write_array_end(&json);
	write_files(&json, run);
	json_write_object_end(&json);
	json_write_line_end(&json);
}
