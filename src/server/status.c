/* What the server says of itself. */
#include "base/json_writer.h"
#include "base/text.h"
#include "page/page.h"
#include "server/state.h"

#define MEDIA_TEXT "text/plain; charset=utf-8"
#define UNUSED __attribute__((unused))

static void get_health(void *server UNUSED, struct http_request *request UNUSED,
                       struct http_response *response)
{
	response->content_type = MEDIA_TEXT;
	buffer_printf(&response->body, "ok\n");
}

static void get_home(void *server UNUSED, struct http_request *request UNUSED,
                     struct http_response *response)
{
	struct error err;
	if (page_check(&err)) {
		http_fail(response, HTTP_NOT_FOUND, "%s; the findings are at /api/v1/report",
		          err.message);
		return;
	}
	response->content_type = MEDIA_HTML;
	/* The rest of the policy is in the page, where this part would not count. */
	http_response_add_header(response, "Content-Security-Policy", "frame-ancestors 'none'");
	http_response_add_header(response, "Cache-Control", "no-cache");
	buffer_append(&response->body, page_html());
}

static const char *scheme_of(const struct server *server)
{
	return server->options.certificate_file ? "https" : "http";
}

static void get_about(void *context, struct http_request *request, struct http_response *response)
{
	const struct server *server = context;
	const struct door *otlp = &server->doors[DOOR_OTLP_HTTP];
	const char *receiver = NULL;
	if (otlp->is_open)
		receiver = arena_printf(&request->arena, "%s://%s", scheme_of(server),
		                        otlp->endpoint.address.text);

	struct json_writer json = { .out = http_respond(response, HTTP_OK, MEDIA_JSON) };
	json_write_object(&json, NULL);
	json_write_string(&json, "version", server->options.version);
	json_write_string(&json, "command", server->options.command);
	json_write_string(&json, "subject", server->options.subject);
	json_write_string(&json, "otlp_http", receiver);
	json_write_bool(&json, "senders_need_token", receiver && !otlp->endpoint.is_loopback);
	json_write_bool(&json, "can_control",
	                access_rights_of(&server->tokens, request) & RIGHT_CONTROL);
	json_write_object_end(&json);
	json_write_line_end(&json);
	fclose(json.out);
}

static void get_metrics(void *context, struct http_request *request UNUSED,
                        struct http_response *response)
{
	struct server *server = context;
	struct metrics *metrics = server->metrics;
	struct traffic_figures figures = traffic_figures(server->traffic);
	metric_set(metrics_gauge(metrics, "pythia_connections", "Open connections."),
	           (double)figures.connections);
	metric_set(metrics_gauge(metrics, "pythia_request_bytes", "What open requests hold."),
	           (double)figures.held_bytes);
	metric_set(metrics_counter(metrics, "pythia_cut_connections_total",
	                           "Connections closed for being slow or idle."),
	           (double)figures.cut_connections);

	FILE *out = http_respond(response, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8");
	metrics_write(metrics, out);
	fclose(out);
}

void server_add_status_routes(struct server *server)
{
	static const struct route table[] = {
		{ "GET", "/healthz", RIGHT_MONITOR, get_health, 0 },
		{ "GET", "/metrics", RIGHT_MONITOR, get_metrics, 0 },
		{ "GET", "/", RIGHT_NONE, get_home, 0 },
		{ "GET", "/api/v1/about", RIGHT_READ, get_about, 0 },
	};
	server_add_routes(server, table, ARRAY_LEN(table), server);
}

void server_write_greeting(const struct server *server, bool shows_token, FILE *out)
{
	static const char *const labels[] = { "API", "OTLP/HTTP", "OTLP/gRPC", "Zipkin" };
	const char *scheme = scheme_of(server);
	const char *folder = server->options.data_folder;
	text_print_line(out, "Pythia is serving, with its data in %s", folder);
	for (enum door_purpose purpose = 0; purpose < DOOR_COUNT; purpose++) {
		const struct door *door = &server->doors[purpose];
		if (!door->is_open)
			continue;
		fprintf(out, "  %-10s %s://%s", labels[purpose], scheme,
		        door->endpoint.address.text);
		if (purpose == DOOR_API && shows_token)
			fprintf(out, "/#token=%s", server->tokens.texts[0]);
		fputs(purpose == DOOR_ZIPKIN ? "/api/v2/spans\n" : "\n", out);
	}

	const struct door *otlp = &server->doors[DOOR_OTLP_HTTP];
	if (otlp->is_open)
		fprintf(out,
		        "To send it spans, start a service with "
		        "OTEL_EXPORTER_OTLP_ENDPOINT=%s://%s\n",
		        scheme, otlp->endpoint.address.text);
	if (otlp->is_open && !otlp->endpoint.is_loopback)
		text_print_line(
			out,
			"  and OTEL_EXPORTER_OTLP_HEADERS=\"Authorization=Bearer%%20$(cat %s/%s)\"",
			folder, tokens_file_for(RIGHT_SEND));
	if (server->options.roles & ROLE_API)
		text_print_line(
			out,
			"For its findings: curl -H \"Authorization: Bearer $(cat %s/token)\" "
			"%s://%s/api/v1/report",
			folder, scheme, server->doors[DOOR_API].endpoint.address.text);
	fputs("Ctrl-C stops it.\n", out);
}

void server_write_page_address(const struct server *server, bool shows_token, FILE *out)
{
	const char *address = server->doors[DOOR_API].endpoint.address.text;
	if (shows_token)
		fprintf(out, "The page is at http://%s/#token=%s\n", address,
		        server->tokens.texts[0]);
	else
		text_print_line(out, "The page is at http://%s/, and its token in %s/token",
		                address, server->options.data_folder);
}
