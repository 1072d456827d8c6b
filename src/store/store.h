/* Where a server keeps spans, a row for each request, and small documents. See docs/store.md.
 *
 * Any thread may call any function but store_close(). A write is durable when it returns 0. A
 * failed write may be tried again: it may have been stored after all, but repeats are harmless.
 * Reads append to what the caller gives them, and spans come back whole, in no particular order,
 * repeats included; a trace_set merges those. Damaged data is skipped and counted, but what a newer
 * Pythia wrote is an error. */
#pragma once

#include "base/error.h"
#include "store/requests.h"
#include "trace/trace_set.h"

struct store;

/* `location` is a folder, or a URL whose scheme names a back end. What is missing is created.
 * -EBUSY if another process holds it, and -EPROTO if a newer Pythia wrote it. */
int store_open(const char *location, struct store **out, struct error *err);
void store_close(struct store *store); /* accepts NULL */

/* Spans. */

/* Concurrent callers share a commit. The spans stay the caller's. */
int store_add_spans(struct store *store, const struct span *spans, size_t count, struct error *err);

/* A place in the order of arrival. It is plain text, so that it can be kept as a document, and a
 * zeroed one is the beginning. */
struct store_cursor {
	char text[256];
};

/* Part `index` of `count` of all traces. A zeroed one is the whole. */
struct store_share {
	uint32_t index, count;
};

/* Some sources number their traces, so this multiplies; it is simple enough to be said in SQL. */
static inline uint32_t store_trace_hash(struct trace_id id)
{
	return (uint32_t)(((id.high ^ id.low) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static inline bool store_share_holds(struct store_share share, struct trace_id id)
{
	return share.count < 2 || store_trace_hash(id) % share.count == share.index;
}

/* Appends the share's spans that arrived after the cursor, and moves it. It stops soon after
 * `max_spans`, and does not wait: it appends nothing only if there is nothing new. No span is
 * missed, but one may come twice. */
int store_follow(struct store *store, struct store_cursor *cursor, struct store_share share,
                 size_t max_spans, struct span_batch *out, struct error *err);

/* Whatever the caps, a read stops copying a trace, or altogether, after this much memory. */
#define STORE_MAX_TRACE_BYTES ((size_t)64 << 20)
#define STORE_MAX_READ_BYTES ((size_t)512 << 20)

struct store_caps {
	size_t spans_per_trace, spans; /* 0 for no cap */
};

/* What a read left out. A zeroed one is ready; release `traces` with vec_free(). */
struct store_cut {
	VEC(struct trace_id) traces; /* those that are there only in part, each once */
	bool is_full;                /* the cap on all spans was met, so traces may be missing */
	size_t damaged_blocks;
};

/* Unknown ids give no spans, and are no error. `cut` may be NULL. */
int store_get_traces(struct store *store, const struct trace_id *ids, size_t count,
                     struct store_caps caps, struct span_batch *out, struct store_cut *cut,
                     struct error *err);

/* The whole traces that have a span that starts in the range. If not all fit, later ones are
 * preferred. It needs no request rows. `cut` may be NULL. */
int store_read_range(struct store *store, struct time_range range, struct store_caps caps,
                     struct span_batch *out, struct store_cut *cut, struct error *err);

/* Requests. */

/* A row replaces any earlier one of its trace, in this call or another. */
int store_put_requests(struct store *store, const struct request_row *rows, size_t count,
                       struct error *err);
int store_find_requests(struct store *store, const struct request_search *search,
                        struct request_rows *out, struct error *err);
/* Fills a zeroed `out`, which the caller frees even after an error. */
int store_summarize(struct store *store, const struct summary_request *request,
                    struct group_summaries *out, struct error *err);

/* Documents: small named blobs, which retention never drops. */

struct store_names {
	VEC(const char *) names; /* in the order of their bytes */
	struct arena arena;
};

void store_names_free(struct store_names *names);

int store_put_document(struct store *store, const char *name, struct slice content,
                       struct error *err);
/* -ENOENT if there is none, and -EPROTO if a newer Pythia wrote it. */
int store_get_document(struct store *store, const char *name, struct buffer *out,
                       struct error *err);
int store_list_documents(struct store *store, const char *prefix, struct store_names *out,
                         struct error *err);

/* Retention. */

/* Makes these traces and their rows the last to be dropped. Citing one
 * again is cheap, and renews it. */
int store_cite(struct store *store, const struct trace_id *ids, size_t count, struct error *err);

/* Ages count from arrival, by the wall clock, so no span's own times can matter. */
struct store_retention {
	int64_t drop_before_ns;       /* ordinary traces that arrived earlier go; 0 for none */
	int64_t drop_cited_before_ns; /* as do those last cited earlier; 0 for none */
	uint64_t max_bytes;           /* then the oldest go, cited ones last; 0 for no limit */
};

/* Enforces retention and tidies up. Call it every few seconds, with or without limits. */
int store_maintain(struct store *store, struct store_retention retention, struct error *err);

struct store_usage {
	uint64_t bytes;    /* on disk */
	uint64_t spans;    /* repeats included, but not those kept only for being cited */
	uint64_t requests; /* rows; replaced ones may still be counted */
	uint64_t cited_traces;
	uint64_t damaged_blocks; /* met since the store was opened */
};

int store_usage(struct store *store, struct store_usage *out, struct error *err);
