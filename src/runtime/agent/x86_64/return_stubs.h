/* A function that is probed at its entry returns through a stub, of which each return address has
 * its own. */
#pragma once

#include "runtime/agent/probe.h"
#include "runtime/agent/x86_64/stubs.h"

#define RETURN_STUB_TRIES 16

ALWAYS_INLINE size_t return_stub_index(uint64_t address, uint64_t attempt)
{
	return ((address * 0x9e3779b97f4a7c15 >> 32) + attempt) % LAYOUT_RETURN_STUBS;
}

ALWAYS_INLINE uint64_t return_stub_at(size_t index)
{
	return (uintptr_t)stubs_for_returns + index * WIRE_STUB_BYTES;
}

/* 0 if the table is full. */
static inline uint64_t return_stub_for(uint64_t address)
{
	for (uint64_t attempt = 0; attempt < RETURN_STUB_TRIES; attempt++) {
		size_t index = return_stub_index(address, attempt);
		uint64_t *entry = &probe_return_addresses[index];
		if (UNLIKELY(!wire_load(entry)))
			__sync_bool_compare_and_swap(entry, 0, address);
		if (LIKELY(wire_load(entry) == address))
			return return_stub_at(index);
	}
	return 0;
}

ALWAYS_INLINE bool is_stub(uint64_t address)
{
	return address - (uintptr_t)stubs_for_calls <
	       (WIRE_SLOTS + LAYOUT_RETURN_STUBS) * WIRE_STUB_BYTES;
}
