#include "store/codec/request_block.h"

#include "store/codec/symbols.h"

enum request_column {
	COLUMN_TRACE_IDS, /* two words */
	COLUMN_KINDS,     /* a number for each group, service and operation */
	COLUMN_NAMES,     /* those three, for each new kind */
	COLUMN_STARTS,    /* after that of the row before */
	COLUMN_DURATIONS,
	COLUMN_WEIGHTS,
	COLUMN_SIZES, /* twice the count of spans, plus one if it failed */
	REQUEST_COLUMN_COUNT,
};

struct kind {
	const struct symbol *group, *service, *operation;
};

static void put_kind(struct buffer *columns, struct map *kinds, struct map *symbols,
                     const struct request_row *row)
{
	uint32_t fresh = kinds->count;
	uint64_t place = hash_pair(row->service->hash, row->operation->hash);
	uint32_t number = map_get_or_add(kinds, (uintptr_t)row->group, place, fresh);
	column_put(&columns[COLUMN_KINDS], number);
	if (number != fresh)
		return;
	symbol_put(&columns[COLUMN_NAMES], symbols, row->group);
	symbol_put(&columns[COLUMN_NAMES], symbols, row->service);
	symbol_put(&columns[COLUMN_NAMES], symbols, row->operation);
}

void request_block_encode(const struct request_row *rows, size_t count, struct buffer *out)
{
	struct buffer columns[REQUEST_COLUMN_COUNT] = { 0 };
	struct map kinds = { 0 };
	struct map symbols = { 0 };
	uint64_t last_start_ns = 0;
	for (size_t i = 0; i < count; i++) {
		const struct request_row *row = &rows[i];
		column_put_word(&columns[COLUMN_TRACE_IDS], row->trace.high);
		column_put_word(&columns[COLUMN_TRACE_IDS], row->trace.low);
		put_kind(columns, &kinds, &symbols, row);
		column_put(&columns[COLUMN_STARTS], zigzag(row->start_ns - last_start_ns));
		column_put(&columns[COLUMN_DURATIONS], row->duration_ns);
		column_put_real(&columns[COLUMN_WEIGHTS], row->weight);
		column_put(&columns[COLUMN_SIZES],
		           (uint64_t)row->span_count << 1 | row->has_failed);
		last_start_ns = row->start_ns;
	}
	columns_pack(columns, REQUEST_COLUMN_COUNT, out);
	map_free(&kinds);
	map_free(&symbols);
}

static struct kind take_kind(struct column *names, struct known_symbols *symbols)
{
	struct kind kind;
	kind.group = symbol_take(names, symbols);
	kind.service = symbol_take(names, symbols);
	kind.operation = symbol_take(names, symbols);
	return kind;
}

/* These work on copies of their columns, which the compiler can keep in registers. */

static void take_kinds(struct column *columns, struct request_row *rows, size_t count)
{
	struct column numbers = columns[COLUMN_KINDS];
	struct known_symbols symbols = { 0 };
	VEC(struct kind) kinds = { 0 };
	for (size_t i = 0; i < count; i++) {
		uint64_t number = column_take_up_to(&numbers, kinds.count);
		if (number == kinds.count)
			vec_push(&kinds, take_kind(&columns[COLUMN_NAMES], &symbols));
		rows[i].group = kinds.items[number].group;
		rows[i].service = kinds.items[number].service;
		rows[i].operation = kinds.items[number].operation;
	}
	columns[COLUMN_KINDS] = numbers;
	vec_free(&kinds);
	vec_free(&symbols.symbols);
}

static void take_ids_and_times(struct column *columns, struct request_row *rows, size_t count)
{
	struct column ids = columns[COLUMN_TRACE_IDS];
	struct column starts = columns[COLUMN_STARTS];
	struct column durations = columns[COLUMN_DURATIONS];
	uint64_t start_ns = 0;
	for (size_t i = 0; i < count; i++) {
		rows[i].trace.high = column_take_word(&ids);
		rows[i].trace.low = column_take_word(&ids);
		start_ns += unzigzag(column_take(&starts));
		rows[i].start_ns = (int64_t)start_ns;
		rows[i].duration_ns = (int64_t)column_take(&durations);
	}
	columns[COLUMN_TRACE_IDS] = ids;
	columns[COLUMN_STARTS] = starts;
	columns[COLUMN_DURATIONS] = durations;
}

static void take_weights_and_sizes(struct column *columns, struct request_row *rows, size_t count)
{
	struct column weights = columns[COLUMN_WEIGHTS];
	struct column sizes = columns[COLUMN_SIZES];
	for (size_t i = 0; i < count; i++) {
		rows[i].weight = column_take_real(&weights);
		uint64_t size = column_take(&sizes);
		rows[i].span_count = size >> 1;
		rows[i].has_failed = size & 1;
	}
	columns[COLUMN_WEIGHTS] = weights;
	columns[COLUMN_SIZES] = sizes;
}

static int take_rows(struct column *columns, struct request_rows *out, struct error *err)
{
	size_t count = columns[COLUMN_TRACE_IDS].rest.length / sizeof(struct trace_id);
	vec_reserve(&out->rows, out->rows.count + count);
	struct request_row *rows = out->rows.items + out->rows.count;
	take_kinds(columns, rows, count);
	take_ids_and_times(columns, rows, count);
	take_weights_and_sizes(columns, rows, count);
	int rc = columns_check_ends(columns, REQUEST_COLUMN_COUNT, err);
	if (!rc)
		out->rows.count += count;
	return rc;
}

int request_block_decode(struct slice block, struct request_rows *out, struct error *err)
{
	struct column columns[REQUEST_COLUMN_COUNT];
	struct arena scratch = { 0 };
	int rc = columns_unpack(block, columns, REQUEST_COLUMN_COUNT, &scratch, err);
	if (!rc)
		rc = take_rows(columns, out, err);
	arena_free(&scratch);
	return rc;
}
