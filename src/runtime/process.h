/* This process as the node knows it: set up when the library is loaded, read by any thread. */
#pragma once

#include "wire/agent.h"
#include "wire/region.h"

#define PROCESS_JOINING UINT64_MAX

struct process {
	struct wire_region *region; /* NULL without a node: then nothing else is set */
	enum wire_clock clock;
	uint32_t service;
	uint32_t executable; /* a name */
	/* 0 until it has a slot. The word is zero again in any child, even one made by clone() or
	 * _Fork(), which run no fork handlers. Threads watch it for changes. */
	uint64_t *identity;
};

extern __attribute__((visibility("hidden"))) struct process process;
extern __attribute__((visibility("hidden"))) struct wire_agent agent;

/* Takes a slot if the process has none yet. Returns its identity, or 0 on failure. */
uint64_t process_join(void);

/* Tells the node and the threads that `service` has changed. */
void process_announce_service(void);

/* An identity is the service << 48 | the slot << 32 | the serial. */
static inline uint32_t identity_serial(uint64_t identity)
{
	return (uint32_t)identity;
}

static inline uint16_t identity_slot(uint64_t identity)
{
	return (uint16_t)(identity >> 32);
}

static inline uint8_t identity_service(uint64_t identity)
{
	return (uint8_t)(identity >> 48);
}
