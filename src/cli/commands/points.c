#include "report/points.h"

#include "base/units.h"
#include "cli/command.h"
#include "cli/html.h"
#include "cli/output.h"
#include "cli/session.h"
#include "query/evaluate/exports.h"

#define WATCHING_NS NS_PER_S /* an SDK point is listed once it has been passed */

static int write_page(const struct options *options, const struct catalogue *catalogue,
                      const struct warnings *warnings, struct error *err)
{
	struct buffer json = { 0 };
	FILE *out = buffer_open(&json);
	points_write_json(out, catalogue, warnings);
	fclose(out);
	struct dossier_material material = { .own_route = "/query/points",
		                             .own_answer = json.data };
	int rc = html_write(options, material, err);
	buffer_free(&json);
	return rc;
}

static int write_points(const struct options *options, struct catalogue *catalogue,
                        const struct warnings *warnings, struct error *err)
{
	output_warnings(warnings);
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	catalogue_sort(catalogue);
	if (options->json)
		points_write_json(output.stream, catalogue, warnings);
	else
		points_write_text(output.stream, catalogue);
	rc = output_close(&output, err);
	return rc || !options->html ? rc : write_page(options, catalogue, warnings, err);
}

static int list_recorded(const struct options *options, struct input *input, struct error *err)
{
	struct catalogue catalogue = { 0 };
	catalogue_add_traces(&catalogue, input->selection.requests.items,
	                     input->selection.requests.count);
	int rc = write_points(options, &catalogue, &input->report.warnings, err);
	catalogue_free(&catalogue);
	return rc;
}

static int watch_and_list(struct session *session, struct error *err)
{
	struct plane *plane = live_plane_as_plane(session->live);
	struct observation observation = { 0 };
	while (!observation.last) {
		int rc = plane->observe(plane, &observation, err);
		if (rc)
			return rc;
		session_advance(session, &observation);
	}
	struct catalogue catalogue = { 0 };
	struct warnings warnings = { 0 };
	live_plane_list_points(session->live, &observation, true, &catalogue);
	session_conclude(session, &warnings);
	int rc = write_points(session->options, &catalogue, &warnings, err);
	warnings_free(&warnings);
	catalogue_free(&catalogue);
	return rc;
}

static int list_live(const struct options *options, struct error *err)
{
	struct options timed = *options;
	timed.duration_ns = options->duration_ns ?: WATCHING_NS;
	struct session session;
	int rc = session_prepare(&session, &timed, err);
	session.plane.native.is_only_queried = true;
	session.plane.stdout_to_stderr = true;
	rc = rc ?: session_start(&session, "the points", err) ?: watch_and_list(&session, err);
	session_close(&session);
	return rc;
}

static int run(const struct options *options, struct error *err)
{
	return options_are_live(options) ? list_live(options, err)
	                                 : input_use(options, list_recorded, err);
}

const struct command command_points = {
	.name = "points",
	.operands = "INPUT... | --pid PID | -- COMMAND...",
	.summary = "List the trace points that a query can name, and what they export",
	.example = "traces/ --service mysql",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_TRACE | FLAGS_PROCESSES | FLAGS_LIVE_INPUT,
	.run = run,
};
