#include "store/embedded/digest.h"

#include "store/codec/symbols.h"
#include "store/embedded/tally.h"

#define MIN_ROWS_PER_SUMMARY 32

enum digest_column {
	COLUMN_TOTALS,
	COLUMN_BUCKETS, /* for each summary their count, and each one's distance from the last */
	COLUMN_COUNTS,
	COLUMN_MEAN_WEIGHTS, /* which are nearly always the same, unlike their sums */
	DIGEST_COLUMN_COUNT,
};

static void put_summary(struct buffer *columns, struct map *symbols,
                        const struct group_summary *summary)
{
	struct buffer *totals = &columns[COLUMN_TOTALS];
	symbol_put(totals, symbols, summary->group);
	symbol_put(totals, symbols, summary->service);
	symbol_put(totals, symbols, summary->operation);
	column_put(totals, summary->count);
	column_put(totals, summary->failed_count);
	column_put(totals, summary->span_count);
	column_put_real(totals, summary->weight);
	column_put_real(totals, summary->failed_weight);
	column_put_real(totals, summary->mean_ns);
	column_put_real(totals, summary->cov);
	column_put(totals, summary->min_ns);
	column_put(totals, summary->max_ns);
	column_put(totals, summary->first_start_ns);
	column_put(totals, summary->last_start_ns);

	column_put(&columns[COLUMN_BUCKETS], summary->histogram.count);
	uint32_t last_index = 0;
	vec_for_each(bucket, &summary->histogram) {
		column_put(&columns[COLUMN_BUCKETS], bucket->index - last_index);
		column_put(&columns[COLUMN_COUNTS], bucket->count);
		column_put_real(&columns[COLUMN_MEAN_WEIGHTS],
		                bucket->weight / (double)bucket->count);
		last_index = bucket->index;
	}
}

void digest_encode(const struct request_row *rows, size_t count, struct buffer *out)
{
	struct tally tally = { .splits_groups = true };
	for (size_t i = 0; i < count; i++)
		tally_add_row(&tally, &rows[i]);
	struct group_summaries summaries = tally_finish(&tally);
	if (count >= MIN_ROWS_PER_SUMMARY * summaries.groups.count) {
		struct buffer columns[DIGEST_COLUMN_COUNT] = { 0 };
		struct map symbols = { 0 };
		column_put(&columns[COLUMN_TOTALS], summaries.groups.count);
		vec_for_each(summary, &summaries.groups)
			put_summary(columns, &symbols, summary);
		columns_pack(columns, DIGEST_COLUMN_COUNT, out);
		map_free(&symbols);
	}
	group_summaries_free(&summaries);
}

static struct group_summary take_summary(struct column *columns, struct known_symbols *symbols)
{
	struct column *totals = &columns[COLUMN_TOTALS];
	struct group_summary summary = { 0 };
	summary.group = symbol_take(totals, symbols);
	summary.service = symbol_take(totals, symbols);
	summary.operation = symbol_take(totals, symbols);
	summary.count = column_take(totals);
	summary.failed_count = column_take(totals);
	summary.span_count = column_take(totals);
	summary.weight = column_take_real(totals);
	summary.failed_weight = column_take_real(totals);
	summary.mean_ns = column_take_real(totals);
	summary.cov = column_take_real(totals);
	summary.min_ns = (int64_t)column_take(totals);
	summary.max_ns = (int64_t)column_take(totals);
	summary.first_start_ns = (int64_t)column_take(totals);
	summary.last_start_ns = (int64_t)column_take(totals);

	struct histogram_bucket bucket = { 0 };
	uint32_t bucket_count = column_take_count(&columns[COLUMN_BUCKETS]);
	vec_reserve(&summary.histogram, bucket_count);
	for (uint32_t i = 0; i < bucket_count; i++) {
		bucket.index += column_take(&columns[COLUMN_BUCKETS]);
		bucket.count = column_take(&columns[COLUMN_COUNTS]);
		bucket.weight =
			column_take_real(&columns[COLUMN_MEAN_WEIGHTS]) * (double)bucket.count;
		vec_push(&summary.histogram, bucket);
	}
	return summary;
}

static int decode(struct slice digest, struct group_summaries *out, struct error *err)
{
	struct column columns[DIGEST_COLUMN_COUNT];
	struct arena scratch = { 0 };
	struct known_symbols symbols = { 0 };
	int rc = columns_unpack(digest, columns, DIGEST_COLUMN_COUNT, &scratch, err);
	if (!rc) {
		for (uint32_t left = column_take_count(&columns[COLUMN_TOTALS]); left; left--)
			vec_push(&out->groups, take_summary(columns, &symbols));
		rc = columns_check_ends(columns, DIGEST_COLUMN_COUNT, err);
	}
	vec_free(&symbols.symbols);
	arena_free(&scratch);
	return rc;
}

bool digest_load(sqlite3 *connection, int64_t block_id, struct group_summaries *out)
{
	struct error ignored;
	struct statement row = sql_prepare(
		connection, "SELECT digest FROM request_data WHERE id = %" PRId64, block_id);
	bool is_sound = sql_next(&row) && !decode(sql_bytes(&row, 0), out, &ignored);
	return !sql_close(&row, &ignored) && is_sound;
}
