#include "node/native/pulses/sentry.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/workers.h"
#include "inject/target_dismissal.h"
#include "node/native/pulses/lapse_log.h"
#include "node/native/pulses/quarries.h"

#define LOOKS_PER_THRESHOLD 12
#define LOOK_INTERVAL_MIN_NS (250 * NS_PER_US)
#define LOOK_INTERVAL_MAX_NS (25 * NS_PER_MS)
#define SAMPLES_PER_AGE 16 /* they thin out as a stint goes on */
/* A sample stops a running thread for some tens of microseconds. Most turns that are not overdue
 * yet never will be, so those get a fifth as many, and leave half of each burst to the others. */
#define SAMPLE_PRICE_NS (4 * NS_PER_MS)
#define EARLY_SAMPLE_PRICE_NS (5 * SAMPLE_PRICE_NS)
#define CREDIT_NS (64 * SAMPLE_PRICE_NS)

struct sentry {
	struct collector *collector;
	struct wire_region *shared;
	enum wire_clock clock;
	uint64_t threshold_ticks;
	int64_t interval_ns;
	struct quarries quarries;
	pthread_t thread;
	bool is_running, should_stop;

	/* The thread's own. */
	struct lapse_reader reader;
	struct vigil *vigils[WIRE_RINGS];
	size_t next_ring; /* to be sampled first */
	int64_t paid_until_ns;

	pthread_mutex_t lock; /* guards the next two */
	struct haul haul;
	struct sentry_state state;
};

static struct vigil *vigil_on(struct sentry *sentry, size_t ring, pid_t pid, pid_t own_tid)
{
	sentry->vigils[ring] = sentry->vigils[ring] ?: NEW(struct vigil, 1);
	vigil_keep_on(sentry->vigils[ring], pid, own_tid);
	return sentry->vigils[ring];
}

static void haul_in(struct sentry *sentry, const struct wire_lapse *lapse, struct vigil *vigil,
                    bool is_cut_off)
{
	struct lapse_context context = { sentry->collector, collector_timeline(sentry->collector),
		                         sentry->threshold_ticks, is_cut_off };
	pthread_mutex_lock(&sentry->lock);
	lapse_haul_in(&context, lapse, vigil, &sentry->haul);
	pthread_mutex_unlock(&sentry->lock);
}

static void take_fork(struct sentry *sentry, const struct wire_lapse *lapse, struct vigil *vigil)
{
	struct quarries *quarries = &sentry->quarries;
	struct target *target = quarries_pid(quarries, lapse->process)
	                                ? quarries_open(quarries, lapse->process)
	                                : NULL;
	if (target)
		vigil_add_fork(vigil, target, lapse);
}

static void read_lapses(struct sentry *sentry)
{
	struct wire_lapse lapse;
	for (size_t i = 0;
	     i < WIRE_LAPSES && lapse_read(&sentry->reader, &sentry->shared->hunt, &lapse); i++) {
		pid_t pid = quarries_last_pid(&sentry->quarries, lapse.process);
		struct vigil *vigil =
			pid ? vigil_on(sentry, lapse.ring, pid, (pid_t)lapse.tid) : NULL;
		if (vigil && lapse.kind == WIRE_LAPSE_FORK)
			take_fork(sentry, &lapse, vigil);
		else if (vigil)
			haul_in(sentry, &lapse, vigil, false);
	}
}

/* Tells the stint that a thread was last seen in, as the thread itself no longer will. */
static void cut_off(struct sentry *sentry, size_t ring)
{
	struct vigil *vigil = sentry->vigils[ring];
	if (!vigil || !vigil->glimpses.count)
		return;
	const struct glimpse *last = vec_last(&vigil->glimpses);
	struct wire_lapse lapse = { .kind = WIRE_LAPSE_STINT,
		                    .end_ticks = vigil->seen_ticks,
		                    .process = vigil->slot,
		                    .ring = ring,
		                    .pulse = vigil->pulse };
	lapse.start_ticks = lapse.pulse.stint_ticks;
	if (!last->stay.origin.replies) {
		lapse.trace = last->stay.trace;
		lapse.origin = last->stay.origin;
	}
	if (lapse.start_ticks <= last->ticks && lapse.start_ticks < lapse.end_ticks &&
	    vigil->last_stint_ticks <= lapse.start_ticks)
		haul_in(sentry, &lapse, vigil, true);
	vigil_free(vigil);
}

static bool pay_for_sample(struct sentry *sentry, bool is_overdue)
{
	int64_t now_ns = monotonic_ns();
	if (sentry->paid_until_ns - now_ns > (is_overdue ? CREDIT_NS : CREDIT_NS / 2))
		return false;
	sentry->paid_until_ns = MAX(sentry->paid_until_ns, now_ns) +
	                        (is_overdue ? SAMPLE_PRICE_NS : EARLY_SAMPLE_PRICE_NS);
	return true;
}

static void sample_if_due(struct sentry *sentry, size_t ring, uint64_t now_ticks)
{
	struct vigil *vigil = sentry->vigils[ring];
	const struct wire_pulse *pulse = &vigil->pulse;
	bool is_new_stint =
		!vigil->glimpses.count || vec_last(&vigil->glimpses)->ticks < pulse->stint_ticks;
	bool is_overdue = now_ticks - pulse->turn_ticks >= sentry->threshold_ticks / 4 * 3;
	if ((!is_new_stint && now_ticks < vigil->due_ticks) || !pay_for_sample(sentry, is_overdue))
		return;
	struct target *target = quarries_open(&sentry->quarries, vigil->slot);
	/* Once its hooks are gone, its last turn would seem never to end. */
	if (target && !target_read_dismissal(target).by_pid)
		vigil_sample(vigil, target, &sentry->shared->rings[ring],
		             wire_ticks(sentry->clock));
	vigil->due_ticks =
		now_ticks + (now_ticks - MIN(pulse->stint_ticks, now_ticks)) / SAMPLES_PER_AGE;
	sentry->next_ring = ring + 1;
}

/* Returns whether its turn has lasted, and is no idleness. */
static bool look_at_ring(struct sentry *sentry, size_t index)
{
	const struct wire_ring *ring = &sentry->shared->rings[index];
	uint32_t slot = wire_load(&sentry->shared->ring_owners[index]) - 1;
	pid_t pid = slot < WIRE_PROCESSES ? quarries_pid(&sentry->quarries, slot) : 0;
	struct vigil *vigil = sentry->vigils[index];
	uint64_t now_ticks = wire_ticks(sentry->clock);
	uint64_t turn_ticks = pid ? wire_load(&ring->pulse.turn_ticks) : 0;
	if (vigil && !pid && wire_load(&ring->pulse.turn_ticks) == vigil->pulse.turn_ticks)
		cut_off(sentry, index); /* its process has ended */
	if (vigil) {
		vigil_forget_before(vigil, vigil->needed_ticks);
		vigil->needed_ticks = turn_ticks ?: now_ticks;
	}
	if (!turn_ticks || turn_ticks > now_ticks ||
	    now_ticks - turn_ticks < sentry->threshold_ticks / NOTABLE_PARTS)
		return false;

	vigil = vigil_on(sentry, index, pid, (pid_t)wire_load(&ring->tid));
	vigil->slot = slot;
	vigil->pulse = ring->pulse;
	vigil->pulse.turn_ticks = turn_ticks;
	vigil->seen_ticks = now_ticks;
	if (vigil_is_idle_since(vigil, vigil->pulse.stint_ticks))
		return false;
	wire_store(&sentry->shared->hunt.is_alert, true); /* first, as a sample may take long */
	sample_if_due(sentry, index, now_ticks);
	return true;
}

static bool look(struct sentry *sentry)
{
	read_lapses(sentry);
	size_t ring_count = region_ring_count(sentry->shared);
	bool is_alert = false;
	for (size_t i = 0, first = sentry->next_ring; i < ring_count; i++)
		is_alert |= look_at_ring(sentry, (first + i) % ring_count);
	if (!is_alert && wire_load(&sentry->shared->hunt.is_alert))
		wire_store(&sentry->shared->hunt.is_alert, false);
	quarries_close_ended(&sentry->quarries);
	return is_alert;
}

static void *keep_watch(void *context)
{
	struct sentry *sentry = context;
	while (!wire_load(&sentry->should_stop)) {
		bool is_alert = look(sentry);
		int64_t left_ns = monotonic_ns();
		sleep_ns(sentry->interval_ns);
		pthread_mutex_lock(&sentry->lock);
		struct sentry_state *state = &sentry->state;
		if (!is_alert)
			state->longest_absence_ns =
				MAX(state->longest_absence_ns, monotonic_ns() - left_ns);
		state->longest_pause_ns = quarries_longest_pause_ns(&sentry->quarries);
		state->lost_lapses = sentry->reader.lost;
		pthread_mutex_unlock(&sentry->lock);
	}
	return NULL;
}

static void give_orders(struct sentry *sentry)
{
	struct timespec jiffy = { 0 };
	clock_getres(CLOCK_MONOTONIC_COARSE, &jiffy);
	struct wire_hunt *hunt = &sentry->shared->hunt;
	hunt->jiffy_ms = (jiffy.tv_nsec + NS_PER_MS - 1) / NS_PER_MS;
	hunt->ticks_per_ms = collector_ticks_in(sentry->collector, NS_PER_MS);
	hunt->notable_ticks = sentry->threshold_ticks / NOTABLE_PARTS;
	wire_store(&hunt->threshold_ticks, sentry->threshold_ticks);
}

int sentry_start(struct collector *collector, int64_t threshold_ns, struct sentry **out,
                 struct error *err)
{
	struct sentry *sentry = *out = NEW(struct sentry, 1);
	sentry->collector = collector;
	sentry->shared = collector_region(collector)->shared;
	sentry->clock = sentry->shared->clock;
	sentry->threshold_ticks = collector_ticks_in(collector, threshold_ns);
	sentry->interval_ns = MAX(MIN(threshold_ns / LOOKS_PER_THRESHOLD, LOOK_INTERVAL_MAX_NS),
	                          LOOK_INTERVAL_MIN_NS);
	quarries_init(&sentry->quarries, sentry->shared);
	pthread_mutex_init(&sentry->lock, NULL);
	give_orders(sentry);
	int rc = workers_start_quiet(&sentry->thread, keep_watch, sentry, err);
	sentry->is_running = !rc;
	return rc;
}

void sentry_stop(struct sentry *sentry)
{
	if (!sentry->is_running)
		return;
	wire_store(&sentry->should_stop, true);
	pthread_join(sentry->thread, NULL);
	sentry->is_running = false;
	read_lapses(sentry);
	for (size_t ring = 0; ring < WIRE_RINGS; ring++) {
		const struct vigil *vigil = sentry->vigils[ring];
		if (vigil && vigil->needed_ticks <= vigil->pulse.turn_ticks)
			cut_off(sentry, ring);
	}
	wire_store(&sentry->shared->hunt.is_alert, false);
}

void sentry_free(struct sentry *sentry)
{
	if (!sentry)
		return;
	sentry_stop(sentry);
	for (size_t ring = 0; ring < WIRE_RINGS; ring++) {
		if (sentry->vigils[ring])
			vigil_free(sentry->vigils[ring]);
		free(sentry->vigils[ring]);
	}
	haul_free(&sentry->haul);
	quarries_free(&sentry->quarries);
	pthread_mutex_destroy(&sentry->lock);
	free(sentry);
}

void sentry_admit(struct sentry *sentry, uint32_t slot, uint32_t serial, pid_t pid)
{
	quarries_admit(&sentry->quarries, slot, serial, pid);
}

struct haul sentry_take_haul(struct sentry *sentry)
{
	pthread_mutex_lock(&sentry->lock);
	struct haul haul = sentry->haul;
	sentry->haul = (struct haul){ 0 };
	pthread_mutex_unlock(&sentry->lock);
	return haul;
}

struct sentry_state sentry_state(struct sentry *sentry)
{
	pthread_mutex_lock(&sentry->lock);
	struct sentry_state state = sentry->state;
	pthread_mutex_unlock(&sentry->lock);
	return state;
}
