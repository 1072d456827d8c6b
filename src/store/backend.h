/* What a kind of store provides. store.h says what each function must do; store.c has checked the
 * arguments, so no write or list of ids is empty, no cap is 0 and no `cut` is NULL. */
#pragma once

#include "store/store.h"

/* The first byte of every document that a back end holds. */
#define DOCUMENT_VERSION 1

struct store_backend {
	void (*close)(struct store *store);
	int (*add_spans)(struct store *store, const struct span *spans, size_t count,
	                 struct error *err);
	int (*follow)(struct store *store, struct store_cursor *cursor, struct store_share share,
	              size_t max_spans, struct span_batch *out, struct error *err);
	int (*get_traces)(struct store *store, const struct trace_id *ids, size_t count,
	                  struct store_caps caps, struct span_batch *out, struct store_cut *cut,
	                  struct error *err);
	int (*read_range)(struct store *store, struct time_range range, struct store_caps caps,
	                  struct span_batch *out, struct store_cut *cut, struct error *err);
	int (*put_requests)(struct store *store, const struct request_row *rows, size_t count,
	                    struct error *err);
	int (*find_requests)(struct store *store, const struct request_search *search,
	                     struct request_rows *out, struct error *err);
	/* The groups may be in any order. */
	int (*summarize)(struct store *store, const struct summary_request *request,
	                 struct group_summaries *out, struct error *err);
	int (*put_document)(struct store *store, const char *name, struct slice content,
	                    struct error *err);
	int (*get_document)(struct store *store, const char *name, struct buffer *out,
	                    struct error *err);
	int (*list_documents)(struct store *store, const char *prefix, struct store_names *out,
	                      struct error *err);
	int (*cite)(struct store *store, const struct trace_id *ids, size_t count,
	            struct error *err);
	int (*maintain)(struct store *store, struct store_retention retention, struct error *err);
	int (*usage)(struct store *store, struct store_usage *out, struct error *err);
};

/* The first member of a back end's own state. */
struct store {
	const struct store_backend *backend;
};
