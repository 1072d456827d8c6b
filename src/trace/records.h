/* The first step of assembly: from one trace's records to spans whose ids are unique. */
#pragma once

#include "base/map.h"
#include "trace/repairs.h"

/* A zeroed one is ready, and can be reused from trace to trace. */
struct records {
	VEC(struct span *) spans; /* in: the records; out: the spans, edited in place */
	struct map by_id;         /* out: (id, 0) to an index into `spans` */
	struct map server_halves; /* (id shared with a client, endpoint or 0) to an index */
};

/* Merges repeats and fragments, and gives new ids to server spans that share their client's and to
 * different spans that collide. Merged attributes go into `arena`. */
void records_merge(struct records *records, struct arena *arena, struct repairs *repairs);
void records_free(struct records *records);
