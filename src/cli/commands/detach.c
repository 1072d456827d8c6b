#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "oversight/describe.h"
#include "oversight/eviction.h"

#define SCHEMA 1

static const char *const outcome_names[] = {
	[EVICTION_BY_CONTROLLER] = "detached",
	[EVICTION_BY_US] = "detached",
	[EVICTION_FROM_KERNEL] = "detached",
	[EVICTION_NEEDLESS] = "dormant",
	[EVICTION_NOT_INSTRUMENTED] = "not_instrumented",
	[EVICTION_NO_PROCESS] = "no_process",
	[EVICTION_FORBIDDEN] = "forbidden",
	[EVICTION_FAILED] = "failed",
};

static bool has_failed(const struct eviction *eviction)
{
	return eviction->outcome >= EVICTION_NO_PROCESS;
}

static void write_json(FILE *out, const eviction_list *evictions)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_int(&json, "schema", SCHEMA);
	json_write_array(&json, "processes");
	vec_for_each(eviction, evictions) {
		json_write_object(&json, NULL);
		describe_process_json(&json, &eviction->process);
		json_write_string(&json, "outcome", outcome_names[eviction->outcome]);
		describe_controller_json(&json, &eviction->controller);
		json_write_int(&json, "patches", (int64_t)eviction->patch_count);
		json_write_string(&json, "error",
		                  has_failed(eviction) ? eviction->cause.message : NULL);
		json_write_object_end(&json);
	}
	json_write_array_end(&json);
	json_write_object_end(&json);
	json_write_line_end(&json);
}

static const char *controller_fate(const struct eviction *eviction)
{
	enum controller_state state = eviction->controller.state;
	if (eviction->outcome == EVICTION_BY_CONTROLLER || state == CONTROLLER_FINISHED)
		return "has let go";
	if (state == CONTROLLER_STOPPED)
		return "is stopped, and will let go when it continues";
	return state == CONTROLLER_RUNNING ? "did not answer in time, and can no longer patch it"
	                                   : "was gone";
}

static void write_text(FILE *out, const eviction_list *evictions)
{
	vec_for_each(eviction, evictions) {
		if (has_failed(eviction))
			continue;
		text_print(out, "%s (%d): ", process_name(&eviction->process),
		           eviction->process.pid);
		if (eviction->outcome == EVICTION_NOT_INSTRUMENTED)
			fputs("not instrumented; there is nothing of Pythia in it\n", out);
		else if (eviction->outcome == EVICTION_NEEDLESS)
			fputs("already detached; it holds only a dormant agent\n", out);
		else if (eviction->outcome == EVICTION_FROM_KERNEL)
			fprintf(out,
			        "detached; the eBPF programs of its Pythia (%d) no longer follow "
			        "it\n",
			        eviction->controller.pid);
		else
			fprintf(out, "detached, with %zu site%s restored; its Pythia (%d) %s\n",
			        eviction->patch_count, plural(eviction->patch_count),
			        eviction->controller.pid, controller_fate(eviction));
	}
}

static int run(const struct options *options, struct error *err)
{
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	struct module_cache *cache = module_cache_new();
	eviction_list evictions = { 0 };
	watcher_list watchers = watchers_find();
	vec_for_each(pid, &options->pids)
		evict(*pid, cache, &watchers, &evictions);
	watchers_free(&watchers);
	(options->json ? write_json : write_text)(output.stream, &evictions);
	rc = output_close(&output, err);

	int status = STATUS_OK;
	vec_for_each(eviction, &evictions) {
		if (!has_failed(eviction))
			continue;
		text_print_line(stderr, "pythia: cannot detach from %d: %s", eviction->process.pid,
		                eviction->cause.message);
		status = STATUS_FAILED;
	}
	vec_free(&evictions);
	module_cache_free(cache);
	return rc ?: status;
}

static int check(const struct options *options, struct error *err)
{
	if (!options->pids.count)
		return error_set(err, -EINVAL,
		                 "detach needs the id of a process; `pythia status` lists them");
	return 0;
}

const struct command command_detach = {
	.name = "detach",
	.operands = "PID...",
	.summary = "Take all instrumentation out of processes, whichever Pythia put it there",
	.example = "$(pgrep -o nginx)",
	.flag_groups = FLAGS_OVERSIGHT | FLAGS_DETACH,
	.operands_are_pids = true,
	.check_operands = check,
	.run = run,
};
