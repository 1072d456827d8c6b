#include "analysis/patterns/items.h"

#include "analysis/patterns/values.h"

#define ITEMS_MAX 8192
#define OWNERS_MAX 4096
#define WAIT_SHARE_MIN 0.02 /* of the median latency: nearly every request waits a little */

/* Scratch, per item that the walk over spans has made. */
struct tally {
	uint64_t *holds;
	uint32_t calls[SEQUENCE_LENGTH_MAX]; /* of a sequence: their items */
	size_t row;                          /* of a wait: the latest, and its time in that */
	double waited_ns;
};

/* Scratch, per span of the request at hand. */
struct visit {
	uint32_t call;                 /* its item */
	uint32_t last_call, last_pair; /* the items that end its calls so far */
	int64_t last_end_ns;
};

struct collector {
	struct rows *rows;
	size_t row;
	struct items items;
	VEC(struct tally) tallies;
	VEC(struct visit) visits;
	struct map item_index, owner_index, last_rows;
	VEC(uint64_t *) owners; /* the rows in which an operation, or a service, ran */
	uint64_t *with_states;  /* the rows that the kernel was watched in */
	double least_wait_ns;
	struct values values;
};

bool items_have_room(struct items *items)
{
	items->is_cut |= items->all.count >= ITEMS_MAX;
	return items->all.count < ITEMS_MAX;
}

static uint64_t item_key(enum item_kind kind, uint32_t within)
{
	return (uint64_t)kind << 32 | within;
}

/* Returns INDEX_NONE when there is no room. A fresh item has no scope yet. */
static uint32_t find_item(struct collector *collector, enum item_kind kind, uint32_t within,
                          uint32_t what)
{
	uint32_t index = map_get(&collector->item_index, item_key(kind, within), what);
	if (index < collector->tallies.count)
		return index;
	if (!items_have_room(&collector->items))
		return INDEX_NONE;
	index = collector->items.all.count;
	map_set(&collector->item_index, item_key(kind, within), what, index);
	struct tally tally = { .holds = rows_new_set(collector->rows) };
	struct item item = {
		.fact.kind = kind, .holds = tally.holds, .caller = INDEX_NONE, .choices = 1
	};
	vec_push(&collector->tallies, tally);
	vec_push(&collector->items.all, item);
	return index;
}

static struct item *mark(struct collector *collector, uint32_t index)
{
	set_add(collector->tallies.items[index].holds, collector->row);
	return &collector->items.all.items[index];
}

/* Notes that it ran in this row. Returns INDEX_NONE when there are too many. */
static uint32_t mark_owner(struct collector *collector, struct frame frame)
{
	uint64_t name = frame.name ? frame.name->hash : 0;
	uint32_t owner = map_get(&collector->owner_index, frame.service->hash, name);
	if (owner == MAP_MISSING) {
		if (collector->owners.count >= OWNERS_MAX) {
			collector->items.is_cut = true;
			return INDEX_NONE;
		}
		owner = collector->owners.count;
		map_set(&collector->owner_index, frame.service->hash, name, owner);
		vec_push(&collector->owners, rows_new_set(collector->rows));
	}
	set_add(collector->owners.items[owner], collector->row);
	return owner;
}

static uint32_t note_call(struct collector *collector, uint32_t caller, uint32_t operation)
{
	uint32_t index = find_item(collector, ITEM_CALL, caller, operation);
	if (index == INDEX_NONE)
		return index;
	struct item *item = mark(collector, index);
	if (!item->scope) {
		item->fact.operation = edge_table_frame(collector->rows->table, operation);
		item->caller = caller;
		item->scope = caller == INDEX_NONE ? collector->rows->all
		                                   : collector->items.all.items[caller].holds;
	}
	return index;
}

/* `start` is the item of a call, or of a pair of calls, that `call` follows. */
static uint32_t note_sequence(struct collector *collector, uint32_t start, uint32_t call)
{
	uint32_t index =
		start == INDEX_NONE ? start : find_item(collector, ITEM_SEQUENCE, start, call);
	if (index == INDEX_NONE)
		return index;
	struct item *item = mark(collector, index);
	if (item->fact.call_count)
		return index;
	size_t length = MAX(collector->items.all.items[start].fact.call_count, 1);
	struct tally *tally = &collector->tallies.items[index];
	for (size_t i = 0; i < length; i++)
		tally->calls[i] = length == 1 ? start : collector->tallies.items[start].calls[i];
	tally->calls[length] = call;
	item->fact.call_count = length + 1;
	return index;
}

/* Calls that overlap have no order. */
static void follow_sibling(struct collector *collector, struct visit *caller, uint32_t call,
                           const struct span *span)
{
	if (call != caller->last_call) {
		uint32_t pair = INDEX_NONE;
		if (call != INDEX_NONE && span->start_ns >= caller->last_end_ns) {
			note_sequence(collector, caller->last_pair, call);
			pair = note_sequence(collector, caller->last_call, call);
		}
		caller->last_pair = pair;
		caller->last_call = call;
	}
	caller->last_end_ns = span->end_ns;
}

static void visit_call(struct collector *collector, const struct request *request, uint32_t index)
{
	const struct span *span = &request->trace->spans[index];
	struct visit *visits = collector->visits.items;
	struct visit *caller = index ? &visits[span->parent] : NULL;
	visits[index] = (struct visit){ INDEX_NONE, INDEX_NONE, INDEX_NONE, 0 };
	if (caller && caller->call == INDEX_NONE)
		return;
	visits[index].call = note_call(collector, caller ? caller->call : INDEX_NONE,
	                               request_operation(collector->rows->table, request, index));
	if (caller)
		follow_sibling(collector, caller, visits[index].call, span);
}

static struct frame frame_of(const struct collector *collector, const struct request *request,
                             uint32_t span)
{
	const struct edge_table *table = collector->rows->table;
	return edge_table_frame(table, request_operation(table, request, span));
}

static void visit_state(struct collector *collector, const struct span *span, struct frame waiter)
{
	set_add(collector->with_states, collector->row);
	enum wait_kind wait = span_wait(span);
	uint32_t owner = mark_owner(collector, waiter);
	if (wait == WAIT_UNKNOWN || wait == WAIT_CPU || owner == INDEX_NONE)
		return;
	uint32_t index = find_item(collector, ITEM_WAIT, owner, wait);
	if (index == INDEX_NONE)
		return;
	struct item *item = &collector->items.all.items[index];
	item->fact.operation = waiter;
	item->fact.wait = wait;
	item->scope = collector->owners.items[owner];

	struct tally *tally = &collector->tallies.items[index];
	if (tally->row != collector->row)
		tally->waited_ns = 0;
	tally->row = collector->row;
	tally->waited_ns += (double)span_duration_ns(span);
	if (tally->waited_ns >= collector->least_wait_ns)
		mark(collector, index);
}

static void note_failure(struct collector *collector, struct frame frame, uint32_t owner)
{
	uint32_t index = find_item(collector, ITEM_FAILURE, owner, 0);
	if (index == INDEX_NONE)
		return;
	struct item *item = mark(collector, index);
	item->fact.operation = frame;
	item->scope = collector->rows->all;
}

static void visit_owner(struct collector *collector, const struct span *span, struct frame frame)
{
	uint32_t owner = mark_owner(collector, frame);
	if (owner == INDEX_NONE)
		return;
	if (frame.name && span->status == SPAN_STATUS_ERROR)
		note_failure(collector, frame, owner);
	values_read(&collector->values, frame, collector->owners.items[owner], span,
	            collector->row);
}

static bool is_first_in_row(struct collector *collector, const struct resource *process)
{
	if (map_get(&collector->last_rows, process->hash, 0) == collector->row)
		return false;
	map_set(&collector->last_rows, process->hash, 0, collector->row);
	return true;
}

static void visit_request(struct collector *collector, const struct request *request)
{
	const struct span *spans = request->trace->spans;
	vec_reserve(&collector->visits, spans[0].descendants + 1);
	for (uint32_t i = 0; i <= spans[0].descendants; i++) {
		const struct span *span = &spans[i];
		if (i && (span->flags & SPAN_KERNEL)) {
			visit_state(collector, span, frame_of(collector, request, span->parent));
			i += span->descendants; /* another thread's states */
			continue;
		}
		visit_call(collector, request, i);
		visit_owner(collector, span, frame_of(collector, request, i));
		if (is_first_in_row(collector, span->resource))
			visit_owner(collector, span,
			            (struct frame){ span->resource->service, NULL });
	}
}

/* NULL if the one never follows the other. */
static const uint64_t *rows_of_pair(const struct collector *collector, uint32_t first,
                                    uint32_t second)
{
	uint32_t pair = map_get(&collector->item_index, item_key(ITEM_SEQUENCE, first), second);
	return pair == MAP_MISSING ? NULL : collector->items.all.items[pair].holds;
}

/* Its scope is where all of its calls were made. */
static void finish_sequence(struct collector *collector, struct item *item, const uint32_t *calls)
{
	struct rows *rows = collector->rows;
	const struct item *all = collector->items.all.items;
	uint64_t *scope = rows_new_set(rows);
	for (size_t i = 0; i < item->fact.call_count; i++) {
		item->fact.calls[i] = all[calls[i]].fact.operation;
		rows_intersect(rows, scope, i ? scope : rows->all, all[calls[i]].holds);
	}
	item->scope = scope;
	item->caller = all[calls[0]].caller;
	item->fact.operation = all[item->caller].fact.operation;
	if (item->fact.call_count == 2) {
		item->is_swap = rows_of_pair(collector, calls[1], calls[0]) != NULL;
	} else {
		item->pairs[0] = rows_of_pair(collector, calls[0], calls[1]);
		item->pairs[1] = rows_of_pair(collector, calls[1], calls[2]);
	}
}

static void finish_scopes(struct collector *collector)
{
	struct rows *rows = collector->rows;
	for (size_t i = 0; i < collector->tallies.count; i++) {
		struct item *item = &collector->items.all.items[i];
		if (item->fact.kind == ITEM_SEQUENCE)
			finish_sequence(collector, item, collector->tallies.items[i].calls);
		if (item->fact.kind == ITEM_WAIT)
			item->scope = rows_intersect(rows, rows_new_set(rows), item->scope,
			                             collector->with_states);
	}
}

struct items items_collect(struct rows *rows, const struct symbol *ignored_key)
{
	double median_ns = value_at_rank(rows->latencies_ns, rows->count, rows->count / 2);
	struct collector collector = {
		.rows = rows,
		.with_states = rows_new_set(rows),
		.least_wait_ns = WAIT_SHARE_MIN * median_ns,
		.values.ignored_key = ignored_key,
	};
	for (; collector.row < rows->count; collector.row++)
		visit_request(&collector, rows->requests[collector.row]);
	finish_scopes(&collector);
	values_to_items(&collector.values, rows, &collector.items);

	values_free(&collector.values);
	vec_free(&collector.tallies);
	vec_free(&collector.visits);
	vec_free(&collector.owners);
	map_free(&collector.item_index);
	map_free(&collector.owner_index);
	map_free(&collector.last_rows);
	return collector.items;
}

void items_free(struct items *items)
{
	vec_free(&items->all);
}
