/* Turns the traces that leave the lobby into rows in the store. What is only a late part of a trace
 * has the whole read again. Nothing is forgotten if the store fails: settle again. */
#pragma once

#include "server/analyst/worker/recall.h"
#include "server/analyst/worker/rows.h"
#include "store/store.h"

/* Set `store`, and zero the rest. */
struct ledger {
	struct store *store;
	struct row_maker maker;
	struct recall recall;
	VEC(struct request_row) rows; /* not yet written */
	/* Of the late parts. One without a root has only its id and count. */
	VEC(struct request_row) late;
	struct map cut;                       /* the ids of traces with too many spans */
	size_t doubted_wholes, doubted_parts; /* since it was last settled */
	int64_t now_ns;                       /* Unix time; the caller keeps it */
	uint64_t written_count, recomputed_count, cut_count;
};

/* A lobby_receiver, whose context is the ledger. */
void ledger_enter(void *context, const struct trace *traces, size_t count);
int ledger_settle(struct ledger *ledger, struct error *err);
void ledger_free(struct ledger *ledger);
