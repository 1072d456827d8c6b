/* Spans by trace: look-ups, and the traces of a time range. */
#include "store/embedded/state.h"

#include "store/collector.h"
#include "store/embedded/trace_index.h"

struct candidate {
	struct trace_id id;
	int64_t last_start_ns;
	size_t span_count;
};

struct lookup {
	struct embedded *embedded;
	struct wanted wanted;
	struct collector collector;
	struct map damaged; /* by id, since a range reads blocks twice */

	struct time_range range;
	VEC(struct candidate) candidates;
	struct map candidate_by_id;
	size_t candidate_span_count;
};

static int load(struct lookup *lookup, sqlite3 *connection, int64_t id, struct contents *out,
                struct error *err)
{
	int rc = embedded_load(lookup->embedded, connection, SHELF_SPANS, id, out, err);
	if (!rc && !out->batch.spans.count)
		map_set(&lookup->damaged, id, 0, 0);
	return rc;
}

static int collect_block(struct lookup *lookup, sqlite3 *connection, int64_t id, struct error *err)
{
	struct contents contents = { 0 };
	int rc = load(lookup, connection, id, &contents, err);
	vec_for_each(span, &contents.batch.spans) {
		if (wanted_number(&lookup->wanted, span->trace) != MAP_MISSING)
			collector_offer(&lookup->collector, span);
	}
	contents_free(&contents);
	return rc;
}

/* A pass over the blocks, from the newest to the oldest. */
struct descent {
	sqlite3 *connection;
	struct sifter sifter;
	int64_t next_id; /* those above it have been seen */
	size_t all_cut;  /* the count of cut traces at which none is left to read */
};

static bool has_room(const struct lookup *lookup, const struct descent *descent)
{
	return lookup->collector.cut->traces.count < descent->all_cut;
}

static int collect_numbers(struct lookup *lookup, struct descent *descent,
                           struct number_range range, struct error *err)
{
	int64_t beyond_id = 0; /* of the block that its last spans may have been merged into */
	int rc = sql_get(descent->connection, &beyond_id, err,
	                 "SELECT min(id) FROM span_blocks WHERE id >= %" PRId64, range.last);
	struct statement blocks =
		sql_prepare(descent->connection,
	                    "SELECT id FROM span_blocks WHERE id BETWEEN %" PRId64 " AND %" PRId64
	                    " ORDER BY id DESC",
	                    range.first, MIN(beyond_id ?: range.last, descent->next_id));
	while (!rc && has_room(lookup, descent) && sql_next(&blocks)) {
		int64_t id = sql_integer(&blocks, 0);
		descent->next_id = id - 1;
		if (sifter_passes(&descent->sifter, id))
			rc = collect_block(lookup, descent->connection, id, err);
	}
	return sql_close_after(&blocks, rc, err);
}

/* Newest first: a root ends last, so a trace that is cut keeps it. */
static int collect(sqlite3 *connection, void *context, struct error *err)
{
	struct lookup *lookup = context;
	number_ranges ranges = { 0 };
	index_search(connection, &lookup->wanted, &ranges);
	struct descent descent = {
		.connection = connection,
		.sifter = sifter_open(connection, SHELF_SPANS, &lookup->wanted),
		.next_id = INT64_MAX,
		.all_cut = lookup->collector.cut->traces.count + lookup->wanted.numbers.count,
	};
	int rc = 0;
	for (size_t i = 0; !rc && i < ranges.count && has_room(lookup, &descent); i++)
		rc = collect_numbers(lookup, &descent, ranges.items[i], err);
	sifter_close(&descent.sifter);
	vec_free(&ranges);
	return rc;
}

static int run(struct lookup *lookup, database_job *job, struct error *err)
{
	int rc = database_read(lookup->embedded->database, job, lookup, err);
	lookup->collector.cut->damaged_blocks += lookup->damaged.count;
	wanted_free(&lookup->wanted);
	collector_free(&lookup->collector);
	map_free(&lookup->damaged);
	vec_free(&lookup->candidates);
	map_free(&lookup->candidate_by_id);
	return rc;
}

int embedded_get_traces(struct store *store, const struct trace_id *ids, size_t count,
                        struct store_caps caps, struct span_batch *out, struct store_cut *cut,
                        struct error *err)
{
	struct lookup lookup = {
		.embedded = embedded_of(store),
		.collector = { .caps = caps, .out = out, .cut = cut },
	};
	for (size_t i = 0; i < count; i++)
		wanted_add(&lookup.wanted, ids[i]);
	return run(&lookup, collect, err);
}

static void note_candidate(struct lookup *lookup, const struct span *span)
{
	uint32_t fresh = lookup->candidates.count;
	uint32_t number =
		map_get_or_add(&lookup->candidate_by_id, span->trace.high, span->trace.low, fresh);
	if (number == fresh)
		vec_push(&lookup->candidates, (struct candidate){ span->trace, span->start_ns, 0 });
	struct candidate *candidate = &lookup->candidates.items[number];
	candidate->last_start_ns = MAX(candidate->last_start_ns, span->start_ns);
	if (candidate->span_count < lookup->collector.caps.spans_per_trace) {
		candidate->span_count++;
		lookup->candidate_span_count++;
	}
}

static int find_candidates(struct lookup *lookup, sqlite3 *connection, struct error *err)
{
	struct statement blocks = sql_prepare(
		connection, "SELECT id FROM span_blocks WHERE %s ORDER BY last_start_ns DESC",
		block_overlap(lookup->range).sql);
	size_t enough =
		MIN(lookup->collector.caps.spans, STORE_MAX_READ_BYTES / sizeof(struct span));
	int rc = 0;
	while (!rc && lookup->candidate_span_count <= enough && sql_next(&blocks)) {
		struct contents contents = { 0 };
		rc = load(lookup, connection, sql_integer(&blocks, 0), &contents, err);
		vec_for_each(span, &contents.batch.spans) {
			if (time_range_holds(lookup->range, span->start_ns))
				note_candidate(lookup, span);
		}
		contents_free(&contents);
	}
	return sql_close_after(&blocks, rc, err);
}

static int compare_latest_first(const void *left, const void *right)
{
	const struct candidate *a = left;
	const struct candidate *b = right;
	int order = COMPARE(b->last_start_ns, a->last_start_ns);
	return order ? order : COMPARE(b->id.low, a->id.low);
}

static int collect_range(sqlite3 *connection, void *context, struct error *err)
{
	struct lookup *lookup = context;
	int rc = find_candidates(lookup, connection, err);
	if (rc)
		return rc;
	vec_sort(&lookup->candidates, compare_latest_first);
	size_t span_count = 0;
	vec_for_each(candidate, &lookup->candidates) {
		if (span_count &&
		    span_count + candidate->span_count > lookup->collector.caps.spans) {
			lookup->collector.cut->is_full = true;
			break;
		}
		span_count += candidate->span_count;
		wanted_add(&lookup->wanted, candidate->id);
	}
	return collect(connection, lookup, err);
}

int embedded_read_range(struct store *store, struct time_range range, struct store_caps caps,
                        struct span_batch *out, struct store_cut *cut, struct error *err)
{
	struct lookup lookup = {
		.embedded = embedded_of(store),
		.collector = { .caps = caps, .out = out, .cut = cut },
		.range = range,
	};
	return run(&lookup, collect_range, err);
}
