#include "assemble/assembler.h"

#include "assemble/request.h"

#define SWEEP_INTERVAL_NS (ASSEMBLER_QUIET_NS / 2)

struct assembler {
	struct assembler_options options;
	VEC(struct request) requests;
	struct map by_trace; /* to an index into `requests` */
	uint32_t latest;     /* the index used last, since events come in runs */
	size_t open_bytes;

	struct span_batch concluded;
	size_t concluded_bytes;
	struct assembler_losses losses;

	uint64_t round;
	uint64_t first_sound_round; /* before it, a new request may have had events refused */
	int64_t now_ns, swept_ns, settled_ns;
	int64_t longest_ns; /* of the requests that were answered */
	struct map scratch;
};

struct assembler *assembler_new(const struct assembler_options *options)
{
	struct assembler *assembler = NEW(struct assembler, 1);
	assembler->options = *options;
	return assembler;
}

void assembler_free(struct assembler *assembler)
{
	if (!assembler)
		return;
	vec_for_each(request, &assembler->requests)
		request_cut(request);
	vec_free(&assembler->requests);
	map_free(&assembler->by_trace);
	map_free(&assembler->scratch);
	span_batch_free(&assembler->concluded);
	free(assembler);
}

/* NULL if there is no room. A request's first event shows in the same round as any other, or in the
 * next; so after a refusal, requests that appear within those two rounds cannot be trusted. */
static struct request *open_request(struct assembler *assembler, struct trace_id trace)
{
	if (assembler->requests.count >= assembler->options.max_requests) {
		assembler->first_sound_round = assembler->round + 2;
		return NULL;
	}
	struct request request = {
		.trace = trace,
		.start_ns = TIME_MAX_NS,
		.is_cut = assembler->round < assembler->first_sound_round,
	};
	assembler->latest = assembler->requests.count;
	map_set(&assembler->by_trace, trace.high, trace.low, assembler->latest);
	vec_push(&assembler->requests, request);
	return vec_last(&assembler->requests);
}

static struct request *find_request(struct assembler *assembler, struct trace_id trace)
{
	if (assembler->latest >= assembler->requests.count ||
	    !trace_id_equals(assembler->requests.items[assembler->latest].trace, trace))
		assembler->latest = map_get(&assembler->by_trace, trace.high, trace.low);
	if (assembler->latest == MAP_MISSING)
		return open_request(assembler, trace);
	return &assembler->requests.items[assembler->latest];
}

void assembler_add(struct assembler *assembler, struct trace_id trace, const struct event *event)
{
	struct request *request = find_request(assembler, trace);
	if (!request) {
		assembler->losses.cut += event->type == EVENT_BEGIN && event->is_entry;
		return;
	}

	request->heard_ns = 0; /* the next sweep sets it */
	assembler->open_bytes -= request->bytes;
	request_add(request, event);
	if (request->bytes > assembler->options.max_request_bytes ||
	    assembler->open_bytes + request->bytes > assembler->options.max_bytes)
		request_cut(request);
	assembler->open_bytes += request->bytes;
}

void assembler_end_processes(struct assembler *assembler, const int64_t *last_alive_ns)
{
	vec_for_each(request, &assembler->requests) {
		if (!request->open_spans)
			continue;
		assembler->open_bytes -= request->bytes;
		request_end_processes(request, last_alive_ns, &assembler->scratch);
		assembler->open_bytes += request->bytes;
	}
}

static int64_t last_loss_ns(const struct assembler *assembler, const struct request *request)
{
	return assembler->options.last_loss_ns(assembler->options.context, request->trace);
}

static bool is_over(const struct assembler *assembler, const struct request *request)
{
	int64_t now_ns = assembler->now_ns;
	bool is_quiet = now_ns - request->heard_ns >= ASSEMBLER_QUIET_NS;
	if (request->is_cut)
		return is_quiet;
	if (now_ns - request->start_ns >= ASSEMBLER_LIFETIME_NS)
		return true;
	if (request->answered_ns && now_ns - request->answered_ns >= ASSEMBLER_AFTERMATH_NS)
		return true;

	bool is_complete = request->open_spans <= 0 && request->open_branches <= 0;
	return is_quiet && (is_complete || !request->entry_count ||
	                    last_loss_ns(assembler, request) >= request->start_ns);
}

static bool build(struct assembler *assembler, const struct request *request)
{
	struct span_batch *batch = &assembler->concluded;
	size_t first = batch->spans.count;
	if (!request_build(request, assembler->now_ns, assembler->options.span_cost_ns,
	                   &assembler->scratch, batch))
		return false;
	assembler->concluded_bytes +=
		request->bytes + (batch->spans.count - first) * sizeof(struct span);
	return true;
}

static void conclude(struct assembler *assembler, const struct request *request)
{
	if (request->is_cut || assembler->concluded_bytes > assembler->options.max_bytes) {
		assembler->losses.cut++;
		return;
	}
	int64_t loss_ns = last_loss_ns(assembler, request);
	if (loss_ns < request->start_ns && build(assembler, request))
		return;

	/* A part is missing: it was lost, or else it was handed over earlier. */
	if (loss_ns)
		assembler->losses.damaged++;
	else
		assembler->losses.late++;
}

/* Concludes it, and puts the last request in its place. */
static void close_request(struct assembler *assembler, size_t index)
{
	struct request *request = &assembler->requests.items[index];
	conclude(assembler, request);
	assembler->longest_ns =
		MAX(assembler->longest_ns, request->answered_ns - request->start_ns);
	assembler->open_bytes -= request->bytes;
	request_cut(request);
	map_remove(&assembler->by_trace, request->trace.high, request->trace.low);

	*request = assembler->requests.items[--assembler->requests.count];
	if (index < assembler->requests.count)
		map_set(&assembler->by_trace, request->trace.high, request->trace.low, index);
}

/* One request that hangs must not stall the caller, but slow ones are waited for where they are
 * the custom. */
static bool is_awaited(const struct assembler *assembler, const struct request *request)
{
	int64_t patience_ns = MAX(ASSEMBLER_PATIENCE_NS, 2 * assembler->longest_ns);
	return !request->is_cut && assembler->now_ns - request->start_ns < patience_ns;
}

static void sweep(struct assembler *assembler)
{
	/* A thread reads the clock a moment before its event can be seen. */
	int64_t settled_ns = assembler->now_ns - ASSEMBLER_QUIET_NS;
	for (size_t i = assembler->requests.count; i--;) {
		struct request *request = &assembler->requests.items[i];
		request->heard_ns = request->heard_ns ?: assembler->now_ns;
		if (is_over(assembler, request))
			close_request(assembler, i);
		else if (is_awaited(assembler, request))
			settled_ns = MIN(settled_ns, request->start_ns);
	}
	assembler->settled_ns = MAX(assembler->settled_ns, settled_ns);
	assembler->swept_ns = assembler->now_ns;
}

void assembler_end_round(struct assembler *assembler, int64_t round_began_ns)
{
	assembler->round++;
	assembler->now_ns = round_began_ns;
	if (round_began_ns - assembler->swept_ns >= SWEEP_INTERVAL_NS)
		sweep(assembler);
}

void assembler_finish(struct assembler *assembler, int64_t now_ns)
{
	assembler->now_ns = assembler->settled_ns = now_ns;
	while (assembler->requests.count)
		close_request(assembler, assembler->requests.count - 1);
}

int64_t assembler_take(struct assembler *assembler, struct trace_set *set)
{
	trace_set_add(set, &assembler->concluded);
	assembler->concluded_bytes = 0;
	return assembler->settled_ns;
}

struct assembler_losses assembler_losses(const struct assembler *assembler)
{
	return assembler->losses;
}
