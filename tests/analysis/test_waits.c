/* Who is blamed for a wait, and so in which layer its cause lies. */
#include "analysis/waits/details.h"
#include "support/unit.h"

#define OWN_PID 100
#define REQUESTS 10

struct blame {
	const char *row, *call, *name;
	enum wait_kind wait;
	bool is_traced;
	int processes; /* that take turns */
	enum cause cause;
};

static struct span wait_span(const struct blame *blame, int pid, struct arena *arena)
{
	struct attribute own_pid = attribute_int(SYMBOL("process.pid"), OWN_PID);
	struct attribute items[] = {
		attribute_string(arena, WAIT_KEY, slice_of(wait_name(blame->wait))),
		attribute_string(arena, SYSTEM_CALL_KEY, slice_of(blame->call)),
		attribute_string(arena, BLOCKER_NAME_KEY, slice_of(blame->name)),
		attribute_int(BLOCKER_PID_KEY, pid),
		attribute_int(BLOCKER_TID_KEY, pid),
		attribute_int(BLOCKER_TRACED_KEY, blame->is_traced),
	};
	return (struct span){
		.resource = resource_intern(SYMBOL("web"), (struct attributes){ &own_pid, 1 }),
		.attributes = { arena_duplicate(arena, items, ARRAY_LEN(items), sizeof(*items)),
		                ARRAY_LEN(items) },
		.flags = SPAN_KERNEL,
	};
}

static struct wait_summary summary_of(const struct blame *blame)
{
	struct arena arena = { 0 };
	struct span spans[REQUESTS];
	struct details details = { 0 };
	for (int i = 0; i < REQUESTS; i++) {
		spans[i] = wait_span(blame, OWN_PID + 1 + i % blame->processes, &arena);
		struct passage passage = { 0 };
		vec_push(&passage.overlaps, (struct overlap){ &spans[i], 1000, blame->wait });
		details_add(&details, &passage, blame->wait);
		vec_free(&passage.overlaps);
	}
	struct wait_summary summary = { .kind = blame->wait };
	details_finish(&details, &summary);
	arena_free(&arena);
	return summary;
}

TEST(another_process_is_named_and_is_a_neighbour_only_if_it_is_a_stranger)
{
	static const struct blame cases[] = {
		{ "a stranger's lock", "flock", "backup", WAIT_LOCK, false, 1, CAUSE_NEIGHBOUR },
		{ "the master's lock", "flock", "master", WAIT_LOCK, true, 1, CAUSE_CODE },
		{ "the workers' lock", "flock", "web", WAIT_LOCK, true, REQUESTS, CAUSE_CODE },
		{ "children", "wait4", "gzip", WAIT_LOCK, false, REQUESTS, CAUSE_CODE },
		{ "a build", "", "cc1", WAIT_RUNQUEUE, false, REQUESTS, CAUSE_NEIGHBOUR },
		{ "another service", "", "batch", WAIT_RUNQUEUE, true, 1, CAUSE_NEIGHBOUR },
		{ "busy workers", "", "web", WAIT_RUNQUEUE, true, REQUESTS, CAUSE_CONFIGURATION },
	};
	for (const struct blame *each = cases; each < cases + ARRAY_LEN(cases); each++) {
		struct wait_summary summary = summary_of(each);
		CHECK(summary.blocker.name == symbol_of(each->name), each->row);
		CHECK(wait_cause(&summary) == each->cause, each->row);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			another_process_is_named_and_is_a_neighbour_only_if_it_is_a_stranger),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
