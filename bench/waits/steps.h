/* The steps of serving an order. Each does a little work, and is the home of one cause. */
#pragma once

#include <stdint.h>

struct order {
	uint64_t id;
	uint64_t digest; /* of all the work on it, so that none is optimised away */
	int peer;        /* a connection, or -1 */
};

/* locks.c */
void lookup_session(struct order *order);
void reserve_stock(struct order *order);
void recount_stock(struct order *order);
void *reap_sessions(void *unused);

/* computing.c */
void resolve_alias(struct order *order);
void score_offers(struct order *order);
void scale_thumbnail(struct order *order);
void compress_page(struct order *order);

/* resources.c */
void respect_rate_limit(struct order *order);
void expand_catalog(struct order *order);
void fetch_exchange_rate(struct order *order);
void append_journal(struct order *order);
void open_journal(void);

/* orders.c */
void handle_order(struct order *order);
