/* What the files of the embedded store share. */
#pragma once

#include <pthread.h>

#include "store/backend.h"
#include "store/embedded/database.h"
#include "store/embedded/shelf.h"

#define COMPACTION_PASS_COUNT 3

struct embedded {
	struct store store;
	struct database *database;

	pthread_mutex_t damage_lock;
	struct map damaged; /* by shelf and id */

	pthread_mutex_t maintenance_lock;
	int64_t compacted_ids[COMPACTION_PASS_COUNT]; /* how far each pass has come */
};

static inline struct embedded *embedded_of(struct store *store)
{
	return (struct embedded *)store;
}

void embedded_note_damage(struct embedded *embedded, enum shelf shelf, int64_t id);
/* shelf_load(), but a damaged block is no error: it is counted, and appends nothing. */
int embedded_load(struct embedded *embedded, sqlite3 *connection, enum shelf shelf, int64_t id,
                  struct contents *out, struct error *err);

/* The entries of struct store_backend, by the file that has them. */

/* spans.c */
int embedded_add_spans(struct store *store, const struct span *spans, size_t count,
                       struct error *err);
int embedded_follow(struct store *store, struct store_cursor *cursor, struct store_share share,
                    size_t max_spans, struct span_batch *out, struct error *err);

/* traces.c */
int embedded_get_traces(struct store *store, const struct trace_id *ids, size_t count,
                        struct store_caps caps, struct span_batch *out, struct store_cut *cut,
                        struct error *err);
int embedded_read_range(struct store *store, struct time_range range, struct store_caps caps,
                        struct span_batch *out, struct store_cut *cut, struct error *err);

/* request_writing.c */
int embedded_put_requests(struct store *store, const struct request_row *rows, size_t count,
                          struct error *err);

/* request_reading.c */
int embedded_find_requests(struct store *store, const struct request_search *search,
                           struct request_rows *out, struct error *err);
int embedded_summarize(struct store *store, const struct summary_request *request,
                       struct group_summaries *out, struct error *err);

/* documents.c */
int embedded_put_document(struct store *store, const char *name, struct slice content,
                          struct error *err);
int embedded_get_document(struct store *store, const char *name, struct buffer *out,
                          struct error *err);
int embedded_list_documents(struct store *store, const char *prefix, struct store_names *out,
                            struct error *err);

/* citations.c */
int embedded_cite(struct store *store, const struct trace_id *ids, size_t count, struct error *err);

/* The steps of maintenance, under its lock. */
int embedded_retain(struct embedded *embedded, struct store_retention retention, struct error *err);
int embedded_compact(struct embedded *embedded, struct error *err);
int embedded_shrink(struct embedded *embedded, uint64_t max_bytes, struct error *err);
