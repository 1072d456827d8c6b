/* The wait that a hunt gives a stall, from its samples and the kernel's counts of its thread. */
#include "base/units.h"
#include "node/hunt/episode.h"
#include "node/native/pulses/lapses.h"
#include "support/unit.h"

#define STALL_NS (200 * NS_PER_MS)
#define THRESHOLD_NS (100 * NS_PER_MS)
#define GLIMPSES 20
#define KERNEL_TICK_NS (10 * NS_PER_MS)

struct stall_case {
	const char *row;
	int on_disk;               /* of the glimpses; in the others it could run */
	double user, kernel;       /* the parts of the time in which it did run */
	int64_t fault_interval_us; /* or 0 */
	enum wait_kind wait;
};

static struct thread_usage usage_after(const struct stall_case *stall, int64_t ns)
{
	return (struct thread_usage){
		.cpu_ns = NS_PER_S + (uint64_t)((stall->user + stall->kernel) * (double)ns),
		.user_ticks = (uint64_t)(stall->user * (double)ns / KERNEL_TICK_NS),
		.kernel_ticks = (uint64_t)(stall->kernel * (double)ns / KERNEL_TICK_NS),
		.page_faults =
			stall->fault_interval_us ? ns / NS_PER_US / stall->fault_interval_us : 0,
	};
}

/* A tick is a nanosecond, and the stall is long over. */
static enum wait_kind wait_of(const struct stall_case *stall, struct collector *collector)
{
	struct wire_lapse lapse = { .kind = WIRE_LAPSE_STINT,
		                    .start_ticks = NS_PER_S,
		                    .end_ticks = NS_PER_S + STALL_NS,
		                    .pulse.turn_ticks = NS_PER_S };
	struct vigil vigil = { 0 };
	for (int i = 0; i < GLIMPSES; i++) {
		int64_t ns = i * STALL_NS / GLIMPSES;
		vec_push(&vigil.glimpses,
		         (struct glimpse){ .ticks = lapse.start_ticks + ns,
		                           .glance.wait = i < stall->on_disk ? WAIT_DISK : WAIT_CPU,
		                           .usage = usage_after(stall, ns) });
	}
	struct lapse_context context = {
		.collector = collector,
		.timeline = { .ticks = 9 * NS_PER_S,
		              .ns = 9 * NS_PER_S,
		              .ns_per_tick = INT64_C(1) << 32 },
		.threshold_ticks = THRESHOLD_NS,
	};
	struct haul haul = { 0 };
	lapse_haul_in(&context, &lapse, &vigil, &haul);
	assert_int_equal(haul.spells.count, 1);
	enum wait_kind wait = spell_wait(&haul.spells.items->spell, THRESHOLD_NS).kind;
	haul_free(&haul);
	vigil_free(&vigil);
	return wait;
}

TEST(the_kernel_s_counts_correct_what_samples_cannot_see)
{
	static const struct stall_case cases[] = {
		{ "fsyncs that end before they are seen", 3, 0.05, 0.2, 0, WAIT_DISK },
		{ "computing, with a little I/O", 3, 0.8, 0.05, 0, WAIT_CPU },
		{ "quick faults", 0, 0.1, 0.9, 1, WAIT_PAGE_FAULT },
		{ "faults under a hypervisor", 0, 0.1, 0.9, 40, WAIT_PAGE_FAULT },
		{ "system calls, with a few faults", 0, 0.1, 0.9, 1000, WAIT_CPU },
	};
	struct collector *collector = NULL;
	assert_int_equal(collector_open(WIRE_CLOCK_MONOTONIC, &collector, &(struct error){ 0 }), 0);
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		CHECK(wait_of(&cases[i], collector) == cases[i].wait, cases[i].row);
	collector_close(collector);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_kernel_s_counts_correct_what_samples_cannot_see),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
