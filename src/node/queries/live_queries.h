/* Queries that run in traced processes: their advice goes into the region, and what the threads
 * have tallied comes back as tables. One thread uses it at a time. */
#pragma once

#include "node/collector.h"
#include "node/queries/tallies.h"
#include "query/compile/compile.h"

struct live_query {
	struct plan *plan;
	struct query_label label;
	struct table *recent;  /* since live_query_take_recent() */
	struct table *earlier; /* all before that */
};

/* A zeroed one has no query. */
struct live_queries {
	VEC(struct live_query) all;
	struct advice_set *set;
	struct collector *collector; /* while they are installed */
	/* If set, it gets the tallies, and the tables get only what was missed. */
	tally_reader *forward;
	void *forward_context;
	uint64_t missed, malformed; /* the region's counts, as last seen */
};

/* Takes over the plan, even if it is too much for a live query. Only before they are installed. */
int live_queries_add(struct live_queries *queries, struct plan *plan, struct error *err);
/* The same, under a label that other hosts use too. */
int live_queries_add_labelled(struct live_queries *queries, struct plan *plan,
                              struct query_label label, struct error *err);
void live_queries_clear(struct live_queries *queries); /* removes them, and leaves none */
void live_queries_free(struct live_queries *queries);

uint32_t live_queries_random_id(void);

/* The collector must outlast live_queries_remove(). */
void live_queries_install(struct live_queries *queries, struct collector *collector);
/* Call it about every 100 ms; it gathers what was tallied until the call before. */
void live_queries_gather(struct live_queries *queries);
/* Stops all advice, and gathers the rest. A second call does nothing. */
void live_queries_remove(struct live_queries *queries);

/* Whether a query gives this very name, and not just a pattern that matches it. */
bool live_queries_spell(const struct live_queries *queries, const struct symbol *point);
void live_queries_warn(const struct live_queries *queries, struct warnings *warnings);

struct query_result live_query_take_recent(struct live_query *query);
struct query_result live_query_total(struct live_query *query); /* it takes the recent ones too */
