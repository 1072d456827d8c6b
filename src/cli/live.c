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

static void add_diagnosis(struct run *run, struct report *report)
{
	loop_report(run->loop, report);
	live_plane_annotate(run->session.live, report);
	if (run->session.hunter)
		hunter_report(run->session.hunter, report);
}

static void publish_so_far(struct run *run)
{
	struct report report = { .trace_count = run->report.trace_count,
		                 .span_count = run->report.span_count };
	live_plane_warn(run->session.live, &report.warnings);
	add_diagnosis(run, &report);
	ui_publish(run->ui, &report);
	report_free(&report);
}

static void keep_traces(struct run *run, const struct trace *traces, size_t count)
{
	run->report.trace_count += count;
	for (size_t i = 0; i < count; i++)
		run->report.span_count += traces[i].span_count;
	if (run->saved.stream && count)
		trace_writer_find("otlp-json")->write(run->saved.stream, traces, count);
	if (run->ui)
		ui_add_traces(run->ui, traces, count);
}

static void settle_hunt(struct run *run, const struct observation *observation)
{
	struct hunt_news news =
		hunter_settle(run->session.hunter, observation->now_ns, observation->last);
	keep_traces(run, news.traces, news.trace_count);
	vec_for_each(stall, &news.findings)
		stall_write_news(stderr, stall, run->session.elapsed_ns);
}

static void on_observation(void *context, const struct observation *observation)
{
	struct run *run = context;
	keep_traces(run, observation->traces, observation->trace_count);
	finding_list stalls = live_plane_stall_news(run->session.live);
	session_advance(&run->session, observation);
	vec_for_each(stall, &stalls)
		stall_write_news(stderr, stall, run->session.elapsed_ns);
	if (run->session.hunter)
		settle_hunt(run, observation);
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
	if (run->session.hunter)
		hunter_list_examples(run->session.hunter, &selection);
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
	add_diagnosis(run, &run->report);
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
