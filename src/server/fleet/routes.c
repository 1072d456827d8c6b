#include "server/fleet/routes.h"

#include "base/text.h"
#include "query/query.h"
#include "report/json/parts.h"
#include "report/query_render.h"

#define NAME_BYTES_MAX 512

static void answer_node(void *hub, struct http_request *request, struct http_response *response)
{
	struct error err;
	int rc = hub_answer(hub, request->body, &response->body, &err);
	response->content_type = MEDIA_PROTOBUF;
	if (rc)
		http_fail(response, rc == -EPROTO ? HTTP_CONFLICT : HTTP_BAD_REQUEST, "%s",
		          err.message);
}

static struct json_writer open_object(struct http_response *response)
{
	struct json_writer json = { .out = http_respond(response, HTTP_OK, MEDIA_JSON) };
	json_write_object(&json, NULL);
	return json;
}

static void close_object(struct json_writer *json)
{
	json_write_object_end(json);
	json_write_line_end(json);
	fclose(json->out);
}

static void list_nodes(void *hub, struct http_request *request, struct http_response *response)
{
	(void)request;
	struct json_writer json = open_object(response);
	hub_write_nodes(hub, &json);
	close_object(&json);
}

static void list_points(void *board, struct http_request *request, struct http_response *response)
{
	(void)request;
	struct json_writer json = open_object(response);
	board_write_points(board, &json);
	close_object(&json);
}

static void list_queries(void *board, struct http_request *request, struct http_response *response)
{
	(void)request;
	struct json_writer json = open_object(response);
	board_write_queries(board, &json);
	close_object(&json);
}

static void show_lineage(void *context, struct http_request *request,
                         struct http_response *response)
{
	(void)request;
	const struct steering *steering = context;
	struct report report = { 0 };
	steering->amend(steering->context, &report);
	struct json_writer json = open_object(response);
	if (report.instrumentation)
		json_write_loop(&json, report.instrumentation);
	else
		json_write_null(&json, "instrumentation");
	close_object(&json);
	report_free(&report);
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strcmp(name, names[i]) == 0)
			return true;
	}
	return false;
}

/* The first `needed` names must be given. A misspelt `host` would else mean all hosts. */
static bool has_parameters(const struct http_request *request, const char *const *names,
                           size_t count, size_t needed, struct http_response *response)
{
	vec_for_each(field, &request->query.list) {
		struct slice value = slice_of(field->value);
		if (!is_among(field->name, names, count)) {
			http_fail(response, HTTP_BAD_REQUEST, "this route takes no parameter %s",
			          field->name);
			return false;
		}
		if (!value.length || value.length > NAME_BYTES_MAX || !utf8_is_valid(value)) {
			http_fail(response, HTTP_BAD_REQUEST, "%s must be text of 1 to %d bytes",
			          field->name, NAME_BYTES_MAX);
			return false;
		}
	}
	for (size_t i = 0; i < needed; i++) {
		if (!http_query(request, names[i])) {
			http_fail(response, HTTP_BAD_REQUEST, "the parameter %s is missing",
			          names[i]);
			return false;
		}
	}
	return true;
}

static void conclude(struct http_response *response, int rc, const struct error *err)
{
	if (rc)
		http_fail(response, rc == -ENOENT ? HTTP_NOT_FOUND : HTTP_BAD_REQUEST, "%s",
		          err->message);
	else
		response->status = HTTP_NO_CONTENT;
}

static void attach(void *hub, struct http_request *request, struct http_response *response)
{
	static const char *const names[] = { "process", "host" };
	struct error err;
	if (has_parameters(request, names, ARRAY_LEN(names), 1, response))
		conclude(response,
		         hub_attach(hub, http_query(request, "process"),
		                    http_query(request, "host"), &err),
		         &err);
}

static void detach(void *hub, struct http_request *request, struct http_response *response)
{
	static const char *const names[] = { "process" };
	struct error err;
	if (has_parameters(request, names, ARRAY_LEN(names), 0, response))
		conclude(response, hub_detach(hub, http_query(request, "process"), &err), &err);
}

static int choose(struct board *board, const struct http_request *request, struct error *err)
{
	enum point_kind kind = 0;
	while (point_kind_name(kind) &&
	       strcmp(point_kind_name(kind), http_query(request, "kind") ?: "span") != 0)
		kind++;
	enum point_choice choice = 0;
	while (point_choice_name(choice) &&
	       strcmp(point_choice_name(choice), http_query(request, "choice")) != 0)
		choice++;
	if (!point_kind_name(kind))
		return error_set(err, -EINVAL, "kind must be span, variable or kernel");
	if (!point_choice_name(choice))
		return error_set(err, -EINVAL, "choice must be on, off or auto");
	struct named_point point = { kind, symbol_of(http_query(request, "service")),
		                     .name = symbol_of(http_query(request, "name")) };
	return board_choose_point(board, point, choice, err);
}

static void choose_point(void *board, struct http_request *request, struct http_response *response)
{
	static const char *const names[] = { "service", "name", "choice", "kind" };
	struct error err;
	if (has_parameters(request, names, ARRAY_LEN(names), 3, response))
		conclude(response, choose(board, request, &err), &err);
}

static void add_query(void *board, struct http_request *request, struct http_response *response)
{
	const char *text = request->body.data ?: "";
	if (strlen(text) < request->body.length) {
		http_fail(response, HTTP_BAD_REQUEST, "the query has a NUL byte");
		return;
	}
	struct plan *plan = NULL;
	struct query_error err;
	uint32_t id = 0;
	if (query_plan(text, NULL, &plan, &err) || board_add_query(board, plan, &id, &err.cause)) {
		http_fail(response, HTTP_BAD_REQUEST, "%s", err.cause.message);
		return;
	}
	struct json_writer json = open_object(response);
	json_write_int(&json, "id", id);
	close_object(&json);
}

static uint32_t query_id(const struct http_request *request)
{
	int64_t id = 0;
	bool is_number = slice_to_int(slice_of(http_parameter(request, "id")), &id);
	return is_number && 0 < id && id <= UINT32_MAX ? id : 0;
}

static void read_query(void *board, struct http_request *request, struct http_response *response)
{
	struct query_result result = { 0 };
	if (!board_read_query(board, query_id(request), &result)) {
		http_fail(response, HTTP_NOT_FOUND, "no such query is running");
		return;
	}
	FILE *out = http_respond(response, HTTP_OK, MEDIA_JSON);
	query_write_json(out, &result);
	fclose(out);
	query_result_free(&result);
}

static void remove_query(void *board, struct http_request *request, struct http_response *response)
{
	if (board_remove_query(board, query_id(request)))
		response->status = HTTP_NO_CONTENT;
	else
		http_fail(response, HTTP_NOT_FOUND, "no such query is running");
}

void fleet_add_routes(struct server *server, struct hub *hub)
{
	static const struct route routes[] = {
		{ "POST", FLEET_CALL_PATH, RIGHT_NODE, answer_node, FLEET_CALL_BYTES_MAX },
		{ "GET", "/api/v1/nodes", RIGHT_READ, .handle = list_nodes },
		{ "PUT", "/api/v1/targets", RIGHT_CONTROL, .handle = attach },
		{ "DELETE", "/api/v1/targets", RIGHT_CONTROL, .handle = detach },
	};
	server_add_routes(server, routes, ARRAY_LEN(routes), hub);
}

void steering_add_routes(struct server *server, struct steering *steering)
{
	static const struct route routes[] = {
		{ "GET", "/api/v1/points", RIGHT_READ, .handle = list_points },
		{ "PUT", "/api/v1/points", RIGHT_CONTROL, .handle = choose_point },
		{ "GET", "/api/v1/live-queries", RIGHT_READ, .handle = list_queries },
		{ "POST", "/api/v1/live-queries", RIGHT_CONTROL, .handle = add_query },
		{ "GET", "/api/v1/live-queries/{id}", RIGHT_READ, .handle = read_query },
		{ "DELETE", "/api/v1/live-queries/{id}", RIGHT_CONTROL, .handle = remove_query },
	};
	static const struct route lineage = { "GET", "/api/v1/lineage", RIGHT_READ,
		                              .handle = show_lineage };
	server_add_routes(server, routes, ARRAY_LEN(routes), steering->board);
	server_add_routes(server, &lineage, 1, steering);
}
