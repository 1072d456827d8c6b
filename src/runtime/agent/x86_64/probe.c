/* This folder runs amid the program's live registers. It is compiled for general registers only,
 * and calls the rest of the library through stubs_call_keeping_vectors() alone.
 *
 * Each handler, in probe_*.c, takes the routine case by itself, where it calls nothing and so has
 * few registers to save. It leaves all others to a general one. */
#include "runtime/agent/probe.h"

#include <cpuid.h>

#include "runtime/agent/x86_64/frames.h"
#include "runtime/agent/x86_64/stubs.h"
#include "runtime/mapping.h"

_Static_assert(LAYOUT_SLOTS == WIRE_SLOTS && LAYOUT_STUB_BYTES == WIRE_STUB_BYTES, "");
_Static_assert(LAYOUT_SLOT_BYTES == sizeof(struct wire_slot), "");
_Static_assert(LAYOUT_FIRST_SLOT == offsetof(struct wire_agent, slots[0].resume), "");
_Static_assert(LAYOUT_THREAD_RECORDED == offsetof(struct thread, position.request.recorded), "");
_Static_assert(LAYOUT_THREAD_DEPTH == offsetof(struct thread, depth), "");
_Static_assert(LAYOUT_THREAD_AWAITED == offsetof(struct thread, awaited), "");

uint64_t probe_return_addresses[LAYOUT_RETURN_STUBS];
struct thread_calls *probe_calls_by_ring;

bool probes_prepare(void)
{
	unsigned features, unused;
	if (!__get_cpuid(1, &unused, &unused, &features, &unused) || !(features & bit_OSXSAVE))
		return false;
	agent.stubs = (uintptr_t)stubs_for_calls;
	agent.entry_handler = (uintptr_t)stubs_entry_handler;
	probe_calls_by_ring =
		probe_calls_by_ring ?: mapping_sparse(WIRE_RINGS * sizeof(*probe_calls_by_ring));
	return probe_calls_by_ring != NULL;
}
