#include "runtime/weave/weaver.h"

#include <errno.h>

#include "runtime/agent/agent.h"
#include "runtime/mapping.h"

#define RUNS_PER_LEASE_CHECK 1024

static struct weaver *weavers[WIRE_RINGS];

void weaver_miss(void)
{
	if (queries_are_installed())
		wire_add(&process.region->queries.missed, 1);
}

static struct weaver *make_weaver(struct wire_tallies *tallies)
{
	if (!agent_may_call_system())
		return NULL;
	int saved_errno = errno;
	bool has_room = occurrences_prepare() && mapping_expose(tallies, sizeof(*tallies));
	struct weaver *weaver = has_room ? mapping_sparse(sizeof(*weaver)) : NULL;
	errno = saved_errno;
	if (weaver)
		weaver->tallies = tallies;
	return weaver;
}

/* That of its ring, less what the ring's last thread left in it. */
static struct weaver *take_weaver(void)
{
	struct weaver **place = &weavers[thread.ring_index];
	*place = *place ?: make_weaver(&process.region->tallies[thread.ring_index]);
	if (*place)
		strand_clear(&(*place)->strand);
	thread.awaited = 0;
	return *place;
}

static void note_process(struct weaver *weaver)
{
	struct wire_region *region = process.region;
	const char *host = region->queries.host;
	weaver->identity = thread.identity;
	weaver->host = datum_text(host, strnlen(host, WIRE_HOST_NAME_MAX));
	weaver->service = name_datum(region->service_names[identity_service(thread.identity)]);
	weaver->process_name = name_datum(process.executable);
	weaver->pid = datum_int(region->processes[identity_slot(thread.identity)].pid);
}

static bool copy_queries(struct weaver *weaver, uint32_t revision)
{
	const struct wire_queries *queries = &process.region->queries;
	struct advice_set *set = &weaver->set;
	weaver->revision = 0;
	set->count = wire_load(&queries->set.count);
	if (set->count > ADVICE_MAX)
		return false;
	memcpy(set->items, queries->set.items, set->count * sizeof(*set->items));
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (wire_load(&queries->revision) != revision || !advice_set_verify(set) ||
	    !bindings_reset(&weaver->bindings, set))
		return false;
	weaver->revision = revision;
	return true;
}

static struct weaver *bring_up_to_date(uint32_t revision)
{
	if (!lease_holds(wire_ticks(process.clock)))
		return NULL;
	if (thread.identity != wire_load(process.identity) || !thread.writer.ring)
		thread_restock();
	if (!thread.weaver && thread.writer.ring)
		thread.weaver = take_weaver();
	struct weaver *weaver = thread.weaver;
	if (!weaver)
		return NULL;

	bool is_current = weaver->identity == thread.identity && weaver->revision == revision;
	if (!is_current && !copy_queries(weaver, revision))
		return NULL;
	note_process(weaver);
	weaver->runs_left = RUNS_PER_LEASE_CHECK;
	return weaver;
}

struct weaver *weaver_prepare(void)
{
	if (weaver_held())
		thread.weaver->runs_left = 0;
	uint32_t revision = process.region ? wire_load(&process.region->queries.revision) : 0;
	return revision ? bring_up_to_date(revision) : NULL;
}
