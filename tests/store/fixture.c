#include "store/fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"

struct store *store;
char store_location[512];
struct error store_error;

static char folder[64];

void must_succeed(int rc, const char *what)
{
	if (rc)
		fail_msg("%s: %s", what, store_error.message);
}

int fixture_set_up(void **state)
{
	(void)state;
	strcpy(folder, "/tmp/pythia-store-XXXXXX");
	assert_non_null(mkdtemp(folder));
	const char *url = getenv("PYTHIA_TEST_STORE");
	const char *gap = url ? strstr(url, "{}") : NULL;
	if (url && !gap)
		fail_msg("PYTHIA_TEST_STORE must hold {}, so that each test has its own store");
	if (gap)
		snprintf(store_location, sizeof(store_location), "%.*stest_%d_%lld%s",
		         (int)(gap - url), url, getpid(), (long long)unix_ns(), gap + 2);
	else
		snprintf(store_location, sizeof(store_location), "%s/new/data", folder);
	MUST(store_open, store_location, &store);
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

int fixture_tear_down(void **state)
{
	(void)state;
	close_store();
	return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void close_store(void)
{
	store_close(store);
	store = NULL;
}

void reopen_store(void)
{
	close_store();
	MUST(store_open, store_location, &store);
}

void add_traces(uint64_t first, size_t count, size_t spans_each)
{
	struct span_batch batch = { 0 };
	sample_traces(&batch, first, count, spans_each);
	MUST(store_add_spans, store, batch.spans.items, batch.spans.count);
	span_batch_free(&batch);
}

void put_rows(uint64_t first, size_t count)
{
	struct request_row *rows = NEW(struct request_row, count);
	for (size_t i = 0; i < count; i++)
		rows[i] = sample_row(first + i);
	MUST(store_put_requests, store, rows, count);
	free(rows);
}

size_t spans_of_trace(uint64_t trace)
{
	struct trace_id id = sample_id(trace);
	struct span_batch batch = { 0 };
	MUST(store_get_traces, store, &id, 1, (struct store_caps){ 0 }, &batch, NULL);
	size_t count = batch.spans.count;
	span_batch_free(&batch);
	return count;
}

size_t count_rows(void)
{
	struct group_summaries summaries = { 0 };
	MUST(store_summarize, store, &(struct summary_request){ 0 }, &summaries);
	size_t count = 0;
	vec_for_each(group, &summaries.groups)
		count += group->count;
	group_summaries_free(&summaries);
	return count;
}

struct span_batch follow_to_end(struct store_cursor *cursor, struct store_share share)
{
	struct span_batch batch = { 0 };
	size_t before = 0;
	do {
		before = batch.spans.count;
		MUST(store_follow, store, cursor, share, 1000, &batch);
	} while (batch.spans.count > before);

	struct map seen = { 0 };
	vec_for_each(span, &batch.spans) {
		uint32_t fresh = seen.count;
		if (map_get_or_add(&seen, span->trace.low, span->id, fresh) == fresh)
			batch.spans.items[fresh] = *span;
	}
	batch.spans.count = seen.count;
	map_free(&seen);
	return batch;
}

size_t count_spans(void)
{
	struct span_batch batch =
		follow_to_end(&(struct store_cursor){ 0 }, (struct store_share){ 0 });
	size_t count = batch.spans.count;
	span_batch_free(&batch);
	return count;
}

struct store_usage usage_now(void)
{
	struct store_usage usage;
	MUST(store_usage, store, &usage);
	return usage;
}
