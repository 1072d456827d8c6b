#include "cli/live.h"

#include "base/text.h"
#include "cli/drive.h"
#include "cli/interrupt.h"
#include "cli/library.h"
#include "cli/output.h"
#include "node/live_plane.h"
#include "report/render.h"

/* At the default budget. Each costs Pythia itself far more than it costs the program. */
#define REQUESTS_PER_S 2000
#define REQUEST_BYTES 512

struct run {
	const struct options *options;
	struct live_plane_options plane;
	char library[PATH_MAX];
	struct config config;
	struct output output, saved;
	struct live_plane *live;
	struct report report;
	int64_t start_ns;
};

static void on_observation(void *context, const struct observation *observation)
{
	struct run *run = context;
	run->report.trace_count += observation->trace_count;
	for (size_t i = 0; i < observation->trace_count; i++)
		run->report.span_count += observation->traces[i].span_count;
	if (run->saved.stream && observation->trace_count)
		trace_writer_find("otlp-json")
			->write(run->saved.stream, observation->traces, observation->trace_count);

	run->start_ns = run->start_ns ? run->start_ns : observation->now_ns;
	finding_list stalls = live_plane_stall_news(run->live);
	vec_for_each(stall, &stalls)
		stall_write_news(stderr, stall, observation->now_ns - run->start_ns);

	int64_t duration_ns = run->options->duration_ns;
	if (interrupt_was_requested() ||
	    (duration_ns && observation->now_ns - run->start_ns >= duration_ns))
		live_plane_stop(run->live);
}

static struct native_options native_options_of(const struct run *run)
{
	struct budget budget = run->options->budget;
	return (struct native_options){
		.library = run->library,
		.config = &run->config,
		.requests = run->options->requests,
		.probed_bodies = run->options->probed_bodies,
		.spread_to = run->options->spread_to,
		.requests_per_s = fmin(REQUESTS_PER_S * budget.cpu_share / BUDGET_DEFAULT.cpu_share,
		                       budget.bytes_per_s / REQUEST_BYTES),
		.has_budget = !isinf(budget.cpu_share) || !isinf(budget.bytes_per_s),
	};
}

/* All that can be refused is, before the program starts. */
static int start(struct run *run, struct error *err)
{
	const struct options *options = run->options;
	int rc = options->config ? config_load(&run->config, options->config, err) : 0;
	vec_for_each(glob, &options->probes)
		vec_push(&run->config.pinned, *glob);
	if (!rc)
		rc = library_find(run->library, err);
	if (!rc)
		rc = output_open(&run->output, options->output, err);
	if (!rc && options->save)
		rc = output_open(&run->saved, options->save, err);
	if (rc)
		return rc;

	run->plane.argv = options->program;
	run->plane.stdout_to_stderr =
		(options->json && run->output.stream == stdout) || run->saved.stream == stdout;
	run->plane.native = native_options_of(run);
	interrupt_catch();
	rc = live_plane_open(&run->plane, &run->live, err);
	if (!rc && run->plane.pid_count)
		fprintf(stderr, "attached; %s to detach and see the report\n",
		        options->duration_ns ? "wait, or press Ctrl-C," : "press Ctrl-C");
	return rc;
}

/* Returns the status of a program that failed by itself, else 0. */
static int note_exit(struct run *run)
{
	struct program_exit exit = live_plane_exit(run->live);
	if (!exit.by_itself || !exit.status || interrupt_was_requested())
		return 0;
	const char *name = run->options->program[0];
	if (exit.signal)
		warnings_add(&run->report.warnings, "%s was killed by signal %d (%s)", name,
		             exit.signal, strsignal(exit.signal));
	else
		warnings_add(&run->report.warnings, "%s exited with status %d", name, exit.status);
	return exit.status;
}

static int diagnose(struct run *run, struct error *err)
{
	struct driver driver = {
		.loop = drive_new_loop(run->options, &run->config),
		.plane = live_plane_as_plane(run->live),
		.shows_steps = true,
		.on_observation = on_observation,
		.context = run,
	};
	int rc = drive(&driver, err);
	int program_status = note_exit(run);
	live_plane_warn(run->live, &run->report.warnings);
	loop_report(driver.loop, &run->report);
	live_plane_annotate(run->live, &run->report);
	if (run->report.instrumentation->lineage.steps.count)
		fputc('\n', stderr);
	loop_free(driver.loop);
	if (rc)
		return rc;

	int status = output_report(&run->output, run->options, &run->report, err);
	if (status >= 0 && run->saved.stream && output_close(&run->saved, err))
		return -EIO;
	return status >= 0 && program_status ? program_status : status;
}

int live_diagnose(const struct options *options, const pid_t *pids, size_t pid_count,
                  struct error *err)
{
	struct run run = { .options = options,
		           .plane = { .pids = pids, .pid_count = pid_count },
		           .config = config_default() };
	int status = start(&run, err);
	if (!status)
		status = diagnose(&run, err);

	struct error ignored;
	if (run.output.stream)
		output_close(&run.output, &ignored);
	if (run.saved.stream)
		output_close(&run.saved, &ignored);
	live_plane_close(run.live);
	report_free(&run.report);
	config_free(&run.config);
	return status;
}
