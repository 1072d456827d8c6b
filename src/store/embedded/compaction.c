/* Merges runs of small neighbouring blocks, which compress poorly and slow every scan. Each pass
 * has a budget, so under heavy traffic it falls behind, and catches up when that eases. */
#include "store/embedded/state.h"

#include "base/units.h"

#define MAX_UNPACKED_BYTES (4 << 20)
/* A block expires with its newest item, so this is how much too long the others may stay. */
#define MAX_ARRIVAL_SPREAD_NS (600 * NS_PER_S)

static const struct pass {
	enum shelf shelf;
	int64_t small_count; /* blocks with fewer items are merged */
	int64_t budget;      /* in items for each round of maintenance */
} passes[COMPACTION_PASS_COUNT] = {
	{ SHELF_SPANS, 256, 1 << 20 },
	{ SHELF_SPANS, BLOCK_MAX_ITEMS / 2, 1 << 16 },
	{ SHELF_REQUESTS, BLOCK_MAX_ITEMS / 2, 1 << 20 },
};

struct run {
	VEC(int64_t) ids;
	struct block_facts sum;
	bool is_open; /* it reaches the end of the shelf, so it may yet grow */
};

struct merging {
	struct embedded *embedded;
	const struct pass *pass;
	int64_t after_id;
	/* Set by a step. */
	int64_t next_after_id, merged_count;
	bool is_at_end;
};

static bool fits(const struct run *run, struct block_facts facts)
{
	return run->sum.count + facts.count <= BLOCK_MAX_ITEMS &&
	       run->sum.unpacked_bytes + facts.unpacked_bytes <= MAX_UNPACKED_BYTES &&
	       facts.last_arrival_ns - run->sum.first_arrival_ns <= MAX_ARRIVAL_SPREAD_NS;
}

static void extend(struct run *run, struct block_facts facts)
{
	if (!run->ids.count)
		run->sum = (struct block_facts){ .first_arrival_ns = facts.first_arrival_ns };
	vec_push(&run->ids, facts.id);
	run->sum.id = facts.id;
	run->sum.count += facts.count;
	run->sum.unpacked_bytes += facts.unpacked_bytes;
	run->sum.last_arrival_ns = MAX(run->sum.last_arrival_ns, facts.last_arrival_ns);
}

/* The next run of two blocks or more; failing that, what is open at the end. */
static int find_run(struct merging *merging, sqlite3 *connection, struct run *run,
                    struct error *err)
{
	struct statement blocks = sql_prepare(connection,
	                                      "SELECT " BLOCK_FACTS
	                                      " FROM %s_blocks WHERE id > %" PRId64 " ORDER BY id",
	                                      shelf_name(merging->pass->shelf), merging->after_id);
	run->is_open = true;
	while (sql_next(&blocks)) {
		struct block_facts facts = block_facts_of(&blocks);
		bool is_small = facts.count < merging->pass->small_count;
		if (run->ids.count && !(is_small && fits(run, facts))) {
			if (run->ids.count > 1) {
				run->is_open = false;
				break;
			}
			merging->next_after_id = run->sum.id;
			run->ids.count = 0;
		}
		if (is_small)
			extend(run, facts);
		else
			merging->next_after_id = facts.id;
	}
	return sql_close(&blocks, err);
}

static int replace_run(sqlite3 *connection, enum shelf shelf, const struct run *run,
                       const struct contents *contents, struct error *err)
{
	struct block block = block_of_contents(shelf, contents);
	block.facts.id = run->sum.id;
	block.facts.first_arrival_ns = run->sum.first_arrival_ns;
	block.facts.last_arrival_ns = run->sum.last_arrival_ns;
	int rc = shelf_remove(connection, shelf, run->ids.items[0], run->sum.id, err);
	if (!rc)
		rc = shelf_insert(connection, shelf, &block, err);
	block_free(&block);
	return rc;
}

/* A damaged block stays as it is, so that the spans around it keep their numbers. */
static int merge_run(struct merging *merging, sqlite3 *connection, const struct run *run,
                     struct error *err)
{
	enum shelf shelf = merging->pass->shelf;
	struct contents contents = { 0 };
	int rc = 0;
	bool is_sound = true;
	for (size_t i = 0; !rc && is_sound && i < run->ids.count; i++) {
		size_t before = contents.batch.spans.count + contents.requests.rows.count;
		int64_t id = run->ids.items[i];
		rc = embedded_load(merging->embedded, connection, shelf, id, &contents, err);
		is_sound = contents.batch.spans.count + contents.requests.rows.count > before;
		if (!is_sound || !run->is_open)
			merging->next_after_id = id;
	}
	if (!rc && is_sound)
		rc = replace_run(connection, shelf, run, &contents, err);
	contents_free(&contents);
	return rc;
}

static int merge_next(sqlite3 *connection, void *context, struct error *err)
{
	struct merging *merging = context;
	struct run run = { 0 };
	merging->next_after_id = merging->after_id;
	int rc = find_run(merging, connection, &run, err);
	if (!rc && run.ids.count > 1)
		rc = merge_run(merging, connection, &run, err);
	merging->merged_count = run.sum.count;
	merging->is_at_end = run.is_open;
	vec_free(&run.ids);
	return rc;
}

int embedded_compact(struct embedded *embedded, struct error *err)
{
	for (size_t i = 0; i < ARRAY_LEN(passes); i++) {
		struct merging merging = { .embedded = embedded, .pass = &passes[i] };
		for (int64_t spent = 0; spent < passes[i].budget && !merging.is_at_end;
		     spent += merging.merged_count) {
			merging.after_id = embedded->compacted_ids[i];
			int rc = database_write(embedded->database, merge_next, &merging, err);
			if (rc)
				return rc;
			embedded->compacted_ids[i] = merging.next_after_id;
		}
	}
	return 0;
}
