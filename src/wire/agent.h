/* The agent: the part of libpythia that a node steers from outside, through /proc/PID/mem.
 *
 * A patch is a five-byte jump to a detour, which lies on an island near its module. The detour
 * leads on to code in libpythia, which has unwind information. `pythia_agent` is the journal of all
 * that. It is private to its process and inherited by fork, so any node can undo what a dead one
 * left. A slot is written before its patch. Neither it nor its detour is ever given to another
 * address, since a thread may return through them at any later time. */
#pragma once

#include <stdint.h>

#include "wire/landmarks.h"

#define WIRE_AGENT_SYMBOL "pythia_agent"
/* void (int region_fd): joins that node, and leaves the outcome in `status`. It does not close the
 * descriptor. It may allocate and take libc's locks, so it needs a safe point. */
#define WIRE_AGENT_START_SYMBOL "pythia_agent_start"

#define WIRE_AGENT_VERSION 3
#define WIRE_SLOTS 32768
#define WIRE_STUB_BYTES 32
#define WIRE_ISLANDS 128
#define WIRE_HOOKS_MAX 64
#define WIRE_WINDOW_MAX 24
#define WIRE_MAPPINGS 2560 /* one for each ring, and some to spare */

enum wire_slot_kind {
	/* The detour runs what was moved, puts the callee's address at -16(%rsp), and jumps to this
	 * slot's stub. */
	WIRE_SLOT_CALL = 1,
	/* The detour puts the slot's number at -16(%rsp), as 64 bits, and jumps to `entry_handler`.
	 */
	WIRE_SLOT_ENTRY,
	/* The detour jumps to `hooks[probe]`, which calls `originals[probe]`. */
	WIRE_SLOT_HOOK,
};

struct wire_slot {
	/* Of a call: the address after it. Else: the moved instructions, and the way back. */
	uint64_t resume;
	uint32_t probe;   /* its number in the region; of a hook, an enum wire_hook */
	uint8_t kind;     /* enum wire_slot_kind */
	uint8_t length;   /* of the window */
	uint64_t address; /* of the window */
	uint64_t detour;
	uint8_t original[WIRE_WINDOW_MAX];
	uint64_t reserved;
};

struct wire_island {
	uint64_t address;
	uint32_t size, used;
};

/* Counts of the seccomp filters that the program installs under the agent's eyes. The agent makes
 * no system call until a node has found them all harmless. */
struct wire_filters {
	uint32_t begun, ended;
	uint32_t approved; /* written by nodes */
};

/* `pythia detach` sets it. The agent then records nothing, as if the lease had ended, and no node
 * places a patch, until the process joins another region. */
struct wire_dismissal {
	uint32_t by_pid; /* 0 unless it is dismissed */
	uint32_t by_uid;
	uint32_t is_done; /* every patch is gone, so a child need not make itself known */
};

/* Private memory that the agent has mapped for itself. */
struct wire_mapping {
	uint64_t address; /* set last */
	uint64_t size;
};

struct wire_agent {
	/* Written by the agent. */
	uint32_t version; /* the first word in every version */
	int32_t status;   /* of the last start: 0, or an errno */
	uint64_t stubs;   /* slot i's is WIRE_STUB_BYTES * i further on */
	uint64_t entry_handler;
	uint64_t hooks[WIRE_HOOKS_MAX];

	/* Written by nodes. */
	uint64_t originals[WIRE_HOOKS_MAX];
	uint32_t slot_count, island_count;
	struct wire_island islands[WIRE_ISLANDS];
	struct wire_slot slots[WIRE_SLOTS];

	/* Written by the agent: its process's in the region, which tells a slot that is out of
	 * date. */
	uint32_t serial;
	struct wire_filters filters;
	struct wire_dismissal dismissal;
	uint32_t mapping_count;
	struct wire_mapping mappings[WIRE_MAPPINGS];
	struct wire_landmark landmarks[WIRE_LANDMARK_COUNT];
};
