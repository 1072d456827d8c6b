#include "advice/emit.h"

#include "advice/tally_layout.h"

/* A query may take this many times the room that it leaves. So one with too many groups leaves a
 * quarter to the others, and each leaves some for its overflow row. */
#define GROUPS_SHARE 3
#define OVERFLOW_SHARE 15

/* Where new records go, and whose share they count against. */
struct target {
	struct tally *tally;
	unsigned slot, share;
};

HOT_INLINE void *record_at(struct tally *tally, uint32_t place)
{
	return &tally->words[place];
}

/* The record is zeroed but for its head. */
static uint32_t add_record(struct target target, enum record_type type, uint64_t words)
{
	struct tally *tally = target.tally;
	uint32_t place = tally->used ? tally->used : 1;
	if (!tally_has_words(place, words))
		return 0;
	uint64_t taken = tally->words_of[target.slot] + words;
	if (taken > target.share * (TALLY_WORDS - place - words))
		return 0;

	for (uint32_t i = 1; i < words; i++)
		tally->words[place + i] = 0;
	*(struct record_head *)record_at(tally, place) =
		(struct record_head){ .type = type, .slot = target.slot, .words = words };
	tally->words_of[target.slot] = taken;
	tally->used = place + words;
	return place;
}

static void link_record(struct tally *tally, uint32_t place, uint64_t hash)
{
	struct record_head *head = record_at(tally, place);
	head->next = tally->chains[hash % TALLY_CHAINS];
	tally->chains[hash % TALLY_CHAINS] = place;
}

HOT_INLINE uint32_t next_in_chain(const struct record_head *head, uint32_t place)
{
	return head->next < place ? head->next : 0;
}

HOT_INLINE uint64_t key_label(const struct datum *key)
{
	return key->type == DATUM_TEXT ? DATUM_TEXT | (uint64_t)key->length << 32 : key->type;
}

HOT_INLINE uint64_t key_bits(const struct datum *key)
{
	return key->type == DATUM_NULL ? 0 : key->integer;
}

HOT_INLINE uint32_t key_words(const struct datum *key)
{
	return 1 + (key->type == DATUM_TEXT ? words_for_bytes(key->length) : 1);
}

HOT_INLINE bool has_keys(const uint64_t *stored, struct combination combination, unsigned key_count)
{
	for (unsigned i = 0; i < key_count; i++) {
		const struct datum *key = combination_key(combination, i);
		if (stored[0] != key_label(key))
			return false;
		if (key->type == DATUM_TEXT ? !bytes_equal((const uint8_t *)(stored + 1),
		                                           (const uint8_t *)key->text, key->length)
		                            : stored[1] != key_bits(key))
			return false;
		stored += key_words(key);
	}
	return true;
}

static void store_keys(uint64_t *stored, struct combination combination, unsigned key_count)
{
	for (unsigned i = 0; i < key_count; i++) {
		const struct datum *key = combination_key(combination, i);
		stored[0] = key_label(key);
		if (key->type == DATUM_TEXT)
			bytes_copy((uint8_t *)(stored + 1), (const uint8_t *)key->text,
			           key->length);
		else
			stored[1] = key_bits(key);
		stored += key_words(key);
	}
}

/* Adds it if it is new. Returns its place, or 0. */
HOT_INLINE uint32_t find_group(struct target target, struct combination combination,
                               enum record_type type)
{
	struct tally *tally = target.tally;
	const struct advice *advice = combination.advice;
	unsigned key_count = type == RECORD_GROUP ? advice->code.key_count : 0;
	uint32_t keys_start = group_words_before_keys(advice->code.aggregate_count);
	uint64_t words = keys_start, hash = advice->query;
	for (unsigned i = 0; i < key_count; i++) {
		const struct datum *key = combination_key(combination, i);
		hash = key->type == DATUM_TEXT
		               ? bytes_hash((const uint8_t *)key->text, key->length, hash)
		               : word_mix(hash + key->type, key_bits(key));
		words += key_words(key);
	}

	for (uint32_t place = tally->chains[hash % TALLY_CHAINS]; tally_has_words(place, 1);) {
		const struct record_head *head = record_at(tally, place);
		const struct tally_group *group = record_at(tally, place);
		if (head->words == words && head->type == type && tally_has_words(place, words) &&
		    group->query == advice->query &&
		    has_keys(&tally->words[place + keys_start], combination, key_count))
			return place;
		place = next_in_chain(head, place);
	}

	uint32_t place = add_record(target, type, words);
	if (place) {
		((struct tally_group *)record_at(tally, place))->query = advice->query;
		store_keys(&tally->words[place + keys_start], combination, key_count);
		link_record(tally, place, hash);
	}
	return place;
}

/* Adds it if it is new. */
static struct tally_bucket *find_bucket(struct target target, uint32_t cell_place, int32_t number)
{
	struct tally *tally = target.tally;
	uint64_t hash = word_mix((uint64_t)cell_place << 32, (uint32_t)number);
	uint32_t place = tally->chains[hash % TALLY_CHAINS];
	while (tally_has_words(place, WORDS_OF(struct tally_bucket))) {
		struct tally_bucket *known = record_at(tally, place);
		if (known->bucket == number && known->cell == cell_place &&
		    known->head.type == RECORD_BUCKET)
			return known;
		place = next_in_chain(&known->head, place);
	}

	place = add_record(target, RECORD_BUCKET, WORDS_OF(struct tally_bucket));
	if (!place)
		return NULL;
	struct tally_cell *cell = record_at(tally, cell_place);
	struct tally_bucket *bucket = record_at(tally, place);
	bucket->cell = cell_place;
	bucket->bucket = number;
	bucket->previous = cell->last_bucket;
	cell->last_bucket = place;
	link_record(tally, place, hash);
	return bucket;
}

/* Where the cell can keep a text of this length; or NULL. */
static uint8_t *text_room(struct tally *tally, const struct tally_cell *cell, uint32_t length)
{
	uint64_t place = cell->extreme.text;
	uint32_t words = 1 + words_for_bytes(length);
	if (!tally_has_words(place, words) ||
	    ((const struct record_head *)record_at(tally, place))->words < words)
		return NULL;
	return record_at(tally, place + 1);
}

static struct datum extreme_of(struct tally *tally, const struct tally_cell *cell)
{
	if (cell->extreme.type != DATUM_TEXT)
		return (struct datum){ cell->extreme.type, .integer = cell->extreme.bits };
	const uint8_t *text = text_room(tally, cell, cell->extreme.length);
	return text ? datum_text((const char *)text, cell->extreme.length) : datum_null();
}

static bool reserve_text(struct target target, struct tally_cell *cell, enum subtotal_kind kind,
                         struct datum text)
{
	struct datum known = extreme_of(target.tally, cell);
	if (text_room(target.tally, cell, text.length) || !subtotal_is_beaten(kind, known, text))
		return true;

	/* Twice the room, so that texts which keep growing do not leave a record each. */
	uint32_t length = known.length > text.length ? known.length : text.length;
	uint32_t place = add_record(target, RECORD_TEXT, 1 + 2ULL * words_for_bytes(length));
	if (!place)
		return false;
	cell->extreme.text = place;
	if (known.type == DATUM_TEXT)
		bytes_copy(record_at(target.tally, place + 1), (const uint8_t *)known.text,
		           known.length);
	return true;
}

static void add_extreme(struct tally *tally, struct tally_cell *cell, enum subtotal_kind kind,
                        struct datum value)
{
	if (!subtotal_is_beaten(kind, extreme_of(tally, cell), value))
		return;
	if (value.type == DATUM_TEXT) {
		uint8_t *room = text_room(tally, cell, value.length);
		if (!room)
			return;
		bytes_copy(room, (const uint8_t *)value.text, value.length);
	} else {
		cell->extreme.bits = value.integer;
	}
	cell->extreme.type = value.type;
	cell->extreme.length = value.length;
}

/* Takes the room that quantiles and texts will need, and notes the buckets. */
static bool reserve(struct target target, const struct combination *combination, uint32_t group,
                    unsigned first, uint16_t *buckets)
{
	const struct advice_code *code = &combination->advice->code;
	for (unsigned i = first; i < code->aggregate_count; i++) {
		enum subtotal_kind kind = code->aggregates[i].kind;
		if (kind <= SUBTOTAL_SUM)
			continue;
		uint32_t cell = group + group_words_before_keys(i);
		struct subtotal subtotal = { 0 };
		combination_subtotal(*combination, i, &subtotal);
		struct datum value = subtotal.extreme;
		buckets[i] = 0;
		if (kind == SUBTOTAL_QUANTILES && value.type != DATUM_NULL) {
			void *bucket = find_bucket(target, cell, datum_bucket(value));
			if (!bucket)
				return false;
			buckets[i] = (uint64_t *)bucket - target.tally->words;
		} else if (value.type == DATUM_TEXT &&
		           !reserve_text(target, record_at(target.tally, cell), kind, value)) {
			return false;
		}
	}
	return true;
}

HOT_INLINE bool may_need_room(struct combination combination, unsigned index)
{
	struct code_aggregate aggregate = combination.advice->code.aggregates[index];
	if (aggregate.kind <= SUBTOTAL_SUM)
		return false;
	return aggregate.kind == SUBTOTAL_QUANTILES || aggregate.input != INPUT_NONE ||
	       combination.machine->registers[aggregate.operand].type == DATUM_TEXT;
}

HOT_INLINE bool add_to_group(struct target target, struct combination combination,
                             enum record_type type)
{
	const struct advice_code *code = &combination.advice->code;
	unsigned count = code->aggregate_count;
	uint32_t place = find_group(target, combination, type);
	if (RARELY(!place))
		return false;

	uint16_t buckets[CODE_AGGREGATES_MAX];
	unsigned first = 0;
	while (first < count && !may_need_room(combination, first))
		first++;
	if (first < count) {
		/* A copy, so that the original can stay in registers. */
		struct combination copy = combination;
		if (!reserve(target, &copy, place, first, buckets))
			return false;
	}

	struct tally_group *group = record_at(target.tally, place);
	group->tuples += combination.weight;
	for (unsigned i = 0; i < count; i++) {
		enum subtotal_kind kind = code->aggregates[i].kind;
		struct tally_cell *cell = &group->cells[i];
		struct subtotal subtotal = { 0 };
		combination_subtotal(combination, i, &subtotal);
		cell->count += subtotal.count;
		if (kind == SUBTOTAL_SUM)
			subtotal_sum_add(&cell->sum, &subtotal.sum);
		else if (subtotal_is_extreme(kind))
			add_extreme(target.tally, cell, kind, subtotal.extreme);
		else if (kind == SUBTOTAL_QUANTILES && subtotal.count)
			((struct tally_bucket *)record_at(target.tally, buckets[i]))->count +=
				subtotal.count;
	}
	return true;
}

__attribute__((noinline, cold)) static bool add_to_overflow(struct tally *tally,
                                                            const struct advice *advice,
                                                            const struct advice_machine *machine,
                                                            uint64_t weight)
{
	return add_to_group((struct target){ tally, advice->slot, OVERFLOW_SHARE },
	                    (struct combination){ advice, machine, weight }, RECORD_OVERFLOW);
}

/* Inlined, it would leave the interpreter short of registers. */
__attribute__((noinline, flatten)) bool emit_combination(struct tally *tally,
                                                         const struct advice *advice,
                                                         const struct advice_machine *machine,
                                                         uint64_t weight)
{
	return add_to_group((struct target){ tally, advice->slot, GROUPS_SHARE },
	                    (struct combination){ advice, machine, weight }, RECORD_GROUP) ||
	       add_to_overflow(tally, advice, machine, weight);
}
