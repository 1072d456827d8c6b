#include "assemble/kernel/kernel_spans.h"

/* Beyond these, pieces that are alike are folded into one and laid end to end. */
#define PIECES_MAX 48
#define INNER_PIECES_MAX 12
#define ATTRIBUTES_MAX 16

struct disk_use {
	int64_t reads, writes, bytes, seeks, seek_bytes;
};

/* What becomes one span. */
struct state_piece {
	struct leg leg;
	int64_t count; /* of those that were folded into it */
	struct disk_use disk;

	struct task blocker;
	enum wait_kind blocker_wait;
	struct trace_id blocker_trace;
};

typedef __typeof__(((struct kernel_spans *)NULL)->pieces) piece_list;

static struct disk_use disk_use_in(struct leg leg)
{
	struct disk_use use = { 0 };
	timeline_for_each_mark(mark, leg.thread, leg.period) {
		if (mark->kind == MARK_METRIC)
			continue;
		use.reads += mark->kind == MARK_DISK_READ;
		use.writes += mark->kind == MARK_DISK_WRITE;
		use.bytes += mark->amount;
		use.seeks += mark->seek_bytes > 0;
		use.seek_bytes += mark->seek_bytes;
	}
	return use;
}

static void find_blocker(struct kernel_spans *maker, struct state_piece *piece)
{
	struct leg held = { .period = piece->leg.period };
	piece->blocker = piece->leg.stretch->blocker;
	if (!piece->blocker.tid)
		return;
	waker_path_find(&maker->path, maker->timelines, piece->leg.stretch, piece->leg.period);
	const struct leg *holder = waker_path_holder(&maker->path);
	if (holder) {
		held = *holder;
		piece->blocker = held.thread->task;
		piece->blocker_wait = held.stretch->wait;
	} else {
		held.thread = timelines_find(maker->timelines, 0, piece->blocker.tid);
		piece->blocker.is_traced |= held.thread && held.thread->task.is_traced;
	}
	int64_t middle_ns = held.period.start_ns + period_ns(held.period) / 2;
	const struct visit *visit = held.thread ? timeline_visit_at(held.thread, middle_ns) : NULL;
	piece->blocker_trace = visit ? visit->trace : (struct trace_id){ 0 };
}

static void absorb(struct state_piece *sum, const struct state_piece *piece)
{
	sum->leg.period.end_ns += period_ns(piece->leg.period);
	sum->count += piece->count;
	sum->disk.reads += piece->disk.reads;
	sum->disk.writes += piece->disk.writes;
	sum->disk.bytes += piece->disk.bytes;
	sum->disk.seeks += piece->disk.seeks;
	sum->disk.seek_bytes += piece->disk.seek_bytes;
}

static void fold(struct kernel_spans *maker, piece_list *pieces)
{
	int64_t cursor_ns = pieces->items[0].leg.period.start_ns;
	size_t kept = 0;
	map_clear(&maker->piece_index);
	vec_for_each(piece, pieces) {
		const struct stretch *stretch = piece->leg.stretch;
		uint64_t state = hash_pair(stretch->wait << 1 | stretch->is_stolen,
		                           (uintptr_t)stretch->system_call);
		uint64_t who = hash_pair(piece->leg.thread->task.tid, piece->blocker.tid);
		uint32_t index = map_get_or_add(&maker->piece_index, state, who, kept);
		if (index == kept)
			pieces->items[kept++] = *piece;
		else
			absorb(&pieces->items[index], piece);
	}
	pieces->count = kept;
	vec_for_each(piece, pieces) {
		piece->leg.period =
			(struct period){ cursor_ns, cursor_ns + period_ns(piece->leg.period) };
		cursor_ns = piece->leg.period.end_ns;
	}
}

/* "(lock in futex)"; or, of another thread, "(flusher: disk in fsync)". */
static const struct symbol *name_of(struct kernel_spans *maker, const struct stretch *stretch,
                                    const struct symbol *thread)
{
	const struct symbol *call = stretch->system_call;
	uint32_t index = map_get_or_add(&maker->name_index, (uintptr_t)call + stretch->wait,
	                                (uintptr_t)thread, maker->names.count);
	if (index == maker->names.count) {
		struct buffer text = { 0 };
		buffer_printf(&text, "(%s%s%s%s%s)", thread ? thread->text : "", thread ? ": " : "",
		              wait_name(stretch->wait), call ? " in " : "", call ? call->text : "");
		vec_push(&maker->names, symbol_intern(buffer_slice(&text)));
		buffer_free(&text);
	}
	return maker->names.items[index];
}

struct attribute_list {
	struct attribute items[ATTRIBUTES_MAX];
	uint32_t count;
};

/* The text must live for ever. */
static void add_text(struct attribute_list *list, const struct symbol *key, const char *text)
{
	if (text)
		list->items[list->count++] = attribute_borrowed(key, slice_of(text));
}

static void add_number(struct attribute_list *list, const struct symbol *key, int64_t number)
{
	if (number)
		list->items[list->count++] = attribute_int(key, number);
}

static const struct symbol *task_name(struct task task)
{
	return task.name ?: SYMBOL("unknown");
}

static void add_blocker(struct attribute_list *list, const struct state_piece *piece,
                        struct arena *arena)
{
	add_text(list, BLOCKER_NAME_KEY, task_name(piece->blocker)->text);
	add_number(list, BLOCKER_PID_KEY, piece->blocker.pid);
	add_number(list, BLOCKER_TID_KEY, piece->blocker.tid);
	add_number(list, BLOCKER_TRACED_KEY, piece->blocker.is_traced);
	add_text(list, BLOCKER_WAIT_KEY, wait_name(piece->blocker_wait));
	struct trace_id trace = piece->blocker_trace;
	if (trace.high | trace.low)
		list->items[list->count++] = attribute_string(
			arena, BLOCKER_TRACE_KEY, slice_of(trace_id_text(trace, trace.high).text));
}

static struct attributes attributes_of(const struct state_piece *piece, bool is_inner,
                                       struct arena *arena)
{
	const struct stretch *stretch = piece->leg.stretch;
	struct attribute_list list;
	list.count = 0;
	add_text(&list, WAIT_KEY, wait_name(stretch->wait));
	add_text(&list, SYSTEM_CALL_KEY, stretch->system_call ? stretch->system_call->text : NULL);
	add_number(&list, SYMBOL("thread.id"), is_inner ? piece->leg.thread->task.tid : 0);
	add_number(&list, SYMBOL("folded"), piece->count > 1 ? piece->count : 0);
	if (piece->blocker.tid)
		add_blocker(&list, piece, arena);
	else if (stretch->is_stolen)
		add_text(&list, BLOCKER_NAME_KEY, HYPERVISOR_NAME);
	add_number(&list, DISK_READS_KEY, piece->disk.reads);
	add_number(&list, DISK_WRITES_KEY, piece->disk.writes);
	add_number(&list, DISK_BYTES_KEY, piece->disk.bytes);
	add_number(&list, DISK_SEEKS_KEY, piece->disk.seeks);
	add_number(&list, DISK_SEEK_BYTES_KEY, piece->disk.seek_bytes);
	return (struct attributes){
		arena_duplicate(arena, list.items, list.count, sizeof(*list.items)), list.count
	};
}

static void add_span(struct kernel_spans *maker, const struct state_piece *piece, uint32_t parent,
                     span_list *out)
{
	const struct span *above = &out->items[parent];
	bool is_inner = above->flags & SPAN_KERNEL;
	struct span span = {
		.trace = above->trace,
		.id = hash_pair(above->id, piece->leg.period.start_ns) ?: 1,
		.parent_id = above->id,
		.start_ns = piece->leg.period.start_ns,
		.end_ns = piece->leg.period.end_ns,
		.name = name_of(maker, piece->leg.stretch,
		                is_inner ? task_name(piece->leg.thread->task) : NULL),
		.resource = above->resource,
		.attributes = attributes_of(piece, is_inner, maker->arena),
		.parent = parent,
		.flags = SPAN_KERNEL | (above->flags & SPAN_WIDE_ID),
		.kind = SPAN_KIND_INTERNAL,
	};
	vec_push(out, span);
}

static struct state_piece piece_of(struct leg leg)
{
	return (struct state_piece){ .leg = leg, .count = 1, .disk = disk_use_in(leg) };
}

static void add_waker_path(struct kernel_spans *maker, struct leg blocked, span_list *out)
{
	uint32_t parent = out->count - 1;
	piece_list *pieces = &maker->inner_pieces;
	pieces->count = 0;
	waker_path_find(&maker->path, maker->timelines, blocked.stretch, blocked.period);
	vec_for_each(leg, &maker->path.legs)
		vec_push(pieces, piece_of(*leg));
	if (pieces->count > INNER_PIECES_MAX)
		fold(maker, pieces);
	vec_for_each(piece, pieces)
		add_span(maker, piece, parent, out);
}

void kernel_spans_add(struct kernel_spans *maker, const struct timeline *thread,
                      struct period period, uint32_t parent, span_list *out)
{
	piece_list *pieces = &maker->pieces;
	pieces->count = 0;
	timeline_for_each_stretch(each, thread, period) {
		vec_push(pieces, piece_of((struct leg){ thread, each,
		                                        period_within(each->period, period) }));
		find_blocker(maker, vec_last(pieces));
	}
	bool is_folded = pieces->count > PIECES_MAX;
	if (is_folded)
		fold(maker, pieces);
	vec_for_each(piece, pieces) {
		add_span(maker, piece, parent, out);
		if (!is_folded && stretch_has_waker(piece->leg.stretch))
			add_waker_path(maker, piece->leg, out);
	}
}

void kernel_spans_free(struct kernel_spans *maker)
{
	waker_path_free(&maker->path);
	vec_free(&maker->pieces);
	vec_free(&maker->inner_pieces);
	vec_free(&maker->names);
	map_free(&maker->name_index);
	map_free(&maker->piece_index);
}
