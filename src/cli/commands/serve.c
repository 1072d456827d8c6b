#include <signal.h>

#include "base/log.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/output.h"
#include "net/endpoint.h"
#include "server/api/api.h"
#include "server/fleet/fleet.h"

#define DEFAULT_WINDOW_NS (5 * 60 * NS_PER_S)
#define DEFAULT_RETENTION_NS (7 * 24 * 3600 * NS_PER_S)
#define DEFAULT_RETENTION_BYTES (UINT64_C(10) << 30)
#define NO_ADDRESS "none"

static const char *address_or(const char *given, const char *fallback)
{
	if (!given)
		return fallback;
	return strcmp(given, NO_ADDRESS) == 0 ? NULL : given;
}

static struct server_options with_defaults(const struct options *options)
{
	struct server_options server = options->server;
	server.version = PYTHIA_VERSION;
	server.command = options->command;
	server.api_address = server.api_address ?: "127.0.0.1:7840";
	server.otlp_http_address = address_or(server.otlp_http_address, "127.0.0.1:4318");
	server.otlp_grpc_address = address_or(server.otlp_grpc_address, "127.0.0.1:4317");
	server.zipkin_address = address_or(server.zipkin_address, NULL);
	server.roles = server.roles ?: ROLE_ALL;
	server.share_count = server.share_count ?: 1;
	server.window_ns = server.window_ns ?: DEFAULT_WINDOW_NS;
	server.retention_ns = server.retention_ns ?: DEFAULT_RETENTION_NS;
	if (!server.retention_bytes && !server.store_url)
		server.retention_bytes = DEFAULT_RETENTION_BYTES;
	server.host_names = options->host_names.items;
	server.host_name_count = options->host_names.count;
	return server;
}

static int check_usage(const struct options *options, struct error *err)
{
	struct server_options server = with_defaults(options);
	const char *addresses[] = { server.api_address, server.otlp_http_address,
		                    server.otlp_grpc_address, server.zipkin_address };
	for (size_t i = 0; i < ARRAY_LEN(addresses); i++) {
		if (addresses[i] && endpoint_check_address(addresses[i], err))
			return error_wrap(err, -EINVAL, "'%s'", addresses[i]);
	}
	if (options->inputs.count)
		return error_set(err, -EINVAL, "serve takes no operand; its folder is --data DIR");
	if (options->output)
		return error_set(err, -EINVAL, "serve does not take --output");
	if (!server.certificate_file != !server.key_file)
		return error_set(err, -EINVAL, "--tls-cert and --tls-key go together");
	if (server.certificate_file && server.is_tls_waived)
		return error_set(err, -EINVAL, "choose one of --tls-cert and --no-tls");
	if (server.share_count > 1 && (!server.store_url || !(server.roles & ROLE_WORKER)))
		return error_set(err, -EINVAL,
		                 "--share is for workers that have a --store in common");
	return 0;
}

static int find_default_folder(struct buffer *out, struct error *err)
{
	const char *state = getenv("XDG_STATE_HOME");
	const char *home = getenv("HOME");
	if (state && *state)
		buffer_printf(out, "%s/pythia", state);
	else if (home && *home)
		buffer_printf(out, "%s/.local/state/pythia", home);
	else
		return error_set(err, -EINVAL, "HOME is not set, so give --data DIR");
	return 0;
}

/* Blocked before there are threads, so that none of them takes one. */
static sigset_t block_stop_signals(void)
{
	sigset_t stops;
	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN) { /* else it runs under nohup */
		sigaddset(&stops, SIGHUP);
		signal(SIGHUP, SIG_DFL);
	}
	pthread_sigmask(SIG_BLOCK, &stops, NULL);
	/* These are to be errors of the calls that cause them. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return stops;
}

static int start_modules(struct server *server, const struct options *options, struct error *err)
{
	struct analyst *analyst = NULL;
	int rc = analyst_start(server, options->config, &analyst, err);
	if (!rc)
		api_start(server, analyst);
	if (rc || !(server_options(server)->roles & ROLE_API))
		return rc;
	struct loop_options loop = { .strategy = options->strategy, .budget = options->budget };
	return fleet_start(server, analyst, loop, err);
}

static int serve(const struct server_options *setup, const struct options *options,
                 struct error *err)
{
	sigset_t stops = block_stop_signals();
	struct server *server = NULL;
	int rc = server_open(setup, &server, err);
	if (!rc)
		rc = start_modules(server, options, err);
	if (!rc)
		rc = server_listen(server, err);
	if (!rc) {
		server_write_greeting(server, !output_is_logged_to_journal(), stderr);
		int received = 0;
		sigwait(&stops, &received);
		log_line("stopping");
		pthread_sigmask(SIG_UNBLOCK, &stops, NULL); /* a second one ends it at once */
	}
	server_close(server);
	return rc;
}

static int run(const struct options *options, struct error *err)
{
	struct server_options setup = with_defaults(options);
	struct buffer folder = { 0 };
	int rc = setup.data_folder ? 0 : find_default_folder(&folder, err);
	setup.data_folder = setup.data_folder ?: folder.data;
	if (!rc)
		rc = serve(&setup, options, err);
	buffer_free(&folder);
	return rc;
}

const struct command command_serve = {
	.name = "serve",
	.operands = "",
	.summary = "Receive traces, keep them, and diagnose them all the time",
	.example = "--data /var/lib/pythia --retention 3d",
	.flag_groups = FLAGS_SERVE | FLAGS_LOOP,
	.check_operands = check_usage,
	.run = run,
};
