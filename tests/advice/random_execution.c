#include "random_execution.h"

#define DEPTH_MAX 4
#define TICK_NS 500
#define START_NS 1000000000
#define NONE SIZE_MAX

enum strand_kind {
	STRAND_ROOT,
	STRAND_BRANCH,
	STRAND_CALLEE,
	STRAND_CONSUMER, /* of a message that has no reply */
};

struct strand {
	enum strand_kind kind;
	size_t maker;     /* a strand */
	size_t base_span; /* the one that was open there */
	size_t maker_depth;
	const struct resource *resource;
	size_t open_spans[DEPTH_MAX];
	size_t depth;
	bool has_begun, is_waiting, is_done;
	int64_t fork_ns, join_ns;
};

struct simulation {
	struct random_execution *execution;
	struct dice *dice;
	uint64_t trace;
	struct strand strands[STRANDS_MAX];
	size_t strand_count, spans_left;
	int64_t now_ns;
};

static struct attribute random_text(struct simulation *sim, const struct symbol *key)
{
	static const char *const texts[] = {
		"a", "a", "ab", "b", "", "é", "ab/longer/than/a/word"
	};
	return attribute_string(&sim->execution->batch.arena, key,
	                        slice_of(DICE_PICK(sim->dice, texts)));
}

static struct attribute random_number(struct simulation *sim, const struct symbol *key)
{
	switch (dice_below(sim->dice, 14)) {
	case 0:
		return attribute_double(key, (double)dice_below(sim->dice, 12) / 4 - 1);
	case 1:
		return attribute_bool(key, dice_one_in(sim->dice, 2));
	case 2:
		return attribute_string(&sim->execution->batch.arena, key,
		                        slice_of(dice_one_in(sim->dice, 2) ? "2" : "-1.5"));
	case 3:
		return random_text(sim, key);
	case 4:
		return attribute_int(key, (int64_t)dice_below(sim->dice, 1000) - 300);
	default:
		return attribute_int(key, (int64_t)dice_below(sim->dice, 4));
	}
}

static struct attributes random_attributes(struct simulation *sim)
{
	struct attribute all[4];
	all[0] = random_number(sim, SYMBOL("x"));
	all[1] = random_number(sim, SYMBOL("y"));
	all[2] = (dice_one_in(sim->dice, 8) ? random_number : random_text)(sim, SYMBOL("s"));
	int64_t big = (int64_t)dice_word(sim->dice);
	all[3] = attribute_int(SYMBOL("big"), big >> 7 * dice_below(sim->dice, 9));

	struct attribute *kept = ARENA_NEW(&sim->execution->batch.arena, struct attribute, 4);
	uint32_t count = 0;
	for (size_t i = 0; i < ARRAY_LEN(all); i++) {
		if (!dice_one_in(sim->dice, 8))
			kept[count++] = all[i];
	}
	return (struct attributes){ kept, count };
}

static const struct resource *random_resource(struct simulation *sim)
{
	static const char *const services[] = { "web", "cache", "database" };
	return resource_intern(symbol_of(DICE_PICK(sim->dice, services)), (struct attributes){ 0 });
}

static void add_move(struct simulation *sim, enum move_kind kind, size_t strand, size_t other)
{
	vec_push(&sim->execution->moves, (struct move){ kind, strand, other });
	sim->now_ns += TICK_NS;
}

static size_t current_span(const struct strand *strand)
{
	return strand->depth ? strand->open_spans[strand->depth - 1] : strand->base_span;
}

static void end_span(struct simulation *sim, size_t index)
{
	struct strand *strand = &sim->strands[index];
	size_t span = strand->open_spans[--strand->depth];
	sim->execution->batch.spans.items[span].end_ns = sim->now_ns;
	add_move(sim, MOVE_END, index, span);
}

static void begin_span(struct simulation *sim, size_t index)
{
	static const char *const names[] = { "A", "B", "C", "L" };
	struct strand *strand = &sim->strands[index];
	bool is_entry = !strand->depth && strand->kind != STRAND_BRANCH;
	size_t number = sim->execution->batch.spans.count;
	struct span span = {
		.trace.low = sim->trace,
		.id = number + 1,
		.parent_id = current_span(strand) + 1,
		.start_ns = sim->now_ns,
		.name = symbol_of(names[dice_below(sim->dice, ARRAY_LEN(names) - is_entry)]),
		.resource = strand->resource,
		.kind = is_entry ? SPAN_KIND_SERVER : SPAN_KIND_INTERNAL,
		.flags = is_entry && strand->kind == STRAND_CONSUMER ? SPAN_ASYNC : 0,
	};
	span.attributes = random_attributes(sim);
	vec_push(&sim->execution->batch.spans, span);
	strand->open_spans[strand->depth++] = number;
	strand->has_begun = true;
	sim->spans_left -= sim->spans_left > 0;
	add_move(sim, MOVE_BEGIN, index, number);
	if (span.name == SYMBOL("L"))
		end_span(sim, index);
}

static void start_strand(struct simulation *sim, size_t index, enum strand_kind kind)
{
	struct strand *maker = &sim->strands[index];
	if (sim->strand_count == STRANDS_MAX || (kind != STRAND_BRANCH && !maker->depth))
		return;
	maker->is_waiting = kind == STRAND_CALLEE;
	sim->strands[sim->strand_count] = (struct strand){
		.kind = kind,
		.maker = index,
		.base_span = current_span(maker),
		.maker_depth = maker->depth,
		.resource = kind == STRAND_BRANCH ? maker->resource : random_resource(sim),
		.fork_ns = sim->now_ns,
	};
	add_move(sim, kind == STRAND_BRANCH ? MOVE_FORK : MOVE_CALL, index, sim->strand_count++);
	/* A trace does not say when a message was sent, so nothing may happen on its way. */
	if (kind == STRAND_CONSUMER)
		begin_span(sim, sim->strand_count - 1);
}

/* Joins a branch that is done. Returns whether there is one to join, done or not. */
static bool try_join(struct simulation *sim, size_t index)
{
	bool has_branch = false;
	for (size_t i = 0; i < sim->strand_count; i++) {
		struct strand *branch = &sim->strands[i];
		if (branch->kind != STRAND_BRANCH || branch->maker != index || branch->join_ns)
			continue;
		has_branch = true;
		if (branch->is_done) {
			branch->join_ns = sim->now_ns;
			add_move(sim, MOVE_JOIN, index, i);
			break;
		}
	}
	return has_branch;
}

/* Ends the innermost span, or the strand. Often it first waits for its branches. */
static void wind_up(struct simulation *sim, size_t index)
{
	struct strand *strand = &sim->strands[index];
	if (!dice_one_in(sim->dice, 5) && try_join(sim, index))
		return;
	if (strand->kind == STRAND_ROOT && strand->depth == 1 && sim->spans_left)
		return;

	bool had_span = strand->depth > 0;
	if (had_span)
		end_span(sim, index);
	strand->is_done = !strand->depth && (strand->kind != STRAND_BRANCH || !had_span);
	if (strand->is_done && strand->kind == STRAND_CALLEE) {
		sim->strands[strand->maker].is_waiting = false;
		add_move(sim, MOVE_REPLY, strand->maker, index);
	}
}

static void take_turn(struct simulation *sim, size_t index)
{
	static const enum strand_kind kinds[] = { STRAND_BRANCH, STRAND_BRANCH, STRAND_BRANCH,
		                                  STRAND_CALLEE, STRAND_CALLEE, STRAND_CONSUMER };
	const struct strand *strand = &sim->strands[index];
	size_t turn = sim->spans_left ? dice_below(sim->dice, 10) : NONE;
	bool must_begin = !strand->has_begun && strand->kind != STRAND_BRANCH;
	if (must_begin || (turn < 4 && strand->depth < DEPTH_MAX))
		begin_span(sim, index);
	else if (turn == 4 || turn == 5)
		start_strand(sim, index, DICE_PICK(sim->dice, kinds));
	else if (turn == 6)
		try_join(sim, index);
	else
		wind_up(sim, index);
}

/* The events of the branch and of those around it that have no span in between, outermost first. */
static void add_fork_events(struct simulation *sim, size_t index, struct span_event *events,
                            uint32_t *count)
{
	const struct strand *branch = &sim->strands[index];
	if (!branch->maker_depth)
		add_fork_events(sim, branch->maker, events, count);
	struct attribute *number = ARENA_NEW(&sim->execution->batch.arena, struct attribute, 1);
	*number = attribute_int(SYMBOL("branch"), (int64_t)index);
	events[(*count)++] = (struct span_event){ branch->fork_ns, "pythia.fork", { number, 1 } };
	if (branch->join_ns)
		events[(*count)++] =
			(struct span_event){ branch->join_ns, "pythia.join", { number, 1 } };
}

static void record_forks(struct simulation *sim)
{
	struct span_batch *batch = &sim->execution->batch;
	vec_for_each(move, &sim->execution->moves) {
		const struct strand *strand = &sim->strands[move->strand];
		if (move->kind != MOVE_BEGIN || strand->kind != STRAND_BRANCH ||
		    batch->spans.items[move->other].parent_id != strand->base_span + 1)
			continue;
		struct span_event *events =
			ARENA_NEW(&batch->arena, struct span_event, 2 * STRANDS_MAX);
		struct span_extras *extras = ARENA_NEW(&batch->arena, struct span_extras, 1);
		add_fork_events(sim, move->strand, events, &extras->event_count);
		extras->events = events;
		batch->spans.items[move->other].extras = extras;
	}
}

void random_execution_make(struct random_execution *execution, struct dice *dice, uint64_t trace)
{
	struct simulation sim = {
		.execution = execution,
		.dice = dice,
		.trace = trace,
		.strand_count = 1,
		.spans_left = 4 + dice_below(dice, 20),
		.now_ns = START_NS,
	};
	sim.strands[0] = (struct strand){ .base_span = NONE, .resource = random_resource(&sim) };
	for (;;) {
		size_t ready[STRANDS_MAX], count = 0;
		for (size_t i = 0; i < sim.strand_count; i++) {
			if (!sim.strands[i].is_done && !sim.strands[i].is_waiting)
				ready[count++] = i;
		}
		if (!count)
			break;
		take_turn(&sim, ready[dice_below(dice, count)]);
	}
	record_forks(&sim);
}

void random_execution_play(const struct random_execution *execution, struct rig *rig)
{
	const struct span *spans = execution->batch.spans.items;
	struct baggage *carried = NEW(struct baggage, STRANDS_MAX);
	struct baggage *seen = NEW(struct baggage, execution->batch.spans.count);
	vec_for_each(move, &execution->moves) {
		struct baggage *own = &carried[move->strand];
		size_t other = move->other;
		if (move->kind == MOVE_BEGIN)
			rig_begin(rig, &spans[other], own, &seen[other]);
		else if (move->kind == MOVE_END)
			rig_end(rig, &spans[other], own, &seen[other]);
		else if (move->kind == MOVE_JOIN)
			baggage_join(own, &carried[other], rig->set);
		else if (move->kind == MOVE_REPLY)
			rig_take_reply(rig, own, &carried[other]);
		else
			fork_baggage(own, &carried[other]);
		if (move->kind == MOVE_CALL)
			send_baggage(&carried[other], &carried[other]);
	}
	free(carried);
	free(seen);
}

void random_execution_describe(const struct random_execution *execution, struct buffer *out)
{
	static const char *const verbs[] = { "begins", "ends",  "forks",
		                             "joins",  "calls", "has the reply of" };
	vec_for_each(move, &execution->moves) {
		buffer_printf(out, "strand %zu %s %zu", move->strand, verbs[move->kind],
		              move->other);
		if (move->kind == MOVE_BEGIN) {
			const struct span *span = &execution->batch.spans.items[move->other];
			buffer_printf(out, ": %s%s", span->name->text,
			              span->flags & SPAN_ASYNC ? ", async" : "");
			for (uint32_t i = 0; i < span->attributes.count; i++) {
				buffer_printf(out, " %s=", span->attributes.items[i].key->text);
				attribute_format(&span->attributes.items[i], out);
			}
		}
		buffer_append_char(out, '\n');
	}
}

void random_execution_free(struct random_execution *execution)
{
	vec_free(&execution->moves);
	span_batch_free(&execution->batch);
}
