#include "store/clickhouse/commits.h"

#include "store/clickhouse/blocks.h"
#include "store/clickhouse/pace.h"

#define COMMIT_INTERVAL_NS (100 * NS_PER_MS)
#define COMMIT_BURST 50

/* On the stack of a thread that waits until it is done. */
struct caller {
	const struct span *spans;
	size_t count;
	struct error *err;
	int rc;
	bool is_done;
};

typedef VEC(struct caller *) caller_list;

struct commits {
	pthread_mutex_t lock;
	pthread_cond_t finished;
	caller_list waiting;
	bool has_leader;
	struct pace pace; /* the leader's */
};

struct commit {
	struct clickhouse *self;
	caller_list callers;
};

struct commits *commits_new(void)
{
	struct commits *commits = NEW(struct commits, 1);
	pthread_mutex_init(&commits->lock, NULL);
	pthread_cond_init(&commits->finished, NULL);
	commits->pace = (struct pace){ .interval_ns = COMMIT_INTERVAL_NS, .burst = COMMIT_BURST };
	return commits;
}

void commits_free(struct commits *commits)
{
	pthread_mutex_destroy(&commits->lock);
	pthread_cond_destroy(&commits->finished);
	vec_free(&commits->waiting);
	free(commits);
}

static void add_lane(struct block_rows *rows, const struct commit *commit, size_t lane)
{
	VEC(struct span) spans = { 0 };
	vec_for_each(caller, &commit->callers) {
		const struct span *end = (*caller)->spans + (*caller)->count;
		for (const struct span *span = (*caller)->spans; span < end; span++) {
			if (clickhouse_lane_of(commit->self, span->trace) == lane)
				vec_push(&spans, *span);
		}
	}
	block_rows_add(rows, lane, spans.items, spans.count);
	vec_free(&spans);
}

static int write_shard(void *context, size_t shard, struct error *err)
{
	struct commit *commit = context;
	struct clickhouse *self = commit->self;
	struct block_rows rows = { 0 };
	for (size_t lane = shard; lane < clickhouse_lane_count(self); lane += self->shard_count)
		add_lane(&rows, commit, lane);
	return block_rows_send(&rows, self, &self->shards[shard], err);
}

/* Is called with the lock, and lets go of it while it waits and writes. */
static void lead(struct clickhouse *self)
{
	struct commits *commits = self->commits;
	commits->has_leader = true;
	pthread_mutex_unlock(&commits->lock);
	sleep_ns(pace_wait_ns(&commits->pace));
	pace_take_turn(&commits->pace);

	pthread_mutex_lock(&commits->lock);
	struct commit commit = { self, commits->waiting };
	commits->waiting = (caller_list){ 0 };
	pthread_mutex_unlock(&commits->lock);

	struct error err;
	int rc = clickhouse_on_shards(self, write_shard, &commit, &err);

	pthread_mutex_lock(&commits->lock);
	vec_for_each(caller, &commit.callers) {
		if (rc)
			*(*caller)->err = err;
		(*caller)->rc = rc;
		(*caller)->is_done = true;
	}
	vec_free(&commit.callers);
	commits->has_leader = false;
	pthread_cond_broadcast(&commits->finished);
}

int clickhouse_add_spans(struct store *store, const struct span *spans, size_t count,
                         struct error *err)
{
	struct clickhouse *self = clickhouse_of(store);
	struct commits *commits = self->commits;
	struct caller caller = { .spans = spans, .count = count, .err = err };
	pthread_mutex_lock(&commits->lock);
	vec_push(&commits->waiting, &caller);
	while (!caller.is_done) {
		if (commits->has_leader)
			pthread_cond_wait(&commits->finished, &commits->lock);
		else
			lead(self);
	}
	pthread_mutex_unlock(&commits->lock);
	return caller.rc;
}
