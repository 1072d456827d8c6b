/* Drops what is too old or too much, and gives the space back. The work is done in short steps, so
 * that senders are not kept waiting, and the log stays small enough for a nearly full disk. */
#include "store/embedded/citations.h"
#include "store/embedded/trace_index.h"

#define DROPS_PER_STEP 64
#define VACUUM_PAGES_PER_STEP 512

struct pages {
	int64_t used_bytes, free_bytes;
};

static int count_pages(sqlite3 *connection, void *context, struct error *err)
{
	struct statement counts = sql_prepare(
		connection,
		"SELECT (page_count - freelist_count) * page_size, freelist_count * page_size"
		" FROM pragma_page_count, pragma_freelist_count, pragma_page_size");
	struct pages *pages = context;
	*pages = (struct pages){ 0 };
	if (sql_next(&counts))
		*pages = (struct pages){ sql_integer(&counts, 0), sql_integer(&counts, 1) };
	return sql_close(&counts, err);
}

struct oldest {
	enum shelf shelf;
	int64_t id, arrival_ns; /* the id is 0 if there is no ordinary block */
};

struct dropping {
	struct embedded *embedded;
	struct store_retention retention;
	struct wanted cited;
	bool has_read_citations, has_dropped;
	struct oldest current;
	struct map stuck; /* by shelf and id: blocks on which a step has failed */
};

static int find_oldest(sqlite3 *connection, struct oldest *out, struct error *err)
{
	int rc = 0;
	for (enum shelf shelf = 0; !rc && shelf < SHELF_COUNT; shelf++) {
		struct statement first = sql_prepare(connection,
		                                     "SELECT id, last_arrival_ns FROM %s_blocks "
		                                     "WHERE id > 0 ORDER BY id LIMIT 1",
		                                     shelf_name(shelf));
		if (sql_next(&first) && (!out->id || sql_integer(&first, 1) < out->arrival_ns))
			*out = (struct oldest){ shelf, sql_integer(&first, 0),
				                sql_integer(&first, 1) };
		rc = sql_close(&first, err);
	}
	return rc;
}

static int drop_block(struct dropping *dropping, sqlite3 *connection, struct oldest block,
                      struct error *err)
{
	dropping->has_dropped = true;
	dropping->current = block;
	if (map_get(&dropping->stuck, block.shelf, block.id) != MAP_MISSING)
		return shelf_abandon(connection, block.shelf, block.id, err);
	int rc = dropping->has_read_citations ? 0
	                                      : citations_load(connection, &dropping->cited, err);
	dropping->has_read_citations = true;
	if (!rc)
		rc = citations_save(dropping->embedded, connection, &dropping->cited, block.shelf,
		                    block.id, err);
	return rc ? rc : shelf_remove(connection, block.shelf, block.id, block.id, err);
}

/* Expired citations go before any block, so that nothing is saved for them. */
static int drop_one(struct dropping *dropping, sqlite3 *connection, struct error *err)
{
	struct store_retention retention = dropping->retention;
	int rc = citations_drop_oldest(connection, retention.drop_cited_before_ns,
	                               &dropping->has_dropped, err);
	if (rc || dropping->has_dropped)
		return rc;

	struct pages pages = { 0 };
	struct oldest oldest = { 0 };
	rc = count_pages(connection, &pages, err);
	if (!rc)
		rc = find_oldest(connection, &oldest, err);
	if (rc)
		return rc;
	/* The last tenth is left for what arrives before the next round. */
	uint64_t target_bytes = retention.max_bytes - retention.max_bytes / 10;
	bool is_too_large = target_bytes && (uint64_t)pages.used_bytes > target_bytes;
	if (oldest.id && (is_too_large || oldest.arrival_ns < retention.drop_before_ns))
		return drop_block(dropping, connection, oldest, err);
	if (is_too_large)
		return citations_drop_oldest(connection, INT64_MAX, &dropping->has_dropped, err);
	return 0;
}

static int drop_some(sqlite3 *connection, void *context, struct error *err)
{
	struct dropping *dropping = context;
	dropping->cited = (struct wanted){ 0 };
	dropping->has_read_citations = false;
	dropping->has_dropped = true;
	int rc = 0;
	for (int i = 0; !rc && dropping->has_dropped && i < DROPS_PER_STEP; i++)
		rc = drop_one(dropping, connection, err);
	wanted_free(&dropping->cited);
	return rc;
}

/* Else one damaged page would stop retention for good. False if that has been tried already. */
static bool go_round_current(struct dropping *dropping)
{
	struct oldest block = dropping->current;
	uint32_t fresh = dropping->stuck.count;
	if (!block.id || map_get_or_add(&dropping->stuck, block.shelf, block.id, fresh) != fresh)
		return false;
	embedded_note_damage(dropping->embedded, block.shelf, block.id);
	return true;
}

int embedded_retain(struct embedded *embedded, struct store_retention retention, struct error *err)
{
	struct dropping dropping = { .embedded = embedded, .retention = retention };
	int rc = 0;
	do {
		rc = database_write(embedded->database, drop_some, &dropping, err);
		/* In a write of its own, so that damage to the index costs no block. The last step
		 * of maintenance meets that again, and reports it. */
		index_drop_empty_volumes(embedded, &(struct error){ 0 });
	} while (rc ? rc == -EBADMSG && go_round_current(&dropping) : dropping.has_dropped);
	map_free(&dropping.stuck);
	return rc;
}

static int vacuum_some(sqlite3 *connection, void *context, struct error *err)
{
	int rc = sql_run(connection, err, "PRAGMA incremental_vacuum(%d)", VACUUM_PAGES_PER_STEP);
	return rc ? rc : count_pages(connection, context, err);
}

/* Free pages are used again, and returning them means moving others, so a few are left alone. */
int embedded_shrink(struct embedded *embedded, uint64_t max_bytes, struct error *err)
{
	struct database *database = embedded->database;
	struct pages pages = { 0 };
	int rc = database_read(database, count_pages, &pages, err);
	struct error ignored;
	bool is_due = pages.free_bytes > pages.used_bytes / 8 ||
	              (max_bytes && (uint64_t)(pages.used_bytes + pages.free_bytes) > max_bytes) ||
	              database_check_room(database, &ignored);
	for (int64_t before = INT64_MAX;
	     !rc && is_due && pages.free_bytes && pages.free_bytes < before;) {
		before = pages.free_bytes;
		rc = database_write(database, vacuum_some, &pages, err);
	}
	int checkpointed = database_checkpoint(database, rc ? &ignored : err);
	return rc ? rc : checkpointed;
}
