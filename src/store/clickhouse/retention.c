#include "store/clickhouse/retention.h"

#include "store/clickhouse/citations.h"
#include "store/clickhouse/pace.h"

#define FORGETTING_INTERVAL_NS (600 * NS_PER_S)
#define DELETION_PATIENCE_NS (5 * NS_PER_S)
/* A shard that is over its share of the size is cut to this much of it, to leave some time. */
#define TARGET_FILL 0.8
/* With so many hours left, the rest of an hour is not worth a rewrite. */
#define PLENTY_NS (4 * PARTITION_NS)

#define ACTIVE_PARTS "FROM system.parts WHERE active AND database = currentDatabase()"
#define HOURLY_PARTS                                                                               \
	ACTIVE_PARTS " AND table IN ('blocks', 'traces', 'requests') AND partition != '0'"

struct upkeep {
	pthread_mutex_t lock;
	struct pace *forgetting; /* for each shard */
};

struct round {
	struct clickhouse *self;
	struct store_retention retention;
};

struct upkeep *upkeep_new(size_t shard_count)
{
	struct upkeep *upkeep = NEW(struct upkeep, 1);
	pthread_mutex_init(&upkeep->lock, NULL);
	upkeep->forgetting = NEW(struct pace, shard_count);
	for (size_t i = 0; i < shard_count; i++)
		upkeep->forgetting[i] =
			(struct pace){ .interval_ns = FORGETTING_INTERVAL_NS, .burst = 1 };
	return upkeep;
}

void upkeep_free(struct upkeep *upkeep)
{
	pthread_mutex_destroy(&upkeep->lock);
	free(upkeep->forgetting);
	free(upkeep);
}

/* Returns 1 if deletions are still going on after the time. */
static int await_deletions(struct shard *shard, int64_t patience_ns, struct error *err)
{
	for (int64_t deadline_ns = monotonic_ns() + patience_ns;; sleep_ns(20 * NS_PER_MS)) {
		int64_t pending;
		int rc = shard_select_numbers(shard, &pending, 1, err,
		                              "SELECT count() FROM system.mutations "
		                              "WHERE database = currentDatabase() AND is_done = 0");
		if (rc || !pending || monotonic_ns() >= deadline_ns)
			return rc ?: pending > 0;
	}
}

static int drop_before(struct clickhouse *self, struct shard *shard, int64_t before_ns,
                       struct error *err)
{
	static const char *const tables[] = { "blocks", "traces", "requests" };
	bool divides_an_hour = before_ns % PARTITION_NS;
	struct buffer hours = { 0 };
	int rc = shard_select(shard, &hours, err,
	                      "SELECT DISTINCT toInt64OrZero(partition) AS number " HOURLY_PARTS
	                      " AND number < %" PRId64,
	                      before_ns / PARTITION_NS);
	if (!rc && (hours.length || divides_an_hour))
		rc = citations_rescue(self, shard, before_ns, err);
	for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
		for (struct slice rows = buffer_slice(&hours); rows.length && !rc;)
			rc = shard_execute(shard, err, "ALTER TABLE %s DROP PARTITION %" PRId64,
			                   tables[i], binary_take_signed(&rows));
		if (!rc && divides_an_hour)
			rc = shard_execute(shard, err,
			                   "ALTER TABLE %s DELETE "
			                   "WHERE is_cited = 0 AND arrived_ns < %" PRId64,
			                   tables[i], before_ns);
	}
	buffer_free(&hours);
	return rc;
}

/* Returns 1 if there were any. */
static int forget_before(struct shard *shard, int64_t before_ns, struct error *err)
{
	trace_ids ids = { 0 };
	int rc = citations_list_older(shard, before_ns, &ids, err);
	if (!rc && ids.count)
		rc = citations_forget(shard, &ids, before_ns, err) ?: 1;
	vec_free(&ids);
	return rc;
}

/* The functions below return 1 if they have started a deletion. */

static int limit_age(const struct round *round, size_t index, struct error *err)
{
	struct shard *shard = &round->self->shards[index];
	struct pace *forgetting = &round->self->upkeep->forgetting[index];
	int64_t hour_ns = round->retention.drop_before_ns / PARTITION_NS * PARTITION_NS;
	int rc = 0;
	if (round->retention.drop_cited_before_ns && !pace_wait_ns(forgetting))
		rc = forget_before(shard, round->retention.drop_cited_before_ns, err);
	if (rc > 0)
		pace_take_turn(forgetting);
	if (rc >= 0 && hour_ns > 0)
		return drop_before(round->self, shard, hour_ns, err) ?: rc;
	return rc;
}

static int drop_oldest(struct clickhouse *self, struct shard *shard, double part, struct error *err)
{
	int64_t times_ns[2]; /* of the last block that goes, and of the newest */
	int rc = shard_select_numbers(shard, times_ns, ARRAY_LEN(times_ns), err,
	                              "SELECT quantileExactWeighted(%.4f)(arrived_ns, size), "
	                              "max(arrived_ns) FROM blocks WHERE is_cited = 0",
	                              part);
	if (rc)
		return rc;
	int64_t before_ns = part < 1 && times_ns[0] ? times_ns[0] + 1 : unix_ns();
	if (times_ns[1] - before_ns > PLENTY_NS)
		before_ns += PARTITION_NS - before_ns % PARTITION_NS;
	return drop_before(self, shard, before_ns, err) ?: 1;
}

static int forget_oldest(struct shard *shard, double part, struct error *err)
{
	int64_t last_ns;
	int rc = shard_select_numbers(
		shard, &last_ns, 1, err,
		"SELECT quantileExact(%.4f)(latest) FROM (SELECT max(cited_ns) "
		"AS latest FROM citations GROUP BY trace_high, trace_low)",
		part);
	return rc ?: forget_before(shard, last_ns + 1, err);
}

static int limit_size(const struct round *round, size_t index, struct error *err)
{
	struct shard *shard = &round->self->shards[index];
	double share = (double)round->retention.max_bytes / (double)round->self->shard_count;
	int64_t total, hourly;
	int rc = shard_select_numbers(shard, &total, 1, err,
	                              "SELECT sum(bytes_on_disk) " ACTIVE_PARTS);
	if (rc || (double)total <= share)
		return rc;
	rc = shard_select_numbers(shard, &hourly, 1, err,
	                          "SELECT sum(bytes_on_disk) " HOURLY_PARTS);
	if (rc)
		return rc;

	double excess = (double)total - TARGET_FILL * share;
	if (hourly) {
		rc = drop_oldest(round->self, shard, MIN(excess / (double)hourly, 1), err);
		excess -= (double)hourly;
	}
	if (rc >= 0 && excess > (1 - TARGET_FILL) * share)
		return forget_oldest(shard, MIN(excess / (double)MAX(total - hourly, 1), 1), err)
		               ?: rc;
	return rc;
}

/* While a deletion is going on, the sizes are not yet what they will be. */
static int maintain_shard(void *context, size_t index, struct error *err)
{
	const struct round *round = context;
	struct shard *shard = &round->self->shards[index];
	int rc = limit_age(round, index, err);
	if (rc >= 0)
		rc = await_deletions(shard, rc ? DELETION_PATIENCE_NS : 0, err);
	if (rc || !round->retention.max_bytes)
		return MIN(rc, 0);
	rc = limit_size(round, index, err);
	if (rc > 0)
		rc = await_deletions(shard, DELETION_PATIENCE_NS, err);
	return MIN(rc, 0);
}

int clickhouse_maintain(struct store *store, struct store_retention retention, struct error *err)
{
	struct round round = { clickhouse_of(store), retention };
	pthread_mutex_lock(&round.self->upkeep->lock);
	int rc = clickhouse_on_shards(round.self, maintain_shard, &round, err);
	pthread_mutex_unlock(&round.self->upkeep->lock);
	return rc;
}

int clickhouse_usage(struct store *store, struct store_usage *out, struct error *err)
{
	struct clickhouse *self = clickhouse_of(store);
	struct buffer reply = { 0 };
	/* In later versions a subquery may be null, which would change how it is encoded. */
	const char *sql =
		"SELECT assumeNotNull((SELECT sum(bytes_on_disk) " ACTIVE_PARTS ")), "
		"assumeNotNull((SELECT sum(span_count) FROM blocks WHERE is_cited = 0)), "
		"assumeNotNull((SELECT sum(rows) " ACTIVE_PARTS " AND table = 'requests')), "
		"assumeNotNull((SELECT uniqExact(trace_high, trace_low) FROM citations))";
	int rc = clickhouse_select_all(self, sql, &reply, err);
	for (struct slice rows = buffer_slice(&reply); rows.length;) {
		out->bytes += binary_take_unsigned(&rows);
		out->spans += binary_take_unsigned(&rows);
		out->requests += binary_take_unsigned(&rows);
		out->cited_traces += binary_take_unsigned(&rows);
	}
	out->damaged_blocks = self->damaged_blocks;
	buffer_free(&reply);
	return rc;
}
