#include "fleet/node/node.h"
#include "base/log.h"

#include "base/units.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/session.h"
#include "client/url.h"

#define TOKEN_VARIABLE "PYTHIA_TOKEN"
#define TOKEN_BYTES_MAX 1024
#define DEFAULT_PATIENCE_NS (30 * NS_PER_S)

static int check(const struct options *options, struct error *err)
{
	const char *url = options->node.server_url;
	if (options->inputs.count)
		return error_set(err, -EINVAL,
		                 "node takes no operand; name processes with --allow");
	if (!url || !url_is_http(url))
		return error_set(err, -EINVAL,
		                 "node needs --server with a URL, such as https://pythia:7840");
	if (!slice_is_nocase(url_split(url).scheme, "https") && !url_is_loopback(url) &&
	    !options->server.is_tls_waived)
		return error_set(
			err, -EINVAL,
			"without TLS, whoever is on the way to the server could steer this node; "
			"use https, or say --no-tls");
	return 0;
}

/* Not from a flag, which any user could read in the list of processes. */
static int find_token(const struct options *options, char token[static TOKEN_BYTES_MAX],
                      struct error *err)
{
	const char *path = options->node.token_file;
	FILE *file = path ? fopen(path, "re") : NULL;
	if (path && !file)
		return error_from_errno(err, "cannot read the token in %s", path);
	snprintf(token, TOKEN_BYTES_MAX, "%s", file ? "" : getenv(TOKEN_VARIABLE) ?: "");
	if (file) {
		token[fread(token, 1, TOKEN_BYTES_MAX - 1, file)] = '\0';
		fclose(file);
	}
	token[strcspn(token, " \t\r\n")] = '\0';
	if (!*token)
		return error_set(err, -EINVAL,
		                 "node needs the text of the server's token.node, in --token-file "
		                 "or " TOKEN_VARIABLE);
	return 0;
}

static int run(const struct options *options, struct error *err)
{
	char token[TOKEN_BYTES_MAX];
	struct session session;
	int rc = session_prepare(&session, options, err) ?: find_token(options, token, err);
	struct node_options node = {
		.server_url = options->node.server_url,
		.token = token,
		.ca_file = options->ca_file,
		.allowed = options->node.allowed,
		.attached = options->node.attached,
		.patience_ns = options->node.patience_ns ?: DEFAULT_PATIENCE_NS,
		.native = session.plane.native,
		.should_stop = interrupt_was_requested,
	};
	if (!rc && !node.allowed.count)
		log_line("no process may be entered here; name some with --allow");
	interrupt_catch();
	rc = rc ?: node_run(&node, err);
	session_close(&session);
	return rc;
}

const struct command command_node = {
	.name = "node",
	.operands = "",
	.summary = "Trace processes on this host for a server, as far as --allow permits",
	.example = "--server https://pythia:7840 --token-file token.node --allow 'shop-*'",
	.flag_groups = FLAGS_NODE,
	.check_operands = check,
	.run = run,
};
