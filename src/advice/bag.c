#include "advice/bag.h"

#define FOLDS_END (BAGGAGE_BYTES_MAX - 64)
#define HEADS_END (BAGGAGE_BYTES_MAX - 2 * BLOCK_HEAD_BYTES) /* the rest is for BLOCK_ANY_QUERY */

/* Larger tuples stay apart, which costs room but changes no result. */
#define FOLD_BYTES_MAX 192

#define NOWHERE UINT32_MAX

static void make_lengths_valid(struct baggage *baggage)
{
	baggage->frozen = baggage_own_start(baggage);
	baggage->length = baggage_length(baggage);
}

/* Moves all from `from` on so that it starts at `to`, for the sake of the block at `owner`. */
HOT_INLINE void shift(struct baggage *baggage, uint32_t owner, uint32_t from, uint32_t to)
{
	if (from < baggage->length)
		bytes_move(baggage->bytes + to, baggage->bytes + from, baggage->length - from);
	if (owner < baggage->frozen)
		baggage->frozen = baggage->frozen >= from ? baggage->frozen + to - from : to;
	baggage->length += to - from;
}

/* The same, from within the block at `at` or from its end. */
static void resize_block(struct baggage *baggage, uint32_t at, uint32_t from, uint32_t to)
{
	struct block block = block_load(baggage->bytes + at);
	shift(baggage, at, from, to);
	word_store(baggage->bytes + at, block_resized(block, block_size(block) + to - from).head);
}

HOT_INLINE void remove_block(struct baggage *baggage, uint32_t at)
{
	shift(baggage, at, at + block_size(block_load(baggage->bytes + at)), at);
}

static void add_losses(struct baggage *baggage, uint32_t at, unsigned losses)
{
	uint8_t *start = baggage->bytes + at;
	word_store(start, block_with_losses(block_load(start), losses).head);
}

HOT_INLINE uint32_t find_like(const struct baggage *baggage, uint32_t at, struct block wanted)
{
	for (struct block block; block_at(baggage, at, &block); at += block_size(block)) {
		if (block_is_like(block, wanted))
			return at;
	}
	return NOWHERE;
}

static bool fold_into(struct baggage *baggage, uint32_t at, struct tuple known, struct tuple tuple)
{
	uint8_t tail[FOLD_BYTES_MAX];
	struct room room = { tail, tail + sizeof(tail) };
	if (!tuple_fold_tails(tuple_tail(known), tuple_tail(tuple), &room))
		return false;

	uint32_t start = known.start - baggage->bytes;
	uint32_t size = known.keys_end + (room.at - tail);
	if (size != known.size) {
		if (size > known.size && baggage->length + size - known.size > FOLDS_END)
			return false;
		resize_block(baggage, at, start + known.size, start + size);
		tuple_set_sizes(baggage->bytes + start, size, known.keys_end);
	}
	bytes_copy(baggage->bytes + start + known.keys_end, tail, room.at - tail);
	return true;
}

HOT_INLINE bool add_tuple(struct baggage *baggage, uint32_t at, struct tuple tuple, uint32_t limit)
{
	struct block block = block_load(baggage->bytes + at);
	struct source tuples = block_tuples(baggage->bytes + at, block);
	for (struct tuple known; tuple_take(&tuples, &known);) {
		if (tuple_has_keys_of(known, tuple) && fold_into(baggage, at, known, tuple))
			return true;
	}

	if (baggage->length + tuple.size > limit)
		return false;
	uint32_t end = at + block_size(block);
	resize_block(baggage, at, end, end + tuple.size);
	bytes_copy(baggage->bytes + end, tuple.start, tuple.size);
	return true;
}

bool bag_add_tuple(struct baggage *baggage, uint32_t at, struct tuple tuple)
{
	return add_tuple(baggage, at, tuple, BAG_TUPLES_END);
}

static void add_tuples(struct baggage *baggage, uint32_t at, const uint8_t *start)
{
	struct block block = block_load(start);
	struct source tuples = block_tuples(start, block);
	unsigned losses = block_losses(block);
	for (struct tuple tuple; tuple_take(&tuples, &tuple);) {
		if (!add_tuple(baggage, at, tuple, BAG_TUPLES_END))
			losses |= LOSS_BIT(LOSS_BAGGAGE_FULL);
	}
	if (tuples.at != tuples.end)
		losses |= LOSS_BIT(LOSS_MISSED);
	if (losses)
		add_losses(baggage, at, losses);
}

static bool note_in_own_block(struct baggage *baggage, uint64_t bag, unsigned losses,
                              uint32_t limit)
{
	struct block note = block_empty(bag, 0, false);
	uint32_t at = find_like(baggage, baggage->frozen, note);
	if (at == NOWHERE) {
		at = baggage->length;
		if (at + BLOCK_HEAD_BYTES > limit)
			return false;
		word_store(baggage->bytes + at, note.head);
		baggage->length += BLOCK_HEAD_BYTES;
	}
	add_losses(baggage, at, losses);
	return true;
}

void bag_note_losses(struct baggage *baggage, uint64_t bag, unsigned losses)
{
	make_lengths_valid(baggage);
	if (note_in_own_block(baggage, bag, losses, HEADS_END) ||
	    note_in_own_block(baggage, BLOCK_ANY_QUERY, losses, BAGGAGE_BYTES_MAX))
		return;
	/* Only baggage that was made elsewhere can be this full. */
	baggage_clear(baggage);
	note_in_own_block(baggage, BLOCK_ANY_QUERY, losses, BAGGAGE_BYTES_MAX);
}

static void append_what_fits(struct baggage *baggage, const uint8_t *start)
{
	struct block block = block_load(start);
	uint32_t at = baggage->length, size = block_tuples_offset(block);
	if (at + size > HEADS_END) {
		unsigned losses = block_losses(block);
		if (block_size(block) > BLOCK_HEAD_BYTES)
			losses |= LOSS_BIT(LOSS_BAGGAGE_FULL);
		bag_note_losses(baggage, block_bag(block), losses);
		return;
	}
	bytes_copy(baggage->bytes + at, start, size);
	word_store(baggage->bytes + at, block_resized(block, size).head);
	baggage->length += size;
	add_tuples(baggage, at, start);
}

/* Of two occurrences at the same time, the one that is added later counts as the later. Returns
 * whether the new one is kept; if so, there is now a place for it. */
HOT_INLINE bool win_place(struct baggage *baggage, struct block fresh, int64_t time)
{
	bool keeps_latest = block_keeps_latest(fresh);
	uint32_t count = 0, worst_at = 0;
	int64_t worst_time = 0;

	struct block block;
	for (uint32_t at = 0; block_at(baggage, at, &block); at += block_size(block)) {
		if (!block_is_like(block, fresh))
			continue;
		int64_t known = block_time(baggage->bytes + at);
		if (!count++ || (known < worst_time) == keeps_latest) {
			worst_at = at;
			worst_time = known;
		}
	}
	if (count < block_keep(fresh))
		return true;
	if ((time < worst_time) == keeps_latest)
		return false;
	remove_block(baggage, worst_at);
	return true;
}

void bag_add_block(struct baggage *baggage, const uint8_t *start)
{
	make_lengths_valid(baggage);
	struct block block = block_load(start);
	if (!block_keep(block)) {
		uint32_t at = find_like(baggage, baggage->frozen, block);
		if (at != NOWHERE) {
			add_tuples(baggage, at, start);
			return;
		}
	} else if (!win_place(baggage, block, block_time(start))) {
		return;
	}

	uint32_t at = baggage->length;
	if (RARELY(at + block_size(block) > BAG_TUPLES_END)) {
		append_what_fits(baggage, start);
		return;
	}
	baggage->length = at + block_size(block);
	bytes_copy(baggage->bytes + at, start, block_size(block));
}

/* Moves tuples from the block at `from` to the earlier one at `to`, and returns where the block
 * after the former now starts. Each is taken out first, so there is room for it. */
static uint32_t move_tuples(struct baggage *baggage, uint32_t to, uint32_t from)
{
	uint8_t copy[FOLD_BYTES_MAX] = { 0 };
	for (;;) {
		struct block block = block_load(baggage->bytes + from);
		struct source tuples = block_tuples(baggage->bytes + from, block);
		struct tuple tuple;
		if (tuples.at == tuples.end) {
			add_losses(baggage, to, block_losses(block));
			remove_block(baggage, from);
			return from;
		}
		if (!tuple_take(&tuples, &tuple) || tuple.size > sizeof(copy))
			return from + block_size(block);

		uint32_t first = from + BLOCK_HEAD_BYTES;
		bytes_copy(copy, tuple.start, tuple.size);
		tuple.start = copy;
		resize_block(baggage, from, first + tuple.size, first);

		uint32_t length = baggage->length;
		add_tuple(baggage, to, tuple, BAGGAGE_BYTES_MAX);
		from += baggage->length - length;
	}
}

void bag_fold_blocks(struct baggage *baggage)
{
	make_lengths_valid(baggage);
	uint32_t at = baggage->frozen;
	for (struct block block; block_at(baggage, at, &block);) {
		uint32_t first = block_keep(block) ? NOWHERE : find_like(baggage, 0, block);
		if (first < at && first + block_size(block_load(baggage->bytes + first)) <= at)
			at = move_tuples(baggage, first, at);
		else
			at += block_size(block);
	}
}
