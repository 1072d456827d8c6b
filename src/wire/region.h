/* The region: the one piece of memory that a node shares with all the processes it traces.
 *
 * It is a sealed, sparse memfd, so it has no name, cannot shrink, outlives a process that crashes,
 * and vanishes with its last user. Processes help themselves to what they need with atomic
 * operations, and never wait for the node. Any process can write anywhere, so both sides check
 * every number that they read. All zeroes is the empty state of every table. */
#pragma once

#include <sys/mman.h>
#include <sys/stat.h>

#include "wire/clock.h"
#include "wire/flows.h"
#include "wire/hunt.h"
#include "wire/probes.h"
#include "wire/queries.h"
#include "wire/ring.h"
#include "wire/usage.h"

/* "PID:FD:INODE": the node, its descriptor for the region, and the inode that this must have. The
 * command inherits the descriptor under the same number. */
#define WIRE_REGION_VARIABLE "PYTHIA_REGION"

/* The memfd's name goes on with "PID_NAMESPACE:PID:START_TICKS" of its node. No process can change
 * that, and the list of its mappings shows it. */
#define WIRE_REGION_NAME "pythia:"

#define WIRE_MAGIC UINT64_C(0x6e6f696765527950)
#define WIRE_VERSION 7 /* of everything in this folder */

#define WIRE_RINGS 2048
#define WIRE_PROCESSES 4096
#define WIRE_SERVICES 256
#define WIRE_POINTS 65536
#define WIRE_LOSS_BUCKETS 16384
#define WIRE_NAME_BUCKETS 262144
#define WIRE_NAME_WORDS (2 * 1024 * 1024)
#define WIRE_NAME_MAX 512

/* Two point numbers stand for no point. */
enum {
	WIRE_POINT_UNREGISTERED, /* its gate is always open, so that the site calls in */
	WIRE_POINT_REFUSED,      /* a table was full; its gate is always shut */
	WIRE_POINT_FIRST,
};

/* Interned text, known by the index of its first word in `name_words`; 0 is no name. */
struct wire_name {
	uint32_t points[2]; /* the numbers of the span and of the variable of this name, or 0 */
	uint32_t length;
	char text[];
};

enum wire_place_flag {
	WIRE_PLACE_LISTED = 1 << 0, /* set last */
	WIRE_PLACE_VARIABLE = 1 << 1,
	WIRE_PLACE_SKELETON = 1 << 2,
	WIRE_PLACE_CALL = 1 << 3, /* the agent's, to another process */
};

/* What a service says about one of its points. */
struct wire_place {
	uint64_t location; /* the file's name << 32 | the line; of the first site */
	uint32_t name;
	uint32_t flags; /* enum wire_place_flag */
};

/* Point numbers are common to all services, so a process can change service without renumbering
 * its sites. All processes of a service read the same gates, whenever they start. */
struct wire_service {
	uint8_t gates[WIRE_POINTS];
	uint32_t revision; /* grows after `places` has changed */
	struct wire_place places[WIRE_POINTS];
};

/* A process takes a slot by setting `pid`, and sets `serial` last. The node frees it. */
struct wire_process {
	uint32_t pid;
	uint32_t serial; /* larger for processes that came later; a program after exec is new */
	uint32_t service;
	uint32_t executable;    /* a name */
	uint64_t pid_namespace; /* the inode of /proc/self/ns/pid */
	/* A futex: the serial of the last one here that the node has dealt with. It may have done
	 * so only after that one had ended. */
	uint32_t greeted;
	uint32_t forked_from;        /* the id of the process whose agent it has a copy of; or 0 */
	uint64_t plea, granted_plea; /* each a union wire_plea; the node writes the second */
};

/* The same in every version. */
struct wire_greeting {
	uint64_t magic;
	uint32_t version;
	uint32_t strangers; /* processes whose library has another version */
};

struct wire_region { /* NOLINT(clang-analyzer-optin.performance.Padding): cache lines */
	/* Written by the node. */
	struct wire_greeting greeting;
	uint32_t clock;              /* enum wire_clock */
	uint64_t lease_ticks;        /* nothing is recorded after this */
	uint64_t id_base;            /* random; span ids count up from it */
	uint64_t trace_salt;         /* random */
	wire_flag patches_newcomers; /* a program waits for that before it starts */
	wire_flag is_only_queried;   /* no request is recorded */
	uint8_t measuring_gate;      /* the requests in which threads read their own usage */

	/* Counted up by processes. */
	_Alignas(WIRE_CACHE_LINE) uint64_t ids_used;
	uint64_t dropped;
	uint32_t refused; /* sites and processes that found a table full */
	uint32_t serials_used, points_used, name_words_used;
	uint32_t ring_limit; /* no ring from here on has been used */

	uint64_t loss_ticks[WIRE_LOSS_BUCKETS]; /* when a trace in this bucket last lost a record */
	uint32_t ring_owners[WIRE_RINGS];       /* a process's slot plus one; 0 if free */
	struct wire_process processes[WIRE_PROCESSES];
	uint32_t service_names[WIRE_SERVICES];
	uint32_t name_buckets[WIRE_NAME_BUCKETS];
	uint32_t name_words[WIRE_NAME_WORDS];
	struct wire_probe probes[WIRE_PROBES];
	struct wire_flows flows;
	struct wire_queries queries;
	struct wire_hunt hunt;

	/* A process makes accessible only those of these that it uses. */
	struct wire_service services[WIRE_SERVICES];
	struct wire_ring rings[WIRE_RINGS];
	struct wire_tallies tallies[WIRE_RINGS];
};

/* Released with munmap(); NULL on failure. It is left out of core dumps, which would fill it. */
static inline struct wire_region *wire_region_map(int fd, int protection)
{
	void *memory = mmap(NULL, sizeof(struct wire_region), protection, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return NULL;
	madvise(memory, sizeof(struct wire_region), MADV_DONTDUMP);
	return memory;
}

/* For wire_process.pid_namespace; 0 if unknown. */
static inline uint64_t wire_pid_namespace(void)
{
	struct stat file;
	return stat("/proc/self/ns/pid", &file) ? 0 : file.st_ino;
}

#define WIRE_NAME_WORDS_FOR(length) ((sizeof(struct wire_name) + (length) + 3) / 4)

/* NULL unless a name of any allowed length would fit there. */
static inline struct wire_name *wire_name_at(struct wire_region *region, uint32_t name)
{
	if (!name || name > WIRE_NAME_WORDS - WIRE_NAME_WORDS_FOR(WIRE_NAME_MAX))
		return NULL;
	return (struct wire_name *)&region->name_words[name];
}

static inline void wire_name_copy(struct wire_region *region, uint32_t name,
                                  char text[static WIRE_NAME_MAX + 1])
{
	const struct wire_name *entry = wire_name_at(region, name);
	uint32_t length = entry ? wire_load(&entry->length) : 0;
	length = length < WIRE_NAME_MAX ? length : WIRE_NAME_MAX;
	if (entry)
		memcpy(text, entry->text, length);
	text[length] = '\0';
}

/* Whether an installed query names it. */
static inline bool wire_place_is_advised(struct wire_region *region, struct wire_place place)
{
	if (!wire_load(&region->queries.revision))
		return false;
	char name[WIRE_NAME_MAX + 1];
	wire_name_copy(region, place.name, name);
	const struct advice_set *set = &region->queries.set;
	return place.flags & WIRE_PLACE_VARIABLE ? wire_advice_observing(set, name)
	                                         : wire_advice_for(set, name);
}

static inline uint64_t *wire_loss_bucket(struct wire_region *region, struct wire_trace trace)
{
	return &region->loss_ticks[wire_trace_hash(trace) % WIRE_LOSS_BUCKETS];
}
