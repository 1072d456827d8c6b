/* Spans in the order of their arrival: adding them, and following. */
#include "store/embedded/state.h"

#include <stdio.h>

/* Ends a step of following early when spans are very large. */
#define FOLLOW_MAX_UNPACKED_BYTES (32 << 20)

struct addition {
	VEC(struct block) blocks;
};

static int append_blocks(sqlite3 *connection, void *context, struct error *err)
{
	struct addition *addition = context;
	int rc = 0;
	for (size_t i = 0; !rc && i < addition->blocks.count; i++)
		rc = shelf_append(connection, SHELF_SPANS, &addition->blocks.items[i], err);
	return rc;
}

int embedded_add_spans(struct store *store, const struct span *spans, size_t count,
                       struct error *err)
{
	struct database *database = embedded_of(store)->database;
	int rc = database_check_room(database, err);
	if (rc)
		return rc;
	struct addition addition = { 0 };
	for (size_t done = 0; done < count; done += BLOCK_MAX_ITEMS)
		vec_push(&addition.blocks,
		         block_of_spans(spans + done, MIN(count - done, BLOCK_MAX_ITEMS)));
	rc = database_write(database, append_blocks, &addition, err);
	vec_for_each(block, &addition.blocks)
		block_free(block);
	vec_free(&addition.blocks);
	return rc;
}

struct following {
	struct embedded *embedded;
	int64_t last_seen; /* the number of a span */
	struct store_share share;
	size_t max_spans;
	struct span_batch *out;
	size_t span_count;
	int64_t unpacked_bytes;
};

static int follow_block(struct following *following, sqlite3 *connection, struct block_facts facts,
                        struct error *err)
{
	struct contents contents = { 0 };
	int rc = embedded_load(following->embedded, connection, SHELF_SPANS, facts.id, &contents,
	                       err);
	struct span_batch *out = following->out;
	size_t count_before = out->spans.count;
	int64_t number = facts.id - facts.count;
	vec_for_each(span, &contents.batch.spans) {
		if (++number > following->last_seen &&
		    store_share_holds(following->share, span->trace))
			vec_push(&out->spans, *span);
	}
	if (out->spans.count > count_before) {
		arena_adopt(&out->arena, &contents.batch.arena);
		following->span_count += out->spans.count - count_before;
		following->unpacked_bytes += facts.unpacked_bytes;
	}
	if (!rc)
		following->last_seen = facts.id;
	contents_free(&contents);
	return rc;
}

static int follow_blocks(sqlite3 *connection, void *context, struct error *err)
{
	struct following *following = context;
	struct statement blocks = sql_prepare(
		connection,
		"SELECT " BLOCK_FACTS " FROM span_blocks WHERE id > %" PRId64 " ORDER BY id",
		following->last_seen);
	int rc = 0;
	while (!rc && following->span_count < following->max_spans &&
	       following->unpacked_bytes < FOLLOW_MAX_UNPACKED_BYTES && sql_next(&blocks))
		rc = follow_block(following, connection, block_facts_of(&blocks), err);
	return sql_close_after(&blocks, rc, err);
}

int embedded_follow(struct store *store, struct store_cursor *cursor, struct store_share share,
                    size_t max_spans, struct span_batch *out, struct error *err)
{
	struct following following = {
		.embedded = embedded_of(store),
		.share = share,
		.max_spans = max_spans,
		.out = out,
	};
	struct slice text = { cursor->text, strnlen(cursor->text, sizeof(cursor->text)) };
	if (text.length && (!slice_to_int(text, &following.last_seen) || following.last_seen < 0))
		return error_set(err, -EINVAL, "\"%.*s\" is no cursor of this store",
		                 SLICE_ARGS(text));
	int rc = database_read(following.embedded->database, follow_blocks, &following, err);
	snprintf(cursor->text, sizeof(cursor->text), "%" PRId64, following.last_seen);
	return rc;
}
