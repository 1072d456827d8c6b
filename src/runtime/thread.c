#include "runtime/thread.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "runtime/agent/agent.h"
#include "runtime/mapping.h"
#include "runtime/pulse.h"

#define IDS_PER_STOCK 8192
/* How much a thread writes between two looks at the lease and at its stock of ids. */
#define STRETCH_BYTES 8192
#define IDS_PER_STRETCH (2 * STRETCH_BYTES / WIRE_SHORT_RECORD)

__attribute__((tls_model("initial-exec"))) _Thread_local struct thread thread;

static pthread_key_t exit_key;

static bool is_same_process(uint64_t identity, uint64_t other)
{
	return identity && identity_serial(identity) == identity_serial(other);
}

/* What is still in the ring stays there, and its next owner writes on behind it. */
static void give_back_ring(void *owner)
{
	thread.busy = true; /* it may be so already, if the thread left from a signal handler */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (thread.writer.ring && is_same_process(thread.identity, wire_load(process.identity))) {
		agent_leave_thread();
		if (thread.pulse)
			pulse_rest(thread.pulse);
		wire_store((uint32_t *)owner, 0);
	}
	thread_forget_ring();
	thread_release();
}

bool threads_prepare(void)
{
	return pthread_key_create(&exit_key, give_back_ring) == 0;
}

static void raise_ring_limit(struct wire_region *region, uint32_t wanted)
{
	uint32_t limit = wire_load(&region->ring_limit);
	while (limit < wanted)
		limit = __sync_val_compare_and_swap(&region->ring_limit, limit, wanted);
}

/* A server with a thread per request would otherwise make a system call for each. */
static bool expose_ring(struct wire_region *region, uint32_t index)
{
	static bool is_exposed[WIRE_RINGS];
	if (!is_exposed[index])
		is_exposed[index] = mapping_expose(&region->rings[index], sizeof(struct wire_ring));
	return is_exposed[index];
}

/* The ring is at most half full, so this cannot be dropped. */
static void sign_ring(struct wire_ring *ring)
{
	pid_t tid = gettid();
	ring->position = (uintptr_t)&thread.position;
	ring->origin = (uintptr_t)&thread.origin;
	thread.owes_landmark = false; /* if to an earlier node */
	ring->tid = tid;
	ring->pulse = (struct wire_pulse){ .client_fd = -1 };
	thread.pulse = hunt_orders()->threshold_ticks ? &ring->pulse : NULL;
	record_start(WIRE_HEADER(.type = WIRE_THREAD), WIRE_SHORT_RECORD)->integer = tid;
	wire_commit(&thread.writer, WIRE_SHORT_RECORD);
}

/* A ring that its last owner left mostly full is passed over until the node has caught up. */
static bool try_ring(struct wire_region *region, uint32_t index)
{
	uint32_t *owner = &region->ring_owners[index];
	if (!wire_claim(owner, identity_slot(thread.identity) + 1))
		return false;

	struct wire_ring *ring = &region->rings[index];
	if (!expose_ring(region, index) ||
	    wire_load(&ring->head) - wire_load(&ring->tail) > WIRE_RING_BYTES / 2) {
		wire_store(owner, 0);
		return false;
	}
	raise_ring_limit(region, index + 1);
	thread.writer = wire_writer_of(ring);
	thread.ring_index = index;
	sign_ring(ring);

	int saved_errno = errno;
	pthread_setspecific(exit_key, owner);
	errno = saved_errno;
	return true;
}

static bool take_ring(struct wire_region *region)
{
	for (uint32_t index = 0; thread.identity && index < WIRE_RINGS; index++) {
		if (try_ring(region, index))
			return true;
	}
	return false;
}

bool thread_restock(void)
{
	struct wire_region *region = process.region;
	bool is_leased = lease_holds(wire_ticks(process.clock));
	uint64_t identity = is_leased ? process_join() : wire_load(process.identity);
	if (!is_same_process(thread.identity, identity)) {
		/* What it has, if anything, is its parent's, or an earlier node's. */
		thread_forget_ring();
		thread.next_id = thread.id_limit = 0;
	}
	thread.identity = identity;
	thread.header_bits = WIRE_HEADER(.service = identity_service(identity),
	                                 .process = identity_slot(identity));
	if (thread.id_limit - thread.next_id < IDS_PER_STRETCH) {
		thread.next_id =
			wire_load(&region->id_base) + wire_add(&region->ids_used, IDS_PER_STOCK);
		thread.id_limit = thread.next_id + IDS_PER_STOCK;
	}
	return is_leased &&
	       (thread.writer.ring || (agent_may_call_system() && take_ring(region))) &&
	       wire_find_room(&thread.writer, STRETCH_BYTES);
}

struct wire_trace thread_new_trace(void)
{
	thread_make_room();
	uint64_t salt = wire_load(&process.region->trace_salt);
	return (struct wire_trace){ wire_mix(thread.next_id ^ salt), wire_mix(thread.next_id) };
}

void record_drop(struct wire_trace trace)
{
	if (!process.region)
		return;
	wire_store(wire_loss_bucket(process.region, trace), wire_ticks(process.clock));
	wire_add(&process.region->dropped, 1);
}
