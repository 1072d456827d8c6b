#include "server/api/api.h"

#include <semaphore.h>

#include "base/clock.h"
#include "query/query.h"
#include "server/api/call.h"
#include "server/api/file.h"

#define TURN_PATIENCE_NS (10 * NS_PER_S)
#define TURN_POLL_NS (5 * NS_PER_MS)

/* Each kind has its own turns, so that analyses never keep a look-up waiting. */
enum cost {
	COST_NONE,
	COST_LOOK_UP,
	COST_ANALYSIS,
	COST_COUNT,
};

static const unsigned turns_at_once[COST_COUNT] = { [COST_LOOK_UP] = 4, [COST_ANALYSIS] = 2 };

struct endpoint {
	const char *method, *pattern;
	int (*answer)(struct call *call);
	enum cost cost;
	unsigned taken; /* enum parameter_group */
	bool needs_control;
	size_t max_body_bytes;
	int (*answer_bare)(struct call *call); /* if set: without parameters, and at no cost */
};

#define SEARCH (TAKES_ROWS | TAKES_SPANS | TAKES_PAGE)

static const struct endpoint endpoints[] = {
	{ "GET", "/api/v1/routes", .answer = answer_routes },
	{ "GET", "/api/v1/openapi.yaml", .answer = answer_openapi },
	{ "GET", "/api/v1/report", answer_fresh_report, COST_ANALYSIS, .taken = TAKES_INPUT,
	  .answer_bare = answer_latest_report },
	{ "GET", "/api/v1/findings", .answer = answer_findings },
	{ "GET", "/api/v1/evidence", answer_evidence, COST_ANALYSIS,
	  .taken = TAKES_INPUT | TAKES_FINDING },
	{ "GET", "/api/v1/groups", answer_groups, COST_LOOK_UP, .taken = TAKES_ROWS | TAKES_STEPS },
	{ "GET", "/api/v1/traces", answer_search, COST_LOOK_UP, .taken = SEARCH | TAKES_ORDER },
	{ "GET", "/api/v1/traces/{id}", answer_trace, .cost = COST_LOOK_UP },
	{ "GET", "/api/v1/traces/{id}/path", answer_path, COST_LOOK_UP,
	  .taken = TAKES_SPANS | TAKES_SKEW },
	{ "GET", "/api/v1/traces/{id}/view", answer_view, COST_LOOK_UP,
	  .taken = TAKES_SPANS | TAKES_SKEW },
	{ "GET", "/api/v1/export", answer_export, COST_ANALYSIS, .taken = SEARCH | TAKES_FORMAT },
	{ "GET", "/api/v1/compare", answer_compare, COST_ANALYSIS,
	  .taken = TAKES_INPUT | TAKES_COMPARE | TAKES_BASELINE },
	{ "GET", "/api/v1/anomalies", answer_anomalies, COST_ANALYSIS,
	  .taken = TAKES_INPUT | TAKES_BASELINE },
	{ "GET", "/api/v1/model", answer_model, COST_ANALYSIS, .taken = TAKES_INPUT | TAKES_MODEL },
	{ "POST", "/api/v1/query", answer_query, COST_ANALYSIS,
	  TAKES_INPUT | TAKES_FORMAT | TAKES_EXPLAIN, .max_body_bytes = QUERY_BYTES_MAX },
	{ "GET", "/api/v1/query/points", answer_points, COST_ANALYSIS, .taken = TAKES_INPUT },
	{ "GET", "/api/v1/expectations", .answer = answer_expectations },
	{ "PUT", "/api/v1/expectations", replace_expectations, .needs_control = true,
	  .max_body_bytes = CONFIG_BYTES_MAX },
};

struct api {
	struct server *server;
	struct analyst *analyst;
	sem_t turns[COST_COUNT];
	struct binding {
		struct api *api;
		const struct endpoint *endpoint;
		struct route route;
	} bindings[ARRAY_LEN(endpoints)];
};

static int answer_in_turn(struct api *api, const struct endpoint *endpoint, struct call *call)
{
	if (endpoint->answer_bare && !call->request->query.list.count)
		return endpoint->answer_bare(call);
	if (endpoint->cost == COST_NONE)
		return endpoint->answer(call);

	sem_t *turns = &api->turns[endpoint->cost];
	int64_t deadline_ns = monotonic_ns() + TURN_PATIENCE_NS;
	while (sem_trywait(turns) != 0) {
		if (monotonic_ns() > deadline_ns || !server_wait(api->server, TURN_POLL_NS))
			return error_set(&call->err, -EBUSY,
			                 "the server is busy with %u such requests; try again",
			                 turns_at_once[endpoint->cost]);
	}
	int rc = endpoint->answer(call);
	sem_post(turns);
	return rc;
}

static void handle(void *context, struct http_request *request, struct http_response *response)
{
	const struct binding *binding = context;
	struct api *api = binding->api;
	const struct held_config *held = analyst_config_hold(api->analyst);
	struct call call = {
		.server = api->server,
		.store = server_store(api->server),
		.analyst = api->analyst,
		.request = request,
		.response = response,
		.config = &held->config,
		.status = HTTP_UNAVAILABLE,
	};
	symbol_lease_enter(&call.lease);
	int rc = parameters_parse(&call.parameters, &request->query, binding->endpoint->taken,
	                          &call.err);
	symbol_lease_leave();
	rc = call_blame(&call, rc) ?: answer_in_turn(api, binding->endpoint, &call);
	symbol_lease_leave();
	if (rc)
		http_fail(response, call.status, "%s", call.err.message);
	else if (call.is_cut)
		http_response_add_header(response, "Pythia-Cut", "true");

	report_free(&call.report);
	parameters_free(&call.parameters);
	symbol_lease_free(&call.lease);
	analyst_config_release(held);
}

static void stop(void *context)
{
	struct api *api = context;
	for (size_t cost = 0; cost < COST_COUNT; cost++)
		sem_destroy(&api->turns[cost]);
	free(api);
}

void api_start(struct server *server, struct analyst *analyst)
{
	if (!(server_options(server)->roles & ROLE_API))
		return;
	struct api *api = NEW(struct api, 1);
	api->server = server;
	api->analyst = analyst;
	for (size_t cost = 0; cost < COST_COUNT; cost++)
		sem_init(&api->turns[cost], 0, turns_at_once[cost]);
	for (size_t i = 0; i < ARRAY_LEN(endpoints); i++) {
		const struct endpoint *endpoint = &endpoints[i];
		struct route route = {
			.method = endpoint->method,
			.pattern = endpoint->pattern,
			.right = endpoint->needs_control ? RIGHT_CONTROL : RIGHT_READ,
			.handle = handle,
			.max_body_bytes = endpoint->max_body_bytes,
		};
		api->bindings[i] = (struct binding){ api, endpoint, route };
		server_add_routes(server, &api->bindings[i].route, 1, &api->bindings[i]);
	}
	api_add_file_route(server);
	server_at_stop(server, stop, api);
}
