#include "store/backend.h"

#include "store/clickhouse/clickhouse.h"
#include "store/embedded/embedded.h"

static const struct {
	const char *scheme; /* NULL for a plain path */
	int (*open)(const char *location, struct store **out, struct error *err);
} kinds[] = {
	{ NULL, embedded_open },
	{ "clickhouse", clickhouse_open },
	{ "clickhouse+https", clickhouse_open },
};

static int open_kind(const char *location, struct store **out, struct error *err)
{
	const char *separator = strstr(location, "://");
	struct slice scheme = { location, separator ? (size_t)(separator - location) : 0 };
	for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
		const char *known = kinds[i].scheme;
		if (known ? slice_is(scheme, known) : !separator)
			return kinds[i].open(location, out, err);
	}
	/* The rest of a URL may hold a password. */
	return error_set(err, -EINVAL, "there is no store of the kind %.*s://", SLICE_ARGS(scheme));
}

/* Else the refusal would come later, from some task that keeps trying. */
static int refuse_newer_documents(struct store *store, struct error *err)
{
	struct store_names names = { 0 };
	struct buffer content = { 0 };
	int rc = store_list_documents(store, "", &names, err);
	for (size_t i = 0; i < names.names.count && rc != -EPROTO; i++)
		rc = store_get_document(store, names.names.items[i], &content, err);
	buffer_free(&content);
	store_names_free(&names);
	return rc == -EPROTO ? rc : 0;
}

int store_open(const char *location, struct store **out, struct error *err)
{
	int rc = open_kind(location, out, err);
	if (rc)
		return rc;
	rc = refuse_newer_documents(*out, err);
	if (rc) {
		store_close(*out);
		*out = NULL;
	}
	return rc;
}

void store_close(struct store *store)
{
	if (store)
		store->backend->close(store);
}

int store_add_spans(struct store *store, const struct span *spans, size_t count, struct error *err)
{
	return count ? store->backend->add_spans(store, spans, count, err) : 0;
}

int store_follow(struct store *store, struct store_cursor *cursor, struct store_share share,
                 size_t max_spans, struct span_batch *out, struct error *err)
{
	share.count = MAX(share.count, 1);
	if (share.index >= share.count)
		return error_set(err, -EINVAL, "there is no share %u of %u", share.index,
		                 share.count);
	return store->backend->follow(store, cursor, share, MAX(max_spans, 1), out, err);
}

static struct store_caps without_zeros(struct store_caps caps)
{
	caps.spans = caps.spans ? caps.spans : SIZE_MAX;
	caps.spans_per_trace = caps.spans_per_trace ? caps.spans_per_trace : SIZE_MAX;
	return caps;
}

int store_get_traces(struct store *store, const struct trace_id *ids, size_t count,
                     struct store_caps caps, struct span_batch *out, struct store_cut *cut,
                     struct error *err)
{
	if (!count)
		return 0;
	struct store_cut ignored = { 0 };
	int rc = store->backend->get_traces(store, ids, count, without_zeros(caps), out,
	                                    cut ? cut : &ignored, err);
	vec_free(&ignored.traces);
	return rc;
}

int store_read_range(struct store *store, struct time_range range, struct store_caps caps,
                     struct span_batch *out, struct store_cut *cut, struct error *err)
{
	struct store_cut ignored = { 0 };
	int rc = store->backend->read_range(store, range, without_zeros(caps), out,
	                                    cut ? cut : &ignored, err);
	vec_free(&ignored.traces);
	return rc;
}

int store_put_requests(struct store *store, const struct request_row *rows, size_t count,
                       struct error *err)
{
	return count ? store->backend->put_requests(store, rows, count, err) : 0;
}

int store_find_requests(struct store *store, const struct request_search *search,
                        struct request_rows *out, struct error *err)
{
	if (search->offset > UINT32_MAX || search->limit > UINT32_MAX)
		return error_set(err, -EINVAL, "the page of requests is too far or too long");
	return store->backend->find_requests(store, search, out, err);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group_summary *a = left;
	const struct group_summary *b = right;
	return strcmp(a->group->text, b->group->text);
}

int store_summarize(struct store *store, const struct summary_request *request,
                    struct group_summaries *out, struct error *err)
{
	struct time_range range = request->filter.range;
	bool is_bounded = range.since_ns && range.until_ns && range.since_ns < range.until_ns;
	if (request->step_count && !is_bounded)
		return error_set(err, -EINVAL, "a time series needs a start, and an end after it");
	if (request->step_count > SUMMARY_MAX_STEPS)
		return error_set(err, -EINVAL, "a time series has at most %d steps",
		                 SUMMARY_MAX_STEPS);
	int rc = store->backend->summarize(store, request, out, err);
	vec_sort(&out->groups, compare_groups);
	return rc;
}

void store_names_free(struct store_names *names)
{
	vec_free(&names->names);
	arena_free(&names->arena);
}

int store_put_document(struct store *store, const char *name, struct slice content,
                       struct error *err)
{
	struct buffer stored = { 0 };
	buffer_append_char(&stored, DOCUMENT_VERSION);
	buffer_append(&stored, content);
	int rc = store->backend->put_document(store, name, buffer_slice(&stored), err);
	buffer_free(&stored);
	return rc;
}

int store_get_document(struct store *store, const char *name, struct buffer *out, struct error *err)
{
	struct buffer stored = { 0 };
	int rc = store->backend->get_document(store, name, &stored, err);
	uint8_t version = stored.length ? stored.data[0] : 0;
	if (!rc && version > DOCUMENT_VERSION)
		rc = error_set(err, -EPROTO,
		               "a newer Pythia wrote the store's document \"%s\", in format %d; "
		               "this one knows format %d",
		               name, version, DOCUMENT_VERSION);
	if (!rc && stored.length)
		buffer_append(out, slice_range(buffer_slice(&stored), 1, stored.length));
	buffer_free(&stored);
	return rc;
}

int store_list_documents(struct store *store, const char *prefix, struct store_names *out,
                         struct error *err)
{
	return store->backend->list_documents(store, prefix, out, err);
}

int store_cite(struct store *store, const struct trace_id *ids, size_t count, struct error *err)
{
	return count ? store->backend->cite(store, ids, count, err) : 0;
}

int store_maintain(struct store *store, struct store_retention retention, struct error *err)
{
	return store->backend->maintain(store, retention, err);
}

int store_usage(struct store *store, struct store_usage *out, struct error *err)
{
	*out = (struct store_usage){ 0 };
	return store->backend->usage(store, out, err);
}
