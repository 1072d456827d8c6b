/* The chosen traces, kept from one report to the next, so that only new ones are read. */
#pragma once

#include "server/analyst/reporter/choice.h"

struct shelved_trace {
	struct request_row row; /* a trace is read again when this changes */
	struct trace *trace;    /* as it was sent, without extras; NULL if it is not at hand */
	double scale;           /* its group's */
	bool is_cut;            /* the store gives only a part */
};

/* A zeroed one is empty and ready. */
struct shelf {
	VEC(struct shelved_trace) traces;
	struct map by_id;
	size_t bytes;
	size_t unread_count;    /* for lack of room */
	uint64_t fetched_count; /* ever */
};

int shelf_restock(struct shelf *shelf, struct store *store, const struct choice *choice,
                  struct error *err);
void shelf_free(struct shelf *shelf);
