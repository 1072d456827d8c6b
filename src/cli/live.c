#include "cli/live.h"

#include "cli/drive.h"
#include "cli/dry_run.h"
#include "cli/html.h"
#include "cli/ui.h"
#include "report/render.h"

struct run {
	struct session session;
	struct output output, saved, page;
	struct loop *loop;
	struct ui *ui; /* NULL without --ui */
	struct report report;
};

static void publish_so_far(struct run *run)
{
	struct report report = { .trace_count = run->report.trace_count,
		                 .span_count = run->report.span_count };
	live_plane_warn(run->session.live, &report.warnings);
	loop_report(run->loop, &report);
	live_plane_annotate(run->session.live, &report);
	ui_publish(run->ui, &report);
	report_free(&report);
}

static void on_observation(void *context, const struct observation *observation)
{
	struct run *run = context;
	run->report.trace_count += observation->trace_count;
	for (size_t i = 0; i < observation->trace_count; i++)
		run->report.span_count += observation->traces[i].span_count;
	if (run->saved.stream && observation->trace_count)
		trace_writer_find("otlp-json")
			->write(run->saved.stream, observation->traces, observation->trace_count);

	finding_list stalls = live_plane_stall_news(run->session.live);
	session_advance(&run->session, observation);
	vec_for_each(stall, &stalls)
		stall_write_news(stderr, stall, run->session.elapsed_ns);
	if (run->ui && ui_wants_report(run->ui))
		publish_so_far(run);
	if (run->ui)
		ui_advance(run->ui, run->loop, observation);
	if (observation->last)
		session_warn_of_names(&run->session, observation, &run->report.warnings);
}

/* All that can be refused is, before the program starts. */
static int start(struct run *run, const struct options *options, struct error *err)
{
	int rc = session_prepare(&run->session, options, err);
	for (size_t i = 0; !rc && i < options->queries.count; i++)
		rc = session_add_query(&run->session, options->queries.items[i], err);
	if (!rc)
		rc = output_open(&run->output, options->output, err);
	if (!rc && options->save)
		rc = output_open(&run->saved, options->save, err);
	if (!rc && options->html)
		rc = output_open(&run->page, options->html, err);
	if (!rc && options->ui)
		rc = ui_open(&run->session, &run->ui, err);
	if (rc)
		return rc;

	run->session.plane.stdout_to_stderr = (options->json && run->output.stream == stdout) ||
	                                      run->saved.stream == stdout ||
	                                      run->page.stream == stdout;
	return session_start(&run->session, "the report", err);
}

static int write_page(struct run *run, struct error *err)
{
	struct selection selection = { 0 };
	loop_list_requests(run->loop, &run->report, &selection);
	struct dossier_material material = {
		.config = &run->session.config,
		.selection = &selection,
		.report = &run->report,
		.is_diagnosed = true,
	};
	int rc = html_write_to(&run->page, run->session.options, material, err);
	selection_free(&selection);
	return rc;
}

static void add_queries(struct run *run)
{
	vec_for_each(query, &run->session.queries.all)
		vec_push(&run->report.queries, live_query_total(query));
}

static int diagnose(struct run *run, const struct options *options, struct error *err)
{
	run->loop = drive_new_loop(options, &run->session.config);
	struct driver driver = {
		.loop = run->loop,
		.plane = live_plane_as_plane(run->session.live),
		.shows_steps = true,
		.on_observation = on_observation,
		.context = run,
	};
	int rc = run->ui ? ui_start(run->ui, &driver.plane, err) : 0;
	rc = rc ?: drive(&driver, err);
	int program_status = session_conclude(&run->session, &run->report.warnings);
	loop_report(driver.loop, &run->report);
	live_plane_annotate(run->session.live, &run->report);
	if (run->ui)
		ui_publish(run->ui, &run->report);
	else
		add_queries(run);
	if (run->report.instrumentation->lineage.steps.count)
		fputc('\n', stderr);

	int status = rc ?: output_report(&run->output, options, &run->report, err);
	if (status >= 0 && run->page.stream)
		status = write_page(run, err) ?: status;
	if (status >= 0 && run->saved.stream && output_close(&run->saved, err))
		return -EIO;
	return status >= 0 && program_status ? program_status : status;
}

int live_diagnose(const struct options *options, struct error *err)
{
	if (options->dry_run)
		return dry_run(options, err);
	struct run run = { 0 };
	int status = start(&run, options, err) ?: diagnose(&run, options, err);

	struct error ignored;
	if (run.output.stream)
		output_close(&run.output, &ignored);
	if (run.saved.stream)
		output_close(&run.saved, &ignored);
	if (run.page.stream)
		output_close(&run.page, &ignored);
	loop_free(run.loop);
	session_close_plane(&run.session);
	if (run.ui && status >= 0)
		ui_linger(run.ui);
	ui_close(run.ui);
	session_close(&run.session);
	report_free(&run.report);
	return status;
}
