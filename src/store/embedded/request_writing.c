/* Adds request rows, and takes out those that they replace, so that no read need look for repeats.
 *
 * Searching every block for every row would cost more as the store grows. But an earlier row was
 * made of some of the same spans, so it is either recent, or starts while the later one runs. */
#include "store/embedded/state.h"

#include "base/units.h"

#define RECENT_ROWS (1 << 17)
#define MAX_OLDER_ROWS (1 << 22) /* bounds the cost when a sender's clock stands still */
#define MARGIN_NS NS_PER_S

struct stretch {
	int64_t first_ns, last_ns;
};

struct replacement {
	struct embedded *embedded;
	struct wanted wanted;
	VEC(struct stretch) stretches; /* in which the new rows run; apart, and in order */
	struct block block;
	struct sifter sifter;
	VEC(struct block_facts) suspects;
};

static int64_t saturating_add(int64_t a, int64_t b)
{
	int64_t sum = 0;
	if (__builtin_add_overflow(a, b, &sum))
		return b < 0 ? INT64_MIN : INT64_MAX;
	return sum;
}

static int compare_starts(const void *left, const void *right)
{
	const struct request_row *a = left;
	const struct request_row *b = right;
	return COMPARE(a->start_ns, b->start_ns);
}

/* Rows must come in order of start. */
static void add_stretch(struct replacement *replacement, const struct request_row *row)
{
	int64_t end_ns = saturating_add(row->start_ns, MAX(row->duration_ns, 0));
	struct stretch stretch = { saturating_add(row->start_ns, -MARGIN_NS),
		                   saturating_add(end_ns, MARGIN_NS) };
	struct stretch *last =
		replacement->stretches.count ? vec_last(&replacement->stretches) : NULL;
	if (last && stretch.first_ns <= last->last_ns)
		last->last_ns = MAX(last->last_ns, stretch.last_ns);
	else
		vec_push(&replacement->stretches, stretch);
}

static bool overlaps(const struct replacement *replacement, struct block_facts facts)
{
	vec_for_each(stretch, &replacement->stretches) {
		if (stretch->last_ns >= facts.first_start_ns)
			return stretch->first_ns <= facts.last_start_ns;
	}
	return false;
}

/* Lowers *recent_id to the oldest block that it has looked at. */
static int suspect_recent(struct replacement *replacement, sqlite3 *connection, int64_t *recent_id,
                          struct error *err)
{
	struct statement blocks = sql_prepare(connection, "SELECT " BLOCK_FACTS
	                                                  " FROM request_blocks ORDER BY id DESC");
	for (int64_t rows = 0; rows < RECENT_ROWS && sql_next(&blocks);) {
		struct block_facts facts = block_facts_of(&blocks);
		if (sifter_passes(&replacement->sifter, facts.id))
			vec_push(&replacement->suspects, facts);
		rows += facts.count;
		*recent_id = facts.id;
	}
	return sql_close(&blocks, err);
}

static int suspect_older(struct replacement *replacement, sqlite3 *connection, int64_t recent_id,
                         struct error *err)
{
	struct time_range range = { replacement->stretches.items[0].first_ns,
		                    vec_last(&replacement->stretches)->last_ns };
	/* The plus makes SQLite choose by start, and not walk all ids. */
	struct statement blocks =
		sql_prepare(connection,
	                    "SELECT " BLOCK_FACTS " FROM request_blocks WHERE %s AND +id < %" PRId64
	                    " ORDER BY +id DESC",
	                    block_overlap(range).sql, recent_id);
	for (int64_t rows = 0; rows < MAX_OLDER_ROWS && sql_next(&blocks);) {
		struct block_facts facts = block_facts_of(&blocks);
		if (!overlaps(replacement, facts))
			continue;
		if (sifter_passes(&replacement->sifter, facts.id))
			vec_push(&replacement->suspects, facts);
		rows += facts.count;
	}
	return sql_close(&blocks, err);
}

static int rewrite(sqlite3 *connection, struct block_facts old, const struct request_row *rows,
                   size_t count, struct error *err)
{
	int rc = shelf_remove(connection, SHELF_REQUESTS, old.id, old.id, err);
	if (rc || !count)
		return rc;
	struct block block = block_of_requests(rows, count);
	block.facts.id = old.id;
	block.facts.first_arrival_ns = old.first_arrival_ns;
	block.facts.last_arrival_ns = old.last_arrival_ns;
	rc = shelf_insert(connection, SHELF_REQUESTS, &block, err);
	block_free(&block);
	return rc;
}

static int remove_replaced(struct replacement *replacement, sqlite3 *connection,
                           struct block_facts facts, struct error *err)
{
	struct contents contents = { 0 };
	int rc = embedded_load(replacement->embedded, connection, SHELF_REQUESTS, facts.id,
	                       &contents, err);
	struct request_row *rows = contents.requests.rows.items;
	size_t kept = 0;
	for (size_t i = 0; i < contents.requests.rows.count; i++) {
		if (wanted_number(&replacement->wanted, rows[i].trace) == MAP_MISSING)
			rows[kept++] = rows[i];
	}
	if (!rc && kept < contents.requests.rows.count)
		rc = rewrite(connection, facts, rows, kept, err);
	contents_free(&contents);
	return rc;
}

static int replace(sqlite3 *connection, void *context, struct error *err)
{
	struct replacement *replacement = context;
	replacement->suspects.count = 0;
	replacement->sifter = sifter_open(connection, SHELF_REQUESTS, &replacement->wanted);
	int64_t recent_id = INT64_MIN;
	int rc = suspect_recent(replacement, connection, &recent_id, err);
	if (!rc)
		rc = suspect_older(replacement, connection, recent_id, err);
	sifter_close(&replacement->sifter);
	for (size_t i = 0; !rc && i < replacement->suspects.count; i++)
		rc = remove_replaced(replacement, connection, replacement->suspects.items[i], err);
	return rc ? rc : shelf_append(connection, SHELF_REQUESTS, &replacement->block, err);
}

static int put_block(struct embedded *embedded, const struct request_row *rows, size_t count,
                     struct error *err)
{
	struct replacement replacement = { .embedded = embedded };
	struct request_row *latest = NEW(struct request_row, count);
	for (size_t i = 0; i < count; i++)
		latest[wanted_add(&replacement.wanted, rows[i].trace)] = rows[i];
	count = replacement.wanted.numbers.count;
	array_sort(latest, count, sizeof(*latest), compare_starts);
	for (size_t i = 0; i < count; i++)
		add_stretch(&replacement, &latest[i]);
	replacement.block = block_of_requests(latest, count);
	free(latest);

	int rc = database_write(embedded->database, replace, &replacement, err);
	wanted_free(&replacement.wanted);
	vec_free(&replacement.stretches);
	vec_free(&replacement.suspects);
	block_free(&replacement.block);
	return rc;
}

int embedded_put_requests(struct store *store, const struct request_row *rows, size_t count,
                          struct error *err)
{
	struct embedded *embedded = embedded_of(store);
	int rc = database_check_room(embedded->database, err);
	for (size_t done = 0; !rc && done < count; done += BLOCK_MAX_ITEMS)
		rc = put_block(embedded, rows + done, MIN(count - done, BLOCK_MAX_ITEMS), err);
	return rc;
}
