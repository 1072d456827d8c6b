#include "cli/ui.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/scratch.h"
#include "cli/html.h"
#include "cli/interrupt.h"
#include "fleet/local/local_plane.h"
#include "net/endpoint.h"
#include "page/page.h"
#include "server/api/api.h"
#include "server/local/local.h"

#define ANY_PORT "127.0.0.1:0"
#define WINDOW_NS (3600 * NS_PER_S)
#define STORE_BYTES_MAX (UINT64_C(256) << 20)
#define REPORT_REST_MIN_NS NS_PER_S
#define REPORT_REST_PER_WORK 10
#define LINGER_POLL_NS (100 * NS_PER_MS)

struct ui {
	struct session *session;
	struct scratch scratch;
	struct buffer subject;
	struct local_plane local;
	struct server *server;
	struct analyst *analyst;
	struct local_run *run;
	uint64_t config_version;
	int64_t report_due_ns, report_began_ns;
};

int ui_check_flags(const struct options *options, struct error *err)
{
	const char *address = options->server.api_address;
	if (address && !options->ui)
		return error_set(err, -EINVAL, "--listen is for --ui");
	if (address && endpoint_check_address(address, err))
		return error_wrap(err, -EINVAL, "--listen '%s'", address);
	return options->ui ? page_check(err) : 0;
}

static int open_server(struct ui *ui, struct error *err)
{
	const struct options *options = ui->session->options;
	html_describe_subject(&ui->subject, options);
	struct server_options setup = {
		.version = PYTHIA_VERSION,
		.command = options->command,
		.subject = buffer_slice(&ui->subject).data,
		.roles = ROLE_WORKER | ROLE_API,
		.share_count = 1,
		.window_ns = WINDOW_NS,
		.retention_bytes = STORE_BYTES_MAX,
		.api_address = options->server.api_address ?: ANY_PORT,
		.is_loopback_only = true,
	};
	return scratch_add_folder(&ui->scratch, &setup.data_folder, err)
	               ?: server_open(&setup, &ui->server, err);
}

int ui_open(struct session *session, struct ui **out, struct error *err)
{
	struct ui *ui = *out = NEW(struct ui, 1);
	ui->session = session;
	local_plane_init(&ui->local, &session->queries);
	int rc = open_server(ui, err) ?: analyst_start(ui->server, NULL, &ui->analyst, err);
	rc = rc ?: analyst_config_replace(ui->analyst, buffer_slice(&session->config_text), err);
	if (rc)
		return rc;

	const struct held_config *held = analyst_config_hold(ui->analyst);
	ui->config_version = held->version;
	analyst_config_release(held);
	api_start(ui->server, ui->analyst);
	ui->run = local_run_start(ui->server, ui->analyst, &ui->local.board);
	return 0;
}

int ui_start(struct ui *ui, struct plane **out, struct error *err)
{
	*out = local_plane_connect(&ui->local, ui->session->live);
	/* Else a client that hangs up would raise SIGPIPE, which ends the run. */
	sigset_t all, former;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &former);
	int rc = server_listen(ui->server, err);
	pthread_sigmask(SIG_SETMASK, &former, NULL);
	if (!rc)
		server_write_page_address(ui->server, !output_is_logged_to_journal(), stderr);
	return rc;
}

void ui_add_traces(struct ui *ui, const struct trace *traces, size_t count)
{
	local_run_add_traces(ui->run, traces, count);
}

void ui_advance(struct ui *ui, struct loop *loop, const struct observation *observation)
{
	const struct held_config *held = analyst_config_hold(ui->analyst);
	if (held->version != ui->config_version && !observation->last) {
		ui->config_version = held->version;
		session_reconfigure(ui->session, slice_of(held->text));
		loop_reconsider(loop);
	}
	analyst_config_release(held);
}

bool ui_wants_report(struct ui *ui)
{
	ui->report_began_ns = monotonic_ns();
	return ui->report_began_ns >= ui->report_due_ns;
}

void ui_publish(struct ui *ui, struct report *report)
{
	local_plane_report(&ui->local, report);
	local_run_publish(ui->run, report);
	int64_t work_ns = monotonic_ns() - ui->report_began_ns;
	ui->report_due_ns =
		ui->report_began_ns + MAX(REPORT_REST_PER_WORK * work_ns, REPORT_REST_MIN_NS);
}

void ui_linger(struct ui *ui)
{
	if (interrupt_was_requested() || !isatty(STDERR_FILENO))
		return;
	server_write_page_address(ui->server, true, stderr);
	fputs("The run has ended. The page stays up until Ctrl-C.\n", stderr);
	while (!interrupt_was_requested())
		sleep_ns(LINGER_POLL_NS);
}

void ui_close(struct ui *ui)
{
	if (!ui)
		return;
	server_close(ui->server);
	local_plane_free(&ui->local);
	scratch_remove(&ui->scratch);
	buffer_free(&ui->subject);
	free(ui);
}
