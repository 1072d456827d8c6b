/* Blocks of one kind, spans or request rows, in three tables: NAME_blocks has the facts,
 * NAME_hashes the traces and NAME_data the contents, so that a scan reads only what it needs.
 *
 * Items are numbered from 1 as they arrive, and a block's id is the number of its last. So a
 * cursor stays valid when neighbours are merged. A block with a negative id holds what was saved
 * of one cited trace from a block that was dropped. */
#pragma once

#include "store/embedded/hashes.h"
#include "store/embedded/sql.h"
#include "store/store.h"

#define BLOCK_MAX_ITEMS 8192

enum shelf {
	SHELF_SPANS,
	SHELF_REQUESTS,
	SHELF_COUNT,
};

struct block_facts {
	int64_t id, count, unpacked_bytes;
	int64_t first_arrival_ns, last_arrival_ns;
	int64_t first_start_ns, last_start_ns, max_duration_ns;
};

/* To be selected first, for block_facts_of(). */
#define BLOCK_FACTS                                                                                \
	"id, count, unpacked_bytes, first_arrival_ns, last_arrival_ns, first_start_ns, "           \
	"last_start_ns, max_duration_ns"

/* Ready to be stored. */
struct block {
	struct block_facts facts;
	struct buffer hashes, digest, data;
};

/* What blocks hold; only the member for their shelf is used. A zeroed one is empty and ready. */
struct contents {
	struct span_batch batch;
	struct request_rows requests;
};

const char *shelf_name(enum shelf shelf);
int shelf_create(sqlite3 *connection, enum shelf shelf, struct error *err);

/* Gives the block the next id, and the present as its time of arrival. */
int shelf_append(sqlite3 *connection, enum shelf shelf, struct block *block, struct error *err);
int shelf_insert(sqlite3 *connection, enum shelf shelf, const struct block *block,
                 struct error *err);
/* The blocks from one id up to and including another. */
int shelf_remove(sqlite3 *connection, enum shelf shelf, int64_t first_id, int64_t last_id,
                 struct error *err);
/* Forgets a block whose pages are too damaged to be freed. */
int shelf_abandon(sqlite3 *connection, enum shelf shelf, int64_t id, struct error *err);
/* Appends the block's items to `out`; -EBADMSG if it is damaged. */
int shelf_load(sqlite3 *connection, enum shelf shelf, int64_t id, struct contents *out,
               struct error *err);

/* Tells which blocks may hold wanted traces. In doubt it says yes, so it never fails. */
struct sifter {
	struct statement lists;
	const struct wanted *wanted;
};

struct sifter sifter_open(sqlite3 *connection, enum shelf shelf, const struct wanted *wanted);
bool sifter_passes(struct sifter *sifter, int64_t id);
void sifter_close(struct sifter *sifter);

struct block_facts block_facts_of(const struct statement *row);
/* An SQL condition for the blocks that may have a start in the range. */
struct overlap {
	char sql[96];
} block_overlap(struct time_range range);

/* These leave the id and the times of arrival 0. */
struct block block_of_spans(const struct span *spans, size_t count);
struct block block_of_requests(const struct request_row *rows, size_t count);
struct block block_of_contents(enum shelf shelf, const struct contents *contents);
void block_free(struct block *block);

void contents_free(struct contents *contents); /* leaves it empty and ready */
