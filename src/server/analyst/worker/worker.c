#include "server/analyst/worker/worker.h"

#include "base/clock.h"
#include "server/analyst/bookmark.h"
#include "server/analyst/trouble.h"
#include "server/analyst/worker/ledger.h"
#include "server/analyst/worker/lobby.h"

#define BATCH_SPANS 16384
#define TRICKLE_SPANS 1024 /* a store may give less than a batch though it has more */
#define IDLE_NS (100 * NS_PER_MS)
#define RELEASE_EVERY_NS (250 * NS_PER_MS)
#define SAVE_EVERY_NS NS_PER_S

/* Where a batch began. */
struct round {
	uint64_t number;
	struct store_cursor cursor;
};

struct worker {
	struct server *server;
	struct store_share share;
	struct lobby lobby;
	struct ledger ledger;

	bool has_resumed;
	struct store_cursor cursor;
	VEC(struct round) rounds; /* back to that of the trace that has waited longest */
	uint64_t round_count;
	struct bookmark saved;
	int64_t caught_up_ns, released_ns;

	struct metric *spans, *rows, *recomputed, *cut, *overflowed, *hurried;
	struct metric *behind, *waiting_bytes, *cpu;
};

static int resume(struct worker *worker, struct error *err)
{
	int rc = bookmark_load(worker->ledger.store, worker->share, &worker->saved, err);
	worker->has_resumed = !rc;
	worker->cursor = worker->saved.cursor;
	worker->ledger.recall.newest_ns = worker->saved.newest_start_ns;
	worker->ledger.recall.newest_forgotten_ns = worker->saved.newest_start_ns;
	return rc;
}

static int follow(struct worker *worker, bool *is_caught_up, struct error *err)
{
	struct span_batch batch = { 0 };
	struct store_cursor next = worker->cursor;
	int rc = store_follow(worker->ledger.store, &next, worker->share, BATCH_SPANS, &batch, err);
	if (!rc && batch.spans.count) {
		vec_push(&worker->rounds, (struct round){ ++worker->round_count, worker->cursor });
		lobby_add(&worker->lobby, &batch, worker->round_count, monotonic_ns());
		metric_add(worker->spans, (double)batch.spans.count);
	}
	if (!rc)
		worker->cursor = next;
	*is_caught_up = !rc && batch.spans.count < TRICKLE_SPANS;
	span_batch_free(&batch);
	return rc;
}

static int release(struct worker *worker, struct error *err)
{
	int64_t now_ns = monotonic_ns();
	if (now_ns - worker->released_ns < RELEASE_EVERY_NS &&
	    worker->lobby.bytes <= LOBBY_MAX_BYTES)
		return 0;
	worker->released_ns = now_ns;
	worker->ledger.now_ns = unix_ns();
	size_t early = lobby_release(&worker->lobby, now_ns, ledger_enter, &worker->ledger);
	metric_add(worker->hurried, (double)early);
	return ledger_settle(&worker->ledger, err);
}

/* Every span before it is in a row, once the ledger is settled. */
static struct store_cursor safe_cursor(struct worker *worker)
{
	uint64_t oldest =
		worker->lobby.traces.count ? worker->lobby.traces.items[0].first_round : UINT64_MAX;
	size_t done = 0;
	while (done < worker->rounds.count && worker->rounds.items[done].number < oldest)
		done++;
	vec_remove_first(&worker->rounds, done);
	return worker->rounds.count ? worker->rounds.items[0].cursor : worker->cursor;
}

static int save(struct worker *worker, bool is_last, struct error *err)
{
	struct bookmark bookmark = {
		.saved_ns = unix_ns(),
		.behind_ns = monotonic_ns() - worker->caught_up_ns,
		.newest_start_ns = worker->ledger.recall.newest_ns,
		.cursor = safe_cursor(worker),
	};
	bool has_news = strcmp(bookmark.cursor.text, worker->saved.cursor.text) != 0 ||
	                MAX(bookmark.behind_ns, worker->saved.behind_ns) > SAVE_EVERY_NS;
	int64_t age_ns = llabs(bookmark.saved_ns - worker->saved.saved_ns);
	if (!is_last && age_ns < (has_news ? SAVE_EVERY_NS : BOOKMARK_HEARTBEAT_NS))
		return 0;
	int rc = bookmark_save(worker->ledger.store, worker->share, &bookmark, err);
	if (!rc)
		worker->saved = bookmark;
	return rc;
}

static int step(struct worker *worker, bool *is_caught_up, struct error *err)
{
	int rc = worker->has_resumed ? 0 : resume(worker, err);
	/* While rows cannot be written, no more spans are taken in. */
	rc = rc ?: ledger_settle(&worker->ledger, err) ?: follow(worker, is_caught_up, err);
	if (*is_caught_up)
		worker->caught_up_ns = monotonic_ns();
	return rc ?: release(worker, err) ?: save(worker, false, err);
}

static void show(struct worker *worker)
{
	metric_set(worker->rows, (double)worker->ledger.written_count);
	metric_set(worker->recomputed, (double)worker->ledger.recomputed_count);
	metric_set(worker->cut, (double)worker->ledger.cut_count);
	metric_set(worker->overflowed, (double)worker->ledger.maker.overflow_count);
	metric_set(worker->behind, (double)(monotonic_ns() - worker->caught_up_ns) / NS_PER_S);
	metric_set(worker->waiting_bytes, (double)worker->lobby.bytes);
	metric_set(worker->cpu, (double)thread_cpu_ns() / NS_PER_S);
}

static void run(void *context)
{
	struct worker *worker = context;
	struct trouble trouble = { .task = "writing request rows" };
	struct error err;
	worker->caught_up_ns = monotonic_ns();
	for (int64_t pause_ns = 0; server_wait(worker->server, pause_ns);) {
		bool is_caught_up = false;
		int rc = step(worker, &is_caught_up, &err);
		trouble_note(&trouble, rc, &err);
		show(worker);
		pause_ns = rc ? NS_PER_S : is_caught_up * IDLE_NS;
	}
	if (worker->has_resumed && !trouble.is_present)
		trouble_note(&trouble, save(worker, true, &err), &err);
}

static void stop(void *context)
{
	struct worker *worker = context;
	lobby_free(&worker->lobby);
	ledger_free(&worker->ledger);
	vec_free(&worker->rounds);
	free(worker);
}

static void add_metrics(struct worker *worker, struct metrics *all)
{
	worker->spans = metrics_counter(all, "pythia_worker_spans_total",
	                                "Spans that the worker has read.");
	worker->rows =
		metrics_counter(all, "pythia_worker_requests_total", "Request rows written.");
	worker->recomputed = metrics_counter(all, "pythia_worker_recomputed_traces_total",
	                                     "Traces read again, for a late span.");
	worker->cut = metrics_counter(all, "pythia_worker_cut_traces_total",
	                              "Traces with more spans than are read.");
	worker->overflowed = metrics_counter(all, "pythia_worker_overflow_requests_total",
	                                     "Requests of types beyond the cap.");
	worker->hurried = metrics_counter(all, "pythia_worker_hurried_traces_total",
	                                  "Traces that could not wait for more spans.");
	worker->behind = metrics_gauge(all, "pythia_worker_behind_seconds",
	                               "Since the worker last had read all spans.");
	worker->waiting_bytes = metrics_gauge(all, "pythia_worker_waiting_bytes",
	                                      "Spans that wait for the rest of their trace.");
	worker->cpu =
		metrics_counter(all, "pythia_worker_cpu_seconds_total", "The worker's CPU time.");
}

void worker_start(struct server *server)
{
	const struct server_options *options = server_options(server);
	struct worker *worker = NEW(struct worker, 1);
	worker->server = server;
	worker->share = (struct store_share){ options->share_index, options->share_count };
	worker->ledger.store = server_store(server);
	add_metrics(worker, server_metrics(server));
	server_add_task(server, run, worker);
	server_at_stop(server, stop, worker);
}
