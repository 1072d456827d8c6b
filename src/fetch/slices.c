#include "fetch/slices.h"

#include "base/clock.h"
#include "base/text.h"

#define DEFAULT_PERIOD_NS (3600 * NS_PER_S)

/* How far one service has been searched. */
struct front {
	const char *service;
	int64_t until_ns, width_ns;
};

struct slicing {
	struct remote *remote;
	const struct search_api *api;
	const char *operation;
	int64_t since_ns, until_ns;
	VEC(struct front) fronts;
	size_t overfull_count;
};

const char *exact_name(const char *name)
{
	return name && !strpbrk(name, "*?[") ? name : NULL;
}

static int64_t whole_ticks(const struct search_api *api, int64_t ns)
{
	return ns / api->tick_ns * api->tick_ns;
}

static struct front *latest_front(const struct slicing *slicing)
{
	struct front *latest = slicing->fronts.items;
	vec_for_each(front, &slicing->fronts)
		latest = front->until_ns > latest->until_ns ? front : latest;
	return latest;
}

static int advance(struct slicing *slicing, struct front *front, struct error *err)
{
	const struct search_api *api = slicing->api;
	int64_t width_ns = MIN(front->width_ns, front->until_ns - slicing->since_ns);
	struct search search = {
		.service = front->service,
		.operation = slicing->operation,
		.since_ns = front->until_ns - width_ns,
		.until_ns = front->until_ns,
		.is_narrowest = width_ns <= api->tick_ns,
	};
	size_t match_count = 0;
	int rc = api->search(slicing->remote, &search, &match_count, err);
	if (!search_is_kept(&search, match_count)) {
		front->width_ns = MAX(whole_ticks(api, width_ns / 4), api->tick_ns);
		return rc;
	}
	slicing->overfull_count += match_count >= SLICE_TRACES;
	front->until_ns = search.since_ns;
	if (match_count < SLICE_TRACES / 3)
		front->width_ns = MIN(width_ns, api->widest_ns / 2) * 2;
	return rc;
}

/* All services go back in step, so that stopping leaves a period that is complete for each. */
static int go_back(struct slicing *slicing, struct error *err)
{
	vec_for_each(front, &slicing->fronts) {
		front->until_ns = slicing->until_ns;
		front->width_ns = slicing->api->widest_ns;
	}
	struct remote *remote = slicing->remote;
	int64_t enough_ns = 0;
	int rc = 0;
	for (struct front *front = latest_front(slicing);
	     !rc && front->until_ns > MAX(slicing->since_ns, enough_ns);
	     front = latest_front(slicing)) {
		rc = advance(slicing, front, err);
		if (remote->traces.count >= remote->max_traces)
			enough_ns = remote_start_of_newest(remote, remote->max_traces);
	}
	return rc;
}

static void warn_of_gaps(const struct slicing *slicing, int64_t complete_since_ns)
{
	struct remote *remote = slicing->remote;
	if (complete_since_ns > slicing->since_ns)
		warnings_add(remote->warnings,
		             "%s: stopped at about %s traces (--max-traces), so those before %s "
		             "are left out",
		             remote->name, count_text(remote->max_traces).text,
		             timestamp_text(complete_since_ns).text);
	if (slicing->overfull_count)
		warnings_add(
			remote->warnings,
			"%s: no fair sample: %s slice%s of %s each had %d matches or more, and "
			"the server chose among them; narrow it with --service or --operation",
			remote->name, count_text(slicing->overfull_count).text,
			plural(slicing->overfull_count),
			duration_text((double)slicing->api->tick_ns).text, SLICE_TRACES);
}

static int finish(const struct slicing *slicing, struct trace_set *set, struct error *err)
{
	struct remote *remote = slicing->remote;
	if (!remote->traces.count)
		return error_set(err, -ENODATA,
		                 "%s: no trace matches from %s to %s; --since and --until set that",
		                 remote->name, timestamp_text(slicing->since_ns).text,
		                 timestamp_text(slicing->until_ns).text);
	int64_t complete_since_ns = latest_front(slicing)->until_ns;
	bool has_stopped = complete_since_ns > slicing->since_ns;
	if (!has_stopped && !remote->options->selector->since_ns)
		warnings_add(remote->warnings, "%s: without --since, only one hour is fetched",
		             remote->name);
	warn_of_gaps(slicing, complete_since_ns);
	remote_deliver(remote, has_stopped ? complete_since_ns : 0, set);
	return 0;
}

int slices_fetch(struct remote *remote, const struct search_api *api, const char *const *services,
                 size_t service_count, struct trace_set *set, struct error *err)
{
	const struct selector *selector = remote->options->selector;
	int64_t until_ns = MIN(selector->until_ns ?: unix_ns(), TIME_MAX_NS);
	int64_t since_ns = selector->since_ns ?: until_ns - DEFAULT_PERIOD_NS;
	struct slicing slicing = {
		.remote = remote,
		.api = api,
		.operation = exact_name(selector->operation),
		.since_ns = whole_ticks(api, MAX(since_ns, 0)),
		.until_ns = whole_ticks(api, until_ns + api->tick_ns - 1),
	};
	if (!service_count)
		return error_set(err, -ENODATA, "%s: it knows no %sservice", remote->name,
		                 selector->service ? "such " : "");
	for (size_t i = 0; i < service_count; i++)
		vec_push(&slicing.fronts, (struct front){ .service = services[i] });

	int rc = go_back(&slicing, err);
	/* It may be a name of our own making, such as "GET /users/{id}". */
	if (!rc && !remote->traces.count && slicing.operation) {
		slicing.operation = NULL;
		rc = go_back(&slicing, err);
	}
	if (!rc)
		rc = finish(&slicing, set, err);
	vec_free(&slicing.fronts);
	return rc;
}
