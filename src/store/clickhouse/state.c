#include "store/clickhouse/state.h"

#include "base/clock.h"
#include "base/workers.h"
#include "store/codec/span_block.h"

struct outcome {
	int rc;
	struct error err;
};

struct errand {
	int (*work)(void *context, size_t shard, struct error *err);
	void *context;
	struct outcome *outcomes;
};

struct question {
	struct clickhouse *self;
	const char *sql;
	struct buffer *replies;
};

int64_t clickhouse_take_stamps(struct clickhouse *self, size_t count)
{
	int64_t next_ns = self->next_stamp_ns;
	int64_t first_ns;
	do {
		int64_t now_ns = unix_ns();
		/* A clock that was far ahead, and has been set right, must not keep its hold. */
		bool is_just_behind = now_ns < next_ns && next_ns - now_ns < NS_PER_S;
		first_ns = is_just_behind ? next_ns : now_ns;
	} while (!atomic_compare_exchange_weak(&self->next_stamp_ns, &next_ns,
	                                       first_ns + (int64_t)count));
	return first_ns;
}

static void run_errand(void *context, size_t shard)
{
	struct errand *errand = context;
	struct outcome *outcome = &errand->outcomes[shard];
	outcome->rc = errand->work(errand->context, shard, &outcome->err);
}

int clickhouse_on_shards(struct clickhouse *self,
                         int (*work)(void *context, size_t shard, struct error *err), void *context,
                         struct error *err)
{
	struct errand errand = { work, context, NEW(struct outcome, self->shard_count) };
	workers_run(self->shard_count, run_errand, &errand);
	int rc = 0;
	for (size_t i = 0; i < self->shard_count && !rc; i++) {
		rc = errand.outcomes[i].rc;
		if (rc)
			*err = errand.outcomes[i].err;
	}
	free(errand.outcomes);
	return rc;
}

static int ask(void *context, size_t shard, struct error *err)
{
	struct question *question = context;
	return shard_select(&question->self->shards[shard], &question->replies[shard], err, "%s",
	                    question->sql);
}

int clickhouse_select_all(struct clickhouse *self, const char *sql, struct buffer *out,
                          struct error *err)
{
	struct question question = { self, sql, NEW(struct buffer, self->shard_count) };
	int rc = clickhouse_on_shards(self, ask, &question, err);
	for (size_t i = 0; i < self->shard_count; i++) {
		if (!rc)
			buffer_append(out, buffer_slice(&question.replies[i]));
		buffer_free(&question.replies[i]);
	}
	free(question.replies);
	return rc;
}

int clickhouse_decode(struct clickhouse *self, struct slice block, struct span_batch *out,
                      struct error *err)
{
	int rc = span_block_decode(block, out, err);
	self->damaged_blocks += rc == -EBADMSG;
	return rc == -EBADMSG ? 0 : rc;
}

int clickhouse_select_blocks(struct shard *shard, const int64_t *stamps, size_t count,
                             struct buffer *out, struct error *err)
{
	struct buffer condition = { 0 };
	sql_append_arrived_in(&condition, stamps, count);
	int rc = shard_select(shard, out, err, "SELECT spans FROM blocks WHERE %s", condition.data);
	buffer_free(&condition);
	return rc;
}
