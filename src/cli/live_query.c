#include "cli/live_query.h"

#include <sys/ioctl.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/html.h"
#include "cli/output.h"
#include "cli/session.h"

#define CLEAR_SCREEN "\x1b[H\x1b[J"
#define LINES_AROUND_ROWS 6

struct stream {
	struct session session;
	struct output output;
	enum row_format format;
	size_t screen_rows; /* that fit, if each table replaces the last; else 0 */
	int64_t seconds;    /* that have been written */
	bool has_header;
	struct warnings shown;
};

/* A program that Pythia has started shares the terminal, and its output must stay. */
static size_t rows_on_screen(const struct stream *stream)
{
	struct winsize size;
	if (stream->session.options->program ||
	    ioctl(fileno(stream->output.stream), TIOCGWINSZ, &size) ||
	    size.ws_row <= LINES_AROUND_ROWS)
		return 0;
	return size.ws_row - LINES_AROUND_ROWS;
}

static void write_table(const struct stream *stream, struct query_result rows, const char *time)
{
	FILE *out = stream->output.stream;
	size_t hidden = 0;
	if (stream->screen_rows) {
		fputs(CLEAR_SCREEN, out);
		hidden = rows.row_count - MIN(rows.row_count, stream->screen_rows);
		rows.row_count -= hidden;
	}
	fprintf(out, "In the second up to %s\n", time);
	query_write_table(out, &rows);
	if (hidden)
		fprintf(out, "and %zu more\n", hidden);
	fputc('\n', out);
}

static void write_second(struct stream *stream, int64_t now_ns, bool is_last)
{
	struct live_query *query = stream->session.queries.all.items;
	bool is_same_as_total = stream->format == ROWS_TABLE && is_last && !stream->seconds;
	if (stream->format == ROWS_JSON || is_same_as_total)
		return;
	bool is_empty = table_is_empty(query->recent);
	struct query_result rows = live_query_take_recent(query);
	struct short_text time = timestamp_text(now_ns);
	if (stream->format == ROWS_TABLE && (!is_empty || stream->screen_rows))
		write_table(stream, rows, time.text);
	rows.row_count = is_empty ? 0 : rows.row_count;
	if (stream->format == ROWS_JSON_LINES)
		query_write_json_lines(stream->output.stream, &rows, time.text);
	if (stream->format == ROWS_CSV)
		query_write_csv(stream->output.stream, &rows, time.text, !stream->has_header);
	stream->has_header = true;
	fflush(stream->output.stream);
	query_result_free(&rows);
}

static void show_new_warnings(struct stream *stream, const struct warnings *warnings)
{
	vec_for_each(text, &warnings->texts) {
		size_t count = stream->shown.texts.count;
		warnings_add(&stream->shown, "%s", *text);
		if (stream->shown.texts.count > count || stream->screen_rows)
			text_print_line(stderr, "warning: %s", *text);
	}
}

/* Nobody should wait for long to hear that a name is misspelt. */
static void warn_early(struct stream *stream, const struct observation *observation)
{
	struct warnings warnings = { 0 };
	session_warn_of_names(&stream->session, observation, &warnings);
	show_new_warnings(stream, &warnings);
	warnings_free(&warnings);
}

static int write_total(struct stream *stream, const struct observation *last, struct error *err)
{
	struct query_result total = live_query_total(stream->session.queries.all.items);
	session_warn_of_names(&stream->session, last, &total.warnings);
	int program_status = session_conclude(&stream->session, &total.warnings);
	show_new_warnings(stream, &total.warnings);
	if (stream->format == ROWS_TABLE)
		fprintf(stream->output.stream, "In all %s\n",
		        duration_text((double)stream->session.elapsed_ns).text);
	if (stream->format == ROWS_TABLE || stream->format == ROWS_JSON)
		query_write(stream->output.stream, &total, stream->format);
	int rc = output_close(&stream->output, err);
	if (!rc)
		rc = html_write(stream->session.options,
		                (struct dossier_material){ .rows = &total }, err);
	query_result_free(&total);
	return rc ?: program_status;
}

static int follow(struct stream *stream, struct error *err)
{
	struct plane *plane = live_plane_as_plane(stream->session.live);
	struct observation observation = { 0 };
	while (!observation.last) {
		int rc = plane->observe(plane, &observation, err);
		if (rc)
			return rc;
		session_advance(&stream->session, &observation);
		int64_t seconds = stream->session.elapsed_ns / NS_PER_S;
		if (seconds == stream->seconds && !observation.last)
			continue;
		stream->screen_rows = rows_on_screen(stream);
		write_second(stream, observation.now_ns, observation.last);
		if (!observation.last && (!stream->seconds || stream->screen_rows))
			warn_early(stream, &observation);
		stream->seconds = seconds;
		if (ferror(stream->output.stream))
			live_plane_stop(stream->session.live);
	}
	return write_total(stream, &observation, err);
}

static int start(struct stream *stream, const struct options *options, struct error *err)
{
	struct session *session = &stream->session;
	int rc = session_prepare(session, options, err);
	if (!rc)
		rc = session_add_query(session, options->inputs.items[0], err);
	if (!rc)
		rc = output_open(&stream->output, options->output, err);
	if (rc)
		return rc;
	session->plane.native.is_only_queried = true;
	session->plane.stdout_to_stderr =
		stream->format != ROWS_TABLE && stream->output.stream == stdout;
	return session_start(session, "the total", err);
}

int live_query_stream(const struct options *options, struct error *err)
{
	struct stream stream = { .format = options->json ? ROWS_JSON : options->row_format };
	int status = start(&stream, options, err) ?: follow(&stream, err);
	if (stream.output.stream)
		output_close(&stream.output, &(struct error){ 0 });
	session_close(&stream.session);
	warnings_free(&stream.shown);
	return status;
}
