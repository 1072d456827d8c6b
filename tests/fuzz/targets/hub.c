/* What a hub reads: a node's call, and the state that it has saved. */
#include "control/search/strategy.h"
#include "fleet/board/queries.h"
#include "fleet/hub/state.h"
#include "fuzz/checks.h"
#include "fuzz/stand_in_store.h"
#include "query/query.h"

#define QUERY "From a In A Select a.s, SUM(a.x), MAX(a.s), P90(a.x) Limit 50"
#define QUERY_ID 1

static void check_views(struct hub *hub)
{
	struct buffer text = { 0 };
	struct json_writer json = { .out = buffer_open(&text) };
	json_write_object(&json, NULL);
	hub_write_nodes(hub, &json);
	board_write_points(hub_board(hub), &json);
	board_write_queries(hub_board(hub), &json);
	json_write_object_end(&json);
	fclose(json.out);
	check_json(&text);
	buffer_free(&text);
}

static bool answer(struct hub *hub, struct slice call)
{
	struct buffer encoded = { 0 };
	struct orders orders = { 0 };
	struct error err;
	bool is_taken = !hub_answer(hub, call, &encoded, &err);
	bool is_whole = codec_decode(&orders_layout, buffer_slice(&encoded), &orders);
	assert(is_whole && is_taken == (orders.received_ns > 0));
	codec_free(&orders_layout, &orders);
	buffer_free(&encoded);
	return is_taken;
}

static bool serve(struct hub *hub, struct slice call)
{
	struct plan *plan = NULL;
	query_plan(QUERY, NULL, &plan, &(struct query_error){ 0 });
	queries_keep(&hub->board, plan, (struct query_label){ .query = QUERY_ID });

	bool is_taken = answer(hub, call);
	int rc = hub_step(hub, &(struct error){ 0 });
	assert(!rc);
	check_views(hub);
	struct query_result rows = { 0 };
	board_read_query(hub_board(hub), QUERY_ID, &rows);
	query_result_free(&rows);
	return is_taken;
}

static bool run_hub(const struct slice *state, struct slice call)
{
	struct stand_in_store store = stand_in_store_with(state);
	struct config config = config_default();
	struct loop_options loop = { &config, strategy_at(0), .budget = BUDGET_DEFAULT };
	struct hub *hub = NULL;
	struct error err;
	bool is_sound = !hub_open(&store.store, loop, &hub, &err) && serve(hub, call);
	hub_close(hub);
	config_free(&config);
	return is_sound;
}

bool fuzz_node_call(struct slice input)
{
	return run_hub(NULL, input);
}

bool fuzz_fleet_state(struct slice input)
{
	struct buffer status = { 0 }, call = { 0 };
	codec_encode(&node_status_layout, &(struct node_status){ .host = SYMBOL("web-1") },
	             &status);
	codec_encode(&node_call_layout,
	             &(struct node_call){ FLEET_VERSION, .status = buffer_slice(&status) }, &call);
	bool is_sound = run_hub(&input, buffer_slice(&call));
	buffer_free(&status);
	buffer_free(&call);
	return is_sound;
}
