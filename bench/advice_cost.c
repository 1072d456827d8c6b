/* What a point costs while a query's advice runs at it: all of it, from the SDK's macro to the
 * tally. The run fails unless the queries count every passing that was timed. */
#include <err.h>
#include <pythia/pythia.h>
#include <stdio.h>

#include "bursts.h"
#include "node/queries/live_queries.h"
#include "node/timebase.h"
#include "query/query.h"

#define BURST 1000

static const char *const texts[] = {
	"From m In metric GroupBy m.host Select COUNT, SUM(m.delta)",
	("From r In read Join c In MostRecent(client) On c -> r GroupBy c.procName "
	 "Select COUNT, SUM(r.delta)"),
	"From s In step GroupBy s.kind Select COUNT, MAX(s.duration)",
};

static void read_clock(int count)
{
	enum wire_clock clock = timebase_best_clock();
	for (int i = 0; i < count; i++)
		__asm__ volatile("" : : "r"(wire_ticks(clock)) : "memory");
}

static void aggregate(int count)
{
	for (int i = 0; i < count; i++) {
		PYTHIA_EVENT(event, "metric");
		PYTHIA_INT(&event, "delta", i);
		WORK();
	}
}

static void pack(int count)
{
	for (int i = 0; i < count; i++) {
		PYTHIA_EVENT(event, "client");
		WORK();
	}
}

static void unpack(int count)
{
	for (int i = 0; i < count; i++) {
		PYTHIA_EVENT(event, "read");
		PYTHIA_INT(&event, "delta", i);
		WORK();
	}
}

static void time_span(int count)
{
	for (int i = 0; i < count; i++) {
		PYTHIA_SPAN(span, "step");
		PYTHIA_STRING(&span, "kind", "the only one");
		WORK();
	}
}

static void write_header(int count)
{
	char header[PYTHIA_BAGGAGE_SIZE];
	for (int i = 0; i < count; i++) {
		if (!pythia_baggage(header, sizeof(header), NULL))
			errx(EXIT_FAILURE, "the request has no baggage");
	}
}

static struct operation operations[] = {
	{ "a clock read", read_clock, 10 * BURST, .is_baseline = true },
	{ "observe and aggregate", aggregate, BURST, .target_ns = 50 },
	{ "observe and pack", pack, BURST, .target_ns = 60 },
	{ "observe, unpack, aggregate", unpack, BURST, .target_ns = 60 },
	{ "a span's text and duration", time_span, BURST, .target_ns = 0 },
	{ "write the baggage header", write_header, BURST, .target_ns = 0 },
};

static void add_query(struct live_queries *queries, const char *text)
{
	struct plan *plan = NULL;
	struct query_error error;
	if (query_plan(text, NULL, &plan, &error) || live_queries_add(queries, plan, &error.cause))
		errx(EXIT_FAILURE, "%s", error.cause.message);
}

static bool has_counted_all(struct live_query *query)
{
	struct query_result result = live_query_total(query);
	int64_t counted = result.row_count == 1 ? result.cells[0].integer : 0;
	query_result_free(&result);
	if (counted != ROUNDS * (WARM_UP + BURST))
		warnx("%lld passings counted by: %s", (long long)counted, query->plan->text);
	return counted == ROUNDS * (WARM_UP + BURST);
}

static int query_self(void)
{
	struct live_queries queries = { 0 };
	for (size_t i = 0; i < ARRAY_LEN(texts); i++)
		add_query(&queries, texts[i]);
	struct live_plane *live = bursts_start_copy(
		(struct live_plane_options){ .queries = &queries, .native.is_only_queried = true });
	struct plane *plane = live_plane_as_plane(live);
	struct observation seen = { 0 };
	while (!seen.last && !plane->observe(plane, &seen, &(struct error){ 0 }))
		continue;

	bool failed = live_plane_exit(live).status;
	vec_for_each(query, &queries.all)
		failed |= !has_counted_all(query);
	live_plane_close(live);
	live_queries_free(&queries);
	return failed;
}

int main(int argc, char **argv)
{
	if (!bursts_is_traced_copy(argc, argv))
		return query_self();
	bursts_time(operations, ARRAY_LEN(operations));
	return EXIT_SUCCESS;
}
