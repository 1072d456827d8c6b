/* A server's answer, as a node carries it out on a plane of three points. */
#include "fleet/node/clock.h"
#include "fleet/node/obeying.h"
#include "fuzz/checks.h"
#include "trace/privacy.h"

#define POINT_COUNT 3

static void apply(struct plane *plane UNUSED, const struct point_switch *switches, size_t count)
{
	for (size_t i = 0; i < count; i++)
		assert(switches[i].point < POINT_COUNT &&
		       switches[i].sample_shift <= SAMPLE_SHIFT_MAX);
}

static void explore(struct plane *plane UNUSED, struct exploration exploration)
{
	assert(exploration.scout_after_ns >= 0);
	for (size_t i = 0; i < exploration.caller_count; i++)
		assert(exploration.callers[i] < POINT_COUNT);
}

STAND_IN(struct plane *, live_plane_as_plane, struct live_plane *live UNUSED)
{
	static struct plane plane = { .apply = apply, .explore = explore };
	return &plane;
}

STAND_IN(void, live_plane_find_function, struct live_plane *live UNUSED,
         const struct symbol *service, const struct symbol *name)
{
	assert(service && name);
}

STAND_IN(void, live_plane_list_processes, const struct live_plane *live UNUSED,
         traced_list *out UNUSED)
{
}

STAND_IN(void, live_plane_reinstall_queries, struct live_plane *live UNUSED)
{
}

/* Returns whether all of it could be done. */
static bool obey(const struct orders *orders)
{
	const struct point points[POINT_COUNT] = {
		{ POINT_SPAN, SYMBOL("shop"), .name = SYMBOL("request") },
		{ POINT_VARIABLE, SYMBOL("shop"), .name = SYMBOL("user") },
		{ POINT_KERNEL, SYMBOL(KERNEL_SERVICE), .name = SYMBOL("waits") },
	};
	struct live_queries queries = { 0 };
	struct warnings warnings = { 0 };
	struct obedience obedience = { .queries = &queries, .warnings = &warnings };
	obeying_apply(&obedience, &(struct observation){ points, .point_count = POINT_COUNT },
	              orders);
	assert(!queries.set || advice_set_verify(queries.set));
	bool is_done = !warnings.texts.count;
	obedience_free(&obedience);
	live_queries_free(&queries);
	warnings_free(&warnings);
	return is_done;
}

bool fuzz_orders(struct slice input)
{
	struct orders orders = { 0 };
	bool is_sound = codec_decode(&orders_layout, input, &orders);
	if (is_sound) {
		check_round_trip(&orders_layout, &orders);
		struct server_clock clock = { 0 };
		struct node_call call = { 0 };
		server_clock_note(&clock, 1000, &orders, 2000);
		server_clock_describe(&clock, &call);
		assert(call.round_trip_ns >= 0 && call.round_trip_ns <= 1000);
		privacy_obeys(orders.privacy);
		is_sound = obey(&orders);
	}
	codec_free(&orders_layout, &orders);
	return is_sound;
}
