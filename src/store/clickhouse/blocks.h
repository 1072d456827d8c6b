/* Makes spans into rows of the tables `blocks` and `traces`, and inserts them. */
#pragma once

#include "store/clickhouse/state.h"

/* Set `is_cited`, and zero the rest. */
struct block_rows {
	bool is_cited;
	VEC(struct unsent_block) blocks;
};

/* Adds blocks for spans of one lane. The spans stay the caller's. */
void block_rows_add(struct block_rows *rows, size_t lane, const struct span *spans, size_t count);
/* Stamps the blocks with the time, inserts them, and frees them either way. */
int block_rows_send(struct block_rows *rows, struct clickhouse *self, struct shard *shard,
                    struct error *err);
