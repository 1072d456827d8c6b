#include "store/embedded/trace_index.h"

#include "store/embedded/word_list.h"

#define PART_BITS 10
#define PARTS (1 << PART_BITS) /* a volume has so many buckets, and so many stripes */
#define STRIPE_SPANS (INDEX_VOLUME_SPANS / PARTS)
#define VOLUME_MAX (INT64_MAX / INDEX_VOLUME_SPANS - 1)

static uint32_t bucket_of(uint32_t hash)
{
	return hash >> (32 - PART_BITS);
}

static uint32_t word_of(uint32_t hash, int64_t block_id)
{
	return hash << PART_BITS | (uint32_t)(block_id / STRIPE_SPANS % PARTS);
}

static uint32_t hash_in(uint32_t word, uint32_t bucket)
{
	return bucket << (32 - PART_BITS) | word >> PART_BITS;
}

static uint32_t stripe_in(uint32_t word)
{
	return word % PARTS;
}

/* A row's id is its volume times PARTS, plus its bucket. */
int index_create(sqlite3 *connection, struct error *err)
{
	return sql_run(connection, err,
	               "CREATE TABLE span_index (id INTEGER PRIMARY KEY, words BLOB)");
}

struct volumes {
	int64_t first, end;
};

/* Those that have rows; none if that cannot be read. */
static struct volumes indexed_volumes(sqlite3 *connection)
{
	struct statement ends = sql_prepare(connection, "SELECT (SELECT min(id) FROM span_index),"
	                                                " (SELECT max(id) + 1 FROM span_index)");
	struct volumes volumes = { 0 };
	if (sql_next(&ends))
		volumes = (struct volumes){ sql_integer(&ends, 0) / PARTS,
			                    sql_integer(&ends, 1) / PARTS };
	sql_close(&ends, &(struct error){ 0 });
	bool is_sound =
		0 <= volumes.first && volumes.first <= volumes.end && volumes.end <= VOLUME_MAX;
	return is_sound ? volumes : (struct volumes){ 0 };
}

struct search {
	const struct wanted *wanted;
	bool is_bucket_wanted[PARTS];
	struct statement rows;
	number_ranges *out;
};

/* False if the row cannot be read. */
static bool mark_stripes(struct search *search, int64_t volume, uint32_t bucket, bool *stripes)
{
	struct slice words;
	sql_restart(&search->rows, volume * PARTS + bucket);
	if (!sql_next(&search->rows) || !word_list_open(sql_bytes(&search->rows, 0), &words))
		return false;
	for (size_t i = 0; i < word_count(words); i++) {
		uint32_t word = word_at(words, i);
		if (wanted_has_hash(search->wanted, hash_in(word, bucket)))
			stripes[stripe_in(word)] = true;
	}
	return true;
}

static void add_range(number_ranges *ranges, int64_t first, int64_t last)
{
	if (vec_last(ranges)->first - 1 == last)
		vec_last(ranges)->first = first;
	else
		vec_push(ranges, (struct number_range){ first, last });
}

static void search_volume(struct search *search, int64_t volume)
{
	bool stripes[PARTS] = { 0 };
	bool is_readable = true;
	for (uint32_t bucket = 0; is_readable && bucket < PARTS; bucket++) {
		if (search->is_bucket_wanted[bucket])
			is_readable = mark_stripes(search, volume, bucket, stripes);
	}
	for (int64_t stripe = PARTS - 1; stripe >= 0; stripe--) {
		int64_t first = volume * INDEX_VOLUME_SPANS + stripe * STRIPE_SPANS;
		if (stripes[stripe] || !is_readable)
			add_range(search->out, first, first + STRIPE_SPANS - 1);
	}
}

void index_search(sqlite3 *connection, const struct wanted *wanted, number_ranges *out)
{
	struct volumes volumes = indexed_volumes(connection);
	struct search search = {
		.wanted = wanted,
		.rows = sql_prepare(connection, "SELECT words FROM span_index WHERE id = ?"),
		.out = out,
	};
	vec_for_each(hash, &wanted->hash_list)
		search.is_bucket_wanted[bucket_of(*hash)] = true;

	vec_push(out, (struct number_range){ volumes.end * INDEX_VOLUME_SPANS, INT64_MAX });
	for (int64_t volume = volumes.end - 1; volume >= volumes.first; volume--)
		search_volume(&search, volume);
	add_range(out, INT64_MIN, volumes.first * INDEX_VOLUME_SPANS - 1); /* what was saved */
	sql_close(&search.rows, &(struct error){ 0 });
}

struct indexing {
	struct embedded *embedded;
	struct buffer buckets[PARTS];
	bool has_added;
};

static bool deal_list(struct indexing *indexing, int64_t id, struct slice list)
{
	struct slice hashes;
	if (!word_list_open(list, &hashes))
		return false;
	for (size_t i = 0; i < word_count(hashes); i++) {
		uint32_t hash = word_at(hashes, i);
		word_append(&indexing->buckets[bucket_of(hash)], word_of(hash, id));
	}
	return true;
}

/* For a block whose list is damaged. */
static int deal_spans(struct indexing *indexing, sqlite3 *connection, int64_t id, struct error *err)
{
	struct contents contents = { 0 };
	int rc = embedded_load(indexing->embedded, connection, SHELF_SPANS, id, &contents, err);
	struct hash_list hashes = { 0 };
	vec_for_each(span, &contents.batch.spans)
		hash_list_add(&hashes, span->trace);
	struct buffer list = hash_list_finish(&hashes);
	deal_list(indexing, id, buffer_slice(&list));
	buffer_free(&list);
	contents_free(&contents);
	return rc;
}

static int deal_volume(struct indexing *indexing, sqlite3 *connection, int64_t volume,
                       struct error *err)
{
	struct statement lists =
		sql_prepare(connection,
	                    "SELECT id, hashes FROM span_blocks LEFT JOIN span_hashes USING (id)"
	                    " WHERE id >= %" PRId64 " AND id < %" PRId64,
	                    volume * INDEX_VOLUME_SPANS, (volume + 1) * INDEX_VOLUME_SPANS);
	int rc = 0;
	while (!rc && sql_next(&lists)) {
		int64_t id = sql_integer(&lists, 0);
		if (!deal_list(indexing, id, sql_bytes(&lists, 1)))
			rc = deal_spans(indexing, connection, id, err);
	}
	return sql_close_after(&lists, rc, err);
}

static int add_volume(struct indexing *indexing, sqlite3 *connection, int64_t volume,
                      struct error *err)
{
	int rc = deal_volume(indexing, connection, volume, err);
	for (int bucket = 0; bucket < PARTS; bucket++) {
		struct buffer list = word_list_finish(&indexing->buckets[bucket]);
		if (!rc) {
			struct statement insert = sql_prepare(
				connection, "REPLACE INTO span_index VALUES (%" PRId64 ", ?)",
				volume * PARTS + bucket);
			sql_bind(&insert, buffer_slice(&list));
			rc = sql_finish(&insert, err);
		}
		buffer_free(&list);
	}
	return rc;
}

static int add_next_volume(sqlite3 *connection, void *context, struct error *err)
{
	struct indexing *indexing = context;
	int64_t next_id = 0, last_id = 0;
	int rc = sql_get(connection, &next_id, err,
	                 "SELECT min(id) FROM span_blocks WHERE id >= %" PRId64,
	                 indexed_volumes(connection).end * INDEX_VOLUME_SPANS);
	if (!rc)
		rc = sql_get(connection, &last_id, err, "SELECT max(id) FROM span_blocks");
	int64_t volume = next_id / INDEX_VOLUME_SPANS;
	indexing->has_added = !rc && next_id && volume < last_id / INDEX_VOLUME_SPANS;
	return indexing->has_added ? add_volume(indexing, connection, volume, err) : rc;
}

static int drop_empty_volumes(sqlite3 *connection, void *context, struct error *err)
{
	(void)context;
	int64_t first_number = 0;
	int rc = sql_get(connection, &first_number, err,
	                 "SELECT id - count + 1 FROM span_blocks WHERE id > 0 ORDER BY id LIMIT 1");
	int64_t kept_id = first_number ? first_number / INDEX_VOLUME_SPANS * PARTS : INT64_MAX;
	return rc
	               ?: sql_run(connection, err, "DELETE FROM span_index WHERE id < %" PRId64,
	                          kept_id);
}

int index_drop_empty_volumes(struct embedded *embedded, struct error *err)
{
	return database_write(embedded->database, drop_empty_volumes, NULL, err);
}

int index_update(struct embedded *embedded, struct error *err)
{
	struct indexing indexing = { .embedded = embedded, .has_added = true };
	int rc = index_drop_empty_volumes(embedded, err);
	while (!rc && indexing.has_added)
		rc = database_write(embedded->database, add_next_volume, &indexing, err);
	return rc;
}
