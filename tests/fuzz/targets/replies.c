/* What other servers answer: ClickHouse, and those that traces are fetched from.
 *
 * The first byte chooses what is asked. The rest is the replies to the calls that this takes, with
 * a SEPARATOR between each two. After the last, all are empty.
 *
 *     reply = status " " value of any header "\n" body */
#include <time.h>

#include "client/client.h"
#include "fetch/fetch.h"
#include "fuzz/checks.h"
#include "store/samples.h"

#define SEPARATOR "\n==\n"
#define TRACES_MAX 3

static struct slice replies;
static char header[64];

static struct slice take_reply(void)
{
	const char *end = memmem(replies.data, replies.length, SEPARATOR, strlen(SEPARATOR));
	struct slice reply = { replies.data, end ? (size_t)(end - replies.data) : replies.length };
	replies =
		slice_range(replies, reply.length + (end ? strlen(SEPARATOR) : 0), replies.length);
	return reply;
}

STAND_IN(int, client_call, struct client *client UNUSED,
         const struct client_request *request UNUSED, struct client_reply *out,
         struct error *err UNUSED)
{
	struct slice body = take_reply();
	struct slice head = slice_cut(&body, '\n');
	int64_t status = 0;
	out->status = slice_to_int(slice_cut(&head, ' '), &status) ? (int)(status % 1000) : 200;
	snprintf(header, sizeof(header), "%.*s", SLICE_ARGS(head));
	buffer_free(&out->body); /* so that a sanitizer sees what still points into it */
	buffer_append(&out->body, body);
	return 0;
}

STAND_IN(const char *, client_reply_header, struct client *client UNUSED, const char *name UNUSED)
{
	return *header ? header : NULL;
}

/* Both wait for a server that is busy. */
STAND_IN(int, nanosleep, const struct timespec *duration UNUSED, struct timespec *left UNUSED)
{
	return 0;
}

bool fuzz_fetch(struct slice input)
{
	static const char *const urls[] = { "http://127.0.0.1#token=t",
		                            "http://127.0.0.1/trace/a1" };
	const char *url = urls[fuzz_take(&input, 1) % ARRAY_LEN(urls)];
	replies = input;
	struct selector selector = { .since_ns = EPOCH_NS, .until_ns = EPOCH_NS + 8 * NS_PER_S };
	struct fetch_options options = { &selector, .max_traces = TRACES_MAX };
	struct trace_set set = { 0 };
	struct warnings warnings = { 0 };
	struct error err = { "" };
	int rc = fetch_read(&url, 1, &options, &(struct read_options){ 0 }, &set, &warnings, &err);
	assert(!rc || err.message[0]);
	trace_set_assemble(&set, &warnings);
	check_traces(&set);
	bool is_sound = !rc && set.traces.count;
	warnings_free(&warnings);
	trace_set_free(&set);
	return is_sound;
}

static int follow(struct store *store, struct error *err)
{
	struct store_cursor cursor = { "" };
	struct span_batch batch = { 0 };
	int rc = 0;
	for (int round = 0; round < 2 && !rc; round++)
		rc = store_follow(store, &cursor, (struct store_share){ 0 }, 1, &batch, err);
	span_batch_free(&batch);
	return rc;
}

static int read_range(struct store *store, struct error *err)
{
	struct time_range range = { .since_ns = EPOCH_NS };
	struct span_batch batch = { 0 };
	int rc = store_read_range(store, range, (struct store_caps){ 2, 5 }, &batch, NULL, err);
	span_batch_free(&batch);
	return rc;
}

static int find_requests(struct store *store, struct error *err)
{
	struct request_search search = { .order = ORDER_SLOWEST, .limit = TRACES_MAX };
	struct request_rows found = { 0 };
	int rc = store_find_requests(store, &search, &found, err);
	assert(found.rows.count <= search.limit);
	vec_for_each(row, &found.rows)
		assert(row->group && row->service && row->operation);
	vec_free(&found.rows);
	return rc;
}

static int summarize(struct store *store, struct error *err)
{
	struct summary_request request = { .filter.range = { 1, EPOCH_NS }, .step_count = 2 };
	struct group_summaries summaries = { 0 };
	int rc = store_summarize(store, &request, &summaries, err);
	vec_for_each(group, &summaries.groups) {
		assert(group->group && group->service && group->operation);
		assert(rc || group->series.count == request.step_count);
		group_summary_quantile_ns(group, 0.99);
	}
	group_summaries_free(&summaries);
	return rc;
}

static int read_documents(struct store *store, struct error *err)
{
	struct store_names names = { 0 };
	struct buffer content = { 0 };
	int rc = store_list_documents(store, "", &names, err);
	vec_for_each(name, &names.names)
		rc = rc ?: store_get_document(store, *name, &content, err);
	buffer_free(&content);
	store_names_free(&names);
	return rc;
}

static int maintain(struct store *store, struct error *err)
{
	struct store_retention retention = { EPOCH_NS, EPOCH_NS, .max_bytes = 1000 };
	struct store_usage usage;
	return store_usage(store, &usage, err) ?: store_maintain(store, retention, err);
}

bool fuzz_clickhouse(struct slice input)
{
	static int (*const questions[])(struct store *, struct error *) = {
		follow, read_range, find_requests, summarize, read_documents, maintain,
	};
	size_t chosen = fuzz_take(&input, 1) % ARRAY_LEN(questions);
	replies = input;
	struct store *store = NULL;
	struct error err = { "" };
	int rc = store_open("clickhouse://127.0.0.1", &store, &err)
	                 ?: questions[chosen](store, &err);
	assert(!rc || err.message[0]);
	store_close(store);
	return !rc;
}
