#include "fetch/remote.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "trace/privacy.h"

#define MAX_ATTEMPTS 4
#define FIRST_PAUSE_NS (250 * NS_PER_MS)
#define LONGEST_PAUSE_NS (30 * NS_PER_S)
#define CALL_TIMEOUT_NS (600 * NS_PER_S)
#define MAX_REPLY_BYTES ((size_t)2 << 30)
#define MAX_REASON_BYTES 200

void remote_init(struct remote *remote, const char *url, const struct fetch_options *options,
                 const struct read_options *reading, struct warnings *warnings)
{
	*remote = (struct remote){
		.options = options,
		.reading = reading,
		.warnings = warnings,
		.max_traces = options->max_traces ?: FETCH_DEFAULT_MAX_TRACES,
		.client = client_new(options->ca_file),
		.parser = json_parser_new(),
	};
	url_append_public(&remote->url, url);
	remote->name = arena_string(&remote->arena, buffer_slice(&remote->url));
	for (size_t i = 0; i < options->header_count; i++)
		vec_push(&remote->headers, options->headers[i]);
}

void remote_free(struct remote *remote)
{
	client_free(remote->client);
	json_parser_free(remote->parser);
	vec_free(&remote->headers);
	buffer_free(&remote->url);
	buffer_free(&remote->reply.body);
	vec_for_each(batch, &remote->batches)
		span_batch_free(batch);
	vec_free(&remote->batches);
	map_free(&remote->traces);
	vec_free(&remote->starts_ns);
	arena_free(&remote->arena);
}

void remote_route(struct remote *remote, const char *route)
{
	buffer_clear(&remote->url);
	buffer_printf(&remote->url, "%s%s", remote->base, route);
}

void remote_add_number(struct remote *remote, const char *name, int64_t number)
{
	url_add_parameter(&remote->url, name, "");
	buffer_printf(&remote->url, "%" PRId64, number);
}

static bool is_busy(int status)
{
	return status == 429 || (status >= 502 && status <= 504);
}

int remote_try(struct remote *remote, struct error *err)
{
	struct client_request request = {
		.url = remote->url.data,
		.headers = remote->headers.items,
		.header_count = remote->headers.count,
		.timeout_ns = CALL_TIMEOUT_NS,
		.max_reply_bytes = MAX_REPLY_BYTES,
		.follows_redirects = true,
		.accepts_compression = true,
	};
	struct client_reply *reply = &remote->reply;
	for (int attempt = 0;; attempt++) {
		int rc = client_call(remote->client, &request, reply, err);
		progress_advance(remote->reading->progress, reply->body.length);
		if (rc || !is_busy(reply->status) || attempt + 1 == MAX_ATTEMPTS)
			return rc;
		sleep_ns(MIN(reply->retry_after_ns ?: FIRST_PAUSE_NS << attempt, LONGEST_PAUSE_NS));
	}
}

int remote_check_status(const struct remote *remote, struct error *err)
{
	int status = remote->reply.status;
	if (status == 200)
		return 0;
	if (status == 401 || status == 403)
		return error_set(err, -EACCES,
		                 "%s: access was refused (status %d); give credentials with "
		                 "--header, or a Pythia server's token in PYTHIA_TOKEN",
		                 remote->name, status);
	struct slice body = slice_trim(buffer_slice(&remote->reply.body));
	struct slice reason = utf8_truncate(slice_cut(&body, '\n'), MAX_REASON_BYTES);
	if (slice_starts_with(reason, "<"))
		reason.length = 0;
	if (reason.length)
		reason = privacy_quote(reason);
	return error_set(err, -EIO, "%s: status %d%s%.*s", remote->name, status,
	                 reason.length ? ": " : "", SLICE_ARGS(reason));
}

int remote_get(struct remote *remote, struct error *err)
{
	return remote_try(remote, err) ?: remote_check_status(remote, err);
}

struct json remote_json(struct remote *remote)
{
	struct json root = { 0 };
	memset(buffer_reserve(&remote->reply.body, JSON_PADDING), 0, JSON_PADDING);
	if (json_parse(remote->parser, buffer_slice(&remote->reply.body), &root))
		return (struct json){ 0 };
	return root;
}

int remote_read_page(struct remote *remote, struct trace_set *page, size_t *trace_count,
                     struct error *err)
{
	struct read_options reading = {
		.keep_extras = remote->reading->keep_extras,
		.keep_forks = remote->reading->keep_forks,
	};
	int rc = formats_read_memory(remote->name, buffer_slice(&remote->reply.body), &reading,
	                             page, remote->warnings, err);
	struct map ids = { 0 };
	vec_for_each(batch, &page->pending) {
		vec_for_each(span, &batch->spans)
			map_set(&ids, span->trace.high, span->trace.low, 0);
	}
	*trace_count = ids.count;
	map_free(&ids);
	return rc;
}

/* Returns the trace's place. */
static uint32_t note_span(struct remote *remote, const struct span *span)
{
	uint32_t place = map_get_or_add(&remote->traces, span->trace.high, span->trace.low,
	                                remote->starts_ns.count);
	if (place == remote->starts_ns.count)
		vec_push(&remote->starts_ns, span->start_ns);
	remote->starts_ns.items[place] = MAX(remote->starts_ns.items[place], span->start_ns);
	return place;
}

void remote_keep_page(struct remote *remote, struct trace_set *page)
{
	size_t known = remote->starts_ns.count;
	vec_for_each(batch, &page->pending) {
		size_t kept = 0;
		vec_for_each(span, &batch->spans) {
			if (note_span(remote, span) >= known)
				batch->spans.items[kept++] = *span;
		}
		batch->spans.count = kept;
		vec_push(&remote->batches, *batch);
	}
	page->pending.count = 0;
	if (remote->starts_ns.count > known)
		arena_adopt(&remote->arena, &page->arena);
}

int remote_keep_reply(struct remote *remote, struct error *err)
{
	struct trace_set page = { 0 };
	size_t trace_count;
	int rc = remote_read_page(remote, &page, &trace_count, err);
	if (!rc)
		remote_keep_page(remote, &page);
	trace_set_free(&page);
	return rc;
}

static int compare_downwards(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)right, *(const int64_t *)left);
}

int64_t remote_start_of_newest(const struct remote *remote, size_t count)
{
	size_t total = remote->starts_ns.count;
	int64_t *starts_ns = memory_duplicate(remote->starts_ns.items, total, sizeof(*starts_ns));
	array_sort(starts_ns, total, sizeof(*starts_ns), compare_downwards);
	int64_t start_ns = starts_ns[count - 1];
	free(starts_ns);
	return start_ns;
}

void remote_deliver(struct remote *remote, int64_t since_ns, struct trace_set *set)
{
	vec_for_each(batch, &remote->batches) {
		size_t kept = 0;
		vec_for_each(span, &batch->spans) {
			uint32_t place =
				map_get(&remote->traces, span->trace.high, span->trace.low);
			if (remote->starts_ns.items[place] >= since_ns)
				batch->spans.items[kept++] = *span;
		}
		batch->spans.count = kept;
		trace_set_add(set, batch);
	}
	arena_adopt(&set->arena, &remote->arena);
}
