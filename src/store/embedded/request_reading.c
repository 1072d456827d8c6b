/* Searches and summaries of request rows. */
#include "store/embedded/state.h"

#include "store/embedded/digest.h"
#include "store/embedded/tally.h"

#define MAX_STEPS_OF_ALL_GROUPS 2000000

static bool name_passes(const char *wanted, const struct symbol *name)
{
	return !wanted || strcmp(wanted, name->text) == 0;
}

static bool row_passes(const struct request_filter *filter, const struct request_row *row)
{
	return filter->outcome != (row->has_failed ? OUTCOME_SUCCEEDED : OUTCOME_FAILED) &&
	       time_range_holds(filter->range, row->start_ns) &&
	       (!filter->min_duration_ns || row->duration_ns >= filter->min_duration_ns) &&
	       (!filter->max_duration_ns || row->duration_ns <= filter->max_duration_ns) &&
	       name_passes(filter->group, row->group) &&
	       name_passes(filter->service, row->service) &&
	       name_passes(filter->operation, row->operation);
}

static bool some_may_pass(const struct request_filter *filter, const struct group_summary *part)
{
	return (!filter->min_duration_ns || part->max_ns >= filter->min_duration_ns) &&
	       (!filter->max_duration_ns || part->min_ns <= filter->max_duration_ns) &&
	       (filter->outcome != OUTCOME_FAILED || part->failed_count) &&
	       (filter->outcome != OUTCOME_SUCCEEDED || part->failed_count < part->count) &&
	       name_passes(filter->group, part->group) &&
	       name_passes(filter->service, part->service) &&
	       name_passes(filter->operation, part->operation);
}

struct searching {
	struct embedded *embedded;
	const struct request_search *search;
	size_t enough; /* one more than the end of the page */
	VEC(struct request_row) best;
	int64_t bar;           /* no row with a lower rank can be among them */
	struct contents block; /* kept for its memory */
};

static int64_t rank_of(enum request_order order, int64_t start_ns, int64_t duration_ns)
{
	return order == ORDER_NEWEST ? start_ns : duration_ns;
}

static void keep_best(struct searching *searching)
{
	enum request_order order = searching->search->order;
	request_rows_sort(searching->best.items, searching->best.count, order);
	if (searching->best.count < searching->enough)
		return;
	searching->best.count = searching->enough;
	const struct request_row *last = vec_last(&searching->best);
	searching->bar = rank_of(order, last->start_ns, last->duration_ns);
}

static bool is_worth_reading(const struct searching *searching, sqlite3 *connection, int64_t id)
{
	const struct request_search *search = searching->search;
	struct group_summaries digest = { 0 };
	bool is_worth = !digest_load(connection, id, &digest);
	vec_for_each(part, &digest.groups) {
		is_worth |=
			some_may_pass(&search->filter, part) &&
			rank_of(search->order, part->last_start_ns, part->max_ns) >= searching->bar;
	}
	group_summaries_free(&digest);
	return is_worth;
}

static int search_block(struct searching *searching, sqlite3 *connection, int64_t id,
                        struct error *err)
{
	const struct request_search *search = searching->search;
	struct contents *block = &searching->block;
	block->requests.rows.count = 0;
	int rc = embedded_load(searching->embedded, connection, SHELF_REQUESTS, id, block, err);
	vec_for_each(row, &block->requests.rows) {
		if (rank_of(search->order, row->start_ns, row->duration_ns) >= searching->bar &&
		    row_passes(&search->filter, row))
			vec_push(&searching->best, *row);
	}
	/* Sorting only now and then keeps a long page from costing its length for every block. */
	if (searching->best.count >= searching->enough + searching->enough / 4)
		keep_best(searching);
	return rc;
}

/* The most promising blocks come first, until no other can hold a better row. */
static int search_blocks(sqlite3 *connection, void *context, struct error *err)
{
	struct searching *searching = context;
	const struct request_search *search = searching->search;
	struct statement blocks = sql_prepare(
		connection, "SELECT id, %s FROM request_blocks WHERE %s ORDER BY 2 DESC",
		search->order == ORDER_NEWEST ? "last_start_ns" : "max_duration_ns",
		block_overlap(search->filter.range).sql);
	int rc = 0;
	while (!rc && sql_next(&blocks) && sql_integer(&blocks, 1) >= searching->bar) {
		int64_t id = sql_integer(&blocks, 0);
		if (is_worth_reading(searching, connection, id))
			rc = search_block(searching, connection, id, err);
	}
	return sql_close_after(&blocks, rc, err);
}

int embedded_find_requests(struct store *store, const struct request_search *search,
                           struct request_rows *out, struct error *err)
{
	size_t end = search->offset + search->limit;
	struct searching searching = {
		.embedded = embedded_of(store),
		.search = search,
		.enough = end + 1,
		.bar = INT64_MIN,
	};
	int rc = database_read(searching.embedded->database, search_blocks, &searching, err);
	keep_best(&searching);
	for (size_t i = search->offset; !rc && i < MIN(end, searching.best.count); i++)
		vec_push(&out->rows, searching.best.items[i]);
	out->has_more = searching.best.count > end;
	vec_free(&searching.best);
	contents_free(&searching.block);
	return rc;
}

struct summing {
	struct embedded *embedded;
	struct tally tally;
};

/* Whether only their names can tell the block's rows apart. */
static bool counts_as_whole(const struct tally *tally, struct block_facts facts)
{
	const struct request_filter *filter = &tally->request.filter;
	return !filter->min_duration_ns && !filter->max_duration_ns &&
	       filter->outcome == OUTCOME_ANY &&
	       time_range_holds(filter->range, facts.first_start_ns) &&
	       time_range_holds(filter->range, facts.last_start_ns) &&
	       tally_step_of(tally, facts.first_start_ns) ==
	               tally_step_of(tally, facts.last_start_ns);
}

static int check_size(const struct tally *tally, struct error *err)
{
	if (tally->summaries.groups.count * tally->request.step_count <= MAX_STEPS_OF_ALL_GROUPS)
		return 0;
	return error_set(err, -E2BIG,
	                 "too many groups for series of %zu steps; ask for fewer of either",
	                 tally->request.step_count);
}

static int sum_block(struct summing *summing, sqlite3 *connection, struct block_facts facts,
                     struct error *err)
{
	struct tally *tally = &summing->tally;
	struct group_summaries digest = { 0 };
	struct contents contents = { 0 };
	int rc = 0;
	if (counts_as_whole(tally, facts) && digest_load(connection, facts.id, &digest)) {
		vec_for_each(part, &digest.groups) {
			if (some_may_pass(&tally->request.filter, part))
				tally_add_summary(tally, part);
		}
	} else {
		rc = embedded_load(summing->embedded, connection, SHELF_REQUESTS, facts.id,
		                   &contents, err);
		vec_for_each(row, &contents.requests.rows) {
			if (row_passes(&tally->request.filter, row) && !check_size(tally, err))
				tally_add_row(tally, row);
		}
	}
	group_summaries_free(&digest);
	contents_free(&contents);
	return rc ? rc : check_size(tally, err);
}

static int sum_blocks(sqlite3 *connection, void *context, struct error *err)
{
	struct summing *summing = context;
	struct statement blocks =
		sql_prepare(connection, "SELECT " BLOCK_FACTS " FROM request_blocks WHERE %s",
	                    block_overlap(summing->tally.request.filter.range).sql);
	int rc = 0;
	while (!rc && sql_next(&blocks))
		rc = sum_block(summing, connection, block_facts_of(&blocks), err);
	return sql_close_after(&blocks, rc, err);
}

int embedded_summarize(struct store *store, const struct summary_request *request,
                       struct group_summaries *out, struct error *err)
{
	struct summing summing = { .embedded = embedded_of(store), .tally.request = *request };
	int rc = database_read(summing.embedded->database, sum_blocks, &summing, err);
	*out = tally_finish(&summing.tally);
	return rc;
}
