#include "server/local/local.h"

#include <pthread.h>

#include "base/text.h"
#include "base/units.h"
#include "formats/read.h"
#include "formats/write.h"
#include "server/analyst/trouble.h"
#include "server/fleet/routes.h"
#include "store/store.h"

#define STORE_EVERY_NS (250 * NS_PER_MS)
#define WAITING_BYTES_MAX ((size_t)32 << 20)

/* The traces of one observation, in OTLP, which owes nothing to the plane's memory. */
struct parcel {
	struct buffer bytes;
	size_t trace_count;
};

typedef VEC(struct parcel) parcel_list;

struct local_run {
	struct server *server;
	struct steering steering;

	pthread_mutex_t parcels_lock;
	parcel_list parcels;
	size_t waiting_bytes;
	uint64_t unstored_count;

	/* A new report waits here until a reader takes it, so the run never waits for one. */
	struct report *fresh;
	pthread_mutex_t readers_lock;
	struct report *current;
};

static void count_unstored(struct local_run *run, size_t count)
{
	__atomic_fetch_add(&run->unstored_count, count, __ATOMIC_RELAXED);
}

void local_run_add_traces(struct local_run *run, const struct trace *traces, size_t count)
{
	if (!count)
		return;
	if (__atomic_load_n(&run->waiting_bytes, __ATOMIC_RELAXED) > WAITING_BYTES_MAX) {
		count_unstored(run, count);
		return;
	}
	struct parcel parcel = { .trace_count = count };
	FILE *out = buffer_open(&parcel.bytes);
	trace_writer_find("otlp-proto")->write(out, traces, count);
	fclose(out);

	__atomic_fetch_add(&run->waiting_bytes, parcel.bytes.length, __ATOMIC_RELAXED);
	pthread_mutex_lock(&run->parcels_lock);
	vec_push(&run->parcels, parcel);
	pthread_mutex_unlock(&run->parcels_lock);
}

static int store_parcels(struct local_run *run, const parcel_list *parcels, struct error *err)
{
	struct read_options reading = { .keep_extras = true };
	struct trace_set set = { 0 };
	struct warnings ignored = { 0 };
	int rc = 0;
	for (size_t i = 0; i < parcels->count && !rc; i++) {
		struct slice bytes = buffer_slice(&parcels->items[i].bytes);
		rc = formats_read_memory("the run's traces", bytes, &reading, &set, &ignored, err);
	}
	VEC(struct span) spans = { 0 };
	vec_for_each(batch, &set.pending) {
		vec_for_each(span, &batch->spans)
			vec_push(&spans, *span);
	}
	rc = rc ?: store_add_spans(server_store(run->server), spans.items, spans.count, err);
	vec_free(&spans);
	warnings_free(&ignored);
	trace_set_free(&set);
	return rc;
}

static void keep_storing(void *context)
{
	struct local_run *run = context;
	struct trouble trouble = { .task = "storing traces for the page" };
	while (server_wait(run->server, STORE_EVERY_NS)) {
		pthread_mutex_lock(&run->parcels_lock);
		parcel_list parcels = run->parcels;
		run->parcels = (parcel_list){ 0 };
		pthread_mutex_unlock(&run->parcels_lock);
		if (!parcels.count)
			continue;

		struct error err;
		int rc = store_parcels(run, &parcels, &err);
		trouble_note(&trouble, rc, &err);
		vec_for_each(parcel, &parcels) {
			count_unstored(run, rc ? parcel->trace_count : 0);
			__atomic_fetch_sub(&run->waiting_bytes, parcel->bytes.length,
			                   __ATOMIC_RELAXED);
			buffer_free(&parcel->bytes);
		}
		vec_free(&parcels);
	}
}

static void discard(struct report *report)
{
	if (report)
		report_free(report);
	free(report);
}

void local_run_publish(struct local_run *run, const struct report *report)
{
	struct report *copy = NEW(struct report, 1);
	*copy = report_copy_diagnosis(report);
	discard(__atomic_exchange_n(&run->fresh, copy, __ATOMIC_ACQ_REL));
}

static void fill_in(void *context, struct report *report)
{
	struct local_run *run = context;
	pthread_mutex_lock(&run->readers_lock);
	struct report *fresh = __atomic_exchange_n(&run->fresh, NULL, __ATOMIC_ACQ_REL);
	if (fresh) {
		discard(run->current);
		run->current = fresh;
	}
	struct report latest = report_copy_diagnosis(run->current);
	pthread_mutex_unlock(&run->readers_lock);

	latest.window = report->window;
	latest.window.diagnosed_count = latest.trace_count;
	warnings_add_all(&latest.warnings, &report->warnings);
	uint64_t unstored = __atomic_load_n(&run->unstored_count, __ATOMIC_RELAXED);
	if (unstored)
		warnings_add(&latest.warnings,
		             "%s trace%s diagnosed, but cannot be shown: the page's store did not "
		             "keep up",
		             count_text(unstored).text, plural_was(unstored));
	report_free(report);
	*report = latest;
}

static void stop(void *context)
{
	struct local_run *run = context;
	vec_for_each(parcel, &run->parcels)
		buffer_free(&parcel->bytes);
	vec_free(&run->parcels);
	discard(run->fresh);
	discard(run->current);
	pthread_mutex_destroy(&run->parcels_lock);
	pthread_mutex_destroy(&run->readers_lock);
	free(run);
}

struct local_run *local_run_start(struct server *server, struct analyst *analyst,
                                  struct board *board)
{
	struct local_run *run = NEW(struct local_run, 1);
	run->server = server;
	run->steering = (struct steering){ board, fill_in, run };
	run->current = NEW(struct report, 1);
	pthread_mutex_init(&run->parcels_lock, NULL);
	pthread_mutex_init(&run->readers_lock, NULL);
	steering_add_routes(server, &run->steering);
	analyst_set_author(analyst, fill_in, run);
	server_add_task(server, keep_storing, run);
	server_at_stop(server, stop, run);
	return run;
}
