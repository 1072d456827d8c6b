#include "fleet/hub/targets.h"

#include "base/clock.h"
#include "base/units.h"
#include "fleet/hub/members.h"
#include "trace/naming.h"
#include "wire/flows.h"

#define TARGETS_MAX 1024
#define CALLED_NS (10 * NS_PER_S)   /* long enough for its node to enter it, and stay */
#define FINDING_NS (300 * NS_PER_S) /* after the finding was last seen */
#define LEAVING_NS (2 * NS_PER_S)
#define EXAMPLE_SPANS_MAX 100000

static bool add(struct hub *hub, struct target_order wanted)
{
	vec_for_each(target, &hub->targets) {
		if (target->process.name == wanted.process.name &&
		    target->process.port == wanted.process.port && target->host == wanted.host &&
		    target->origin == wanted.origin) {
			target->until_ns = wanted.until_ns;
			return true;
		}
	}
	if (hub->targets.count == TARGETS_MAX)
		return false;
	vec_push(&hub->targets, wanted);
	hub->board.changes += wanted.origin != TARGET_CALLED;
	return true;
}

/* A node cannot tell why it has entered a process, as it spreads by itself. So all leave all, and
 * then enter what is still wanted. */
static void start_generation(struct hub *hub)
{
	size_t kept = 0;
	vec_for_each(target, &hub->targets) {
		if (target->origin != TARGET_CALLED)
			hub->targets.items[kept++] = *target;
	}
	hub->targets.count = kept;
	hub->generation = fleet_random();
	hub->generation_ns = unix_ns();
	hub->board.changes++;
}

int hub_attach(struct hub *hub, const char *process, const char *host, struct error *err)
{
	pthread_mutex_lock(&hub->board.lock);
	bool has_room = hub->targets.count < TARGETS_MAX &&
	                add(hub, (struct target_order){ .process.name = symbol_of(process),
	                                                .host = host ? symbol_of(host) : NULL });
	pthread_mutex_unlock(&hub->board.lock);
	return has_room ? 0
	                : error_set(err, -E2BIG, "at most %d processes can be asked for",
	                            TARGETS_MAX);
}

int hub_detach(struct hub *hub, const char *process, struct error *err)
{
	pthread_mutex_lock(&hub->board.lock);
	size_t kept = 0;
	vec_for_each(target, &hub->targets) {
		if (process &&
		    (!target->process.name || strcmp(target->process.name->text, process) != 0))
			hub->targets.items[kept++] = *target;
	}
	bool is_known = !process || kept < hub->targets.count;
	hub->targets.count = kept;
	if (is_known)
		start_generation(hub);
	pthread_mutex_unlock(&hub->board.lock);
	return is_known ? 0 : error_set(err, -ENOENT, "no process was asked for as '%s'", process);
}

static uint32_t port_of(struct slice text)
{
	int64_t port = 0;
	return slice_to_int(text, &port) && port > 0 && port <= UINT16_MAX ? (uint32_t)port : 0;
}

/* "call 10.0.0.7:80" or "call [fd00:0:0:0:0:0:0:7]:80". */
static void follow_call(struct hub *hub, const struct symbol *name)
{
	const char *start = name->text + strlen(WIRE_CALL_PREFIX);
	const char *colon = strrchr(start, ':');
	if (!colon)
		return;
	size_t brackets = *start == '[' && colon > start + 1;
	struct target_order target = {
		.process.port = port_of(slice_of(colon + 1)),
		.host = members_host_at(
			hub, (struct slice){ start + brackets, colon - start - 2 * brackets }),
		.origin = TARGET_CALLED,
		.until_ns = hub->now_ns + CALLED_NS,
	};
	if (target.host && target.process.port)
		add(hub, target);
}

void targets_follow_calls(struct hub *hub)
{
	struct map seen = { 0 };
	pthread_mutex_lock(&hub->board.lock);
	/* Calls from before a detach must not bring the nodes back. */
	bool is_current = hub->now_ns - hub->generation_ns > LEAVING_NS;
	for (size_t i = 0; is_current && i < hub->joiner.unanswered.count; i++) {
		const struct symbol *name = hub->joiner.unanswered.items[i];
		if (map_get_or_add(&seen, name->hash, 0, i) == i)
			follow_call(hub, name);
	}
	pthread_mutex_unlock(&hub->board.lock);
	map_free(&seen);
}

static const struct attribute *either(const struct span *span, const struct symbol *key,
                                      const struct symbol *older_key)
{
	return attributes_find(span->attributes, key)
	               ?: attributes_find(span->attributes, older_key);
}

/* A callee that sends no traces shows only as a slow client span. */
static void follow_client(struct hub *hub, const struct span *span, struct target_order target)
{
	double port = 0;
	struct slice address =
		attribute_slice(either(span, SYMBOL("server.address"), SYMBOL("net.peer.name")));
	if (!attribute_to_number(either(span, SYMBOL("server.port"), SYMBOL("net.peer.port")),
	                         &port) ||
	    port < 1 || port > UINT16_MAX)
		return;
	target.process = (struct wanted_process){ .port = (uint32_t)port };
	bool is_local = slice_is(address, "localhost") || slice_starts_with(address, "127.") ||
	                slice_is(address, "::1");
	struct slice peer = attribute_slice(
		either(span, SYMBOL("network.peer.address"), SYMBOL("net.peer.ip")));
	if (!is_local)
		target.host = members_host_at(hub, address) ?: members_host_at(hub, peer);
	if (is_local || target.host)
		add(hub, target);
}

static void follow_span(struct hub *hub, const struct span *span)
{
	const struct symbol *host = span->resource->host;
	struct target_order target = {
		.process.name = span->resource->service,
		.host = members_have_host(hub, host) ? host : NULL,
		.origin = TARGET_FINDING,
		.until_ns = hub->now_ns + FINDING_NS,
	};
	if (span->kind == SPAN_KIND_CLIENT)
		follow_client(hub, span, target);
	else if (!strpbrk(target.process.name->text, "*?["))
		add(hub, target);
}

static bool is_foreign(const struct span *span)
{
	return !resource_is_traced_by_pythia(span->resource);
}

/* The longest of the blamed ones stands for the finding. Once a node has looked into it, that may
 * be the node's own, and the target must stay as long as the finding. */
static void follow_example(struct hub *hub, struct frame blamed, const struct span_batch *example)
{
	struct naming naming = { 0 };
	const struct span *longest = NULL;
	bool has_foreign = false;
	vec_for_each(span, &example->spans) {
		has_foreign |= is_foreign(span);
		if (span->resource->service == blamed.service &&
		    naming_operation(&naming, span) == blamed.name &&
		    (!longest || span_duration_ns(span) > span_duration_ns(longest)))
			longest = span;
	}
	naming_free(&naming);
	pthread_mutex_lock(&hub->board.lock);
	if (longest && has_foreign)
		follow_span(hub, longest);
	pthread_mutex_unlock(&hub->board.lock);
}

int targets_follow_tips(struct hub *hub, struct error *err)
{
	pthread_mutex_lock(&hub->board.lock);
	tip_list tips = hub->tips;
	hub->tips = (tip_list){ 0 };
	pthread_mutex_unlock(&hub->board.lock);

	int rc = 0;
	for (size_t i = 0; !rc && i < tips.count; i++) {
		struct span_batch example = { 0 };
		rc = store_get_traces(hub->store, &tips.items[i].example, 1,
		                      (struct store_caps){ .spans = EXAMPLE_SPANS_MAX }, &example,
		                      NULL, err);
		follow_example(hub, tips.items[i].blamed, &example);
		span_batch_free(&example);
	}
	vec_free(&tips);
	return rc;
}

/* They go together, as a node that leaves one leaves all. */
static bool are_findings_over(const struct hub *hub)
{
	bool has_any = false;
	vec_for_each(target, &hub->targets) {
		if (target->origin == TARGET_FINDING && target->until_ns > hub->now_ns)
			return false;
		has_any |= target->origin == TARGET_FINDING;
	}
	return has_any;
}

void targets_expire(struct hub *hub)
{
	pthread_mutex_lock(&hub->board.lock);
	bool is_over = are_findings_over(hub);
	size_t kept = 0;
	vec_for_each(target, &hub->targets) {
		bool has_lapsed = target->origin == TARGET_CALLED
		                          ? target->until_ns <= hub->now_ns
		                          : target->origin == TARGET_FINDING && is_over;
		if (!has_lapsed)
			hub->targets.items[kept++] = *target;
	}
	hub->targets.count = kept;
	if (is_over)
		start_generation(hub);
	pthread_mutex_unlock(&hub->board.lock);
}
