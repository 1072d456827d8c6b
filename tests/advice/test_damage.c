/* Advice, baggage, headers and tallies with bytes changed at random. Most of what these tests show
 * is that nothing hangs, faults or, under the sanitizers, strays. */
#include "random_execution.h"
#include "random_query.h"
#include "support/unit.h"

#define SEEDS 300
#define ROUNDS 40

struct subject {
	struct dice dice;
	struct rig rig;
	struct random_execution execution;
};

static void subject_open(struct subject *subject, uint64_t seed)
{
	struct buffer query = { 0 };
	*subject = (struct subject){ .dice = { seed } };
	random_query(&subject->dice, &query);
	subject->rig = rig_open(query.data, seed % 4 ? ADVICE_OPTIMISED : ADVICE_PLAIN);
	random_execution_make(&subject->execution, &subject->dice, 1);
	buffer_free(&query);
}

static void subject_close(struct subject *subject)
{
	random_execution_free(&subject->execution);
	rig_close(&subject->rig);
}

/* All its spans one after another, with a fork now and then. */
static void pass_spans(struct subject *subject, struct baggage *carried)
{
	struct baggage seen;
	vec_for_each(span, &subject->execution.batch.spans) {
		rig_begin(&subject->rig, span, carried, &seen);
		rig_end(&subject->rig, span, carried, &seen);
		if (dice_one_in(&subject->dice, 8))
			baggage_freeze(carried);
	}
}

static void damage_advice(struct dice *dice, struct advice *advice)
{
	struct advice_code *code = &advice->code;
	const struct {
		void *start;
		size_t size;
	} parts[] = {
		{ advice, offsetof(struct advice, fields[advice->field_count]) },
		{ advice, sizeof(*advice) },
		{ code, offsetof(struct advice_code, keys[code->key_count]) },
		{ code->aggregates, code->aggregate_count * sizeof(*code->aggregates) },
		{ code->inputs, code->input_count * sizeof(*code->inputs) },
		{ code->instructions, code->instruction_count * sizeof(*code->instructions) },
		{ code->constants, 16 },
	};
	size_t part = dice_below(dice, ARRAY_LEN(parts));
	dice_damage(dice, parts[part].start, parts[part].size);
}

/* If advice reads a register that it has not written, it follows this pointer. */
static void spoil_machine(struct advice_machine *machine)
{
	struct datum stale = datum_text(NULL, 64);
	for (size_t i = 0; i < CODE_REGISTERS; i++)
		machine->registers[i] = stale;
	for (size_t i = 0; i < CODE_AGGREGATES_MAX; i++)
		machine->subtotals[i] = (struct subtotal){ .count = 1, .extreme = stale };
}

TEST(damaged_advice_is_refused_or_harmless)
{
	size_t refused = 0, run = 0;
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct subject subject;
		subject_open(&subject, seed);
		struct advice_set *set = subject.rig.set;
		for (int round = 0; round < 4 * ROUNDS; round++) {
			struct advice *advice = &set->items[dice_below(&subject.dice, set->count)];
			struct advice sound = *advice;
			damage_advice(&subject.dice, advice);
			advice_is_for(advice, "A");
			if (advice_set_verify(set)) {
				spoil_machine(subject.rig.machine);
				random_execution_play(&subject.execution, &subject.rig);
				rig_drain(&subject.rig);
				run++;
			} else {
				refused++;
			}
			*advice = sound;
		}
		subject_close(&subject);
	}
	assert_true(refused > run / 4 && run > refused / 4);
}

TEST(the_verifier_refuses_each_kind_of_fault)
{
	struct rig rig = rig_open("From d In done Join r In read On r -> d Where d.n / r.n > 1 "
	                          "Select SUM(r.n)",
	                          ADVICE_OPTIMISED);
	struct advice *sink = &rig.set->items[1];
	struct advice_code *code = &sink->code;
	struct advice_instruction *unpack = code->instructions, *divide = unpack + 1;
	struct advice_instruction *constant = unpack + 2, *emit = unpack + 5;
	assert_int_equal(emit->opcode, OPCODE_EMIT);
	const struct {
		const char *name;
		void *byte;
		uint8_t value;
	} cases[] = {
		{ "a slot past the tally", &sink->slot, TALLY_QUERIES_MAX },
		{ "a flag that is no bool", &sink->unpacks, 2 },
		{ "unpacking in secret", &sink->unpacks, false },
		{ "emitting while it says it packs", &sink->packs, true },
		{ "a name without an end", &sink->names[ADVICE_NAMES_BYTES - 1], 'x' },
		{ "no instructions", &code->instruction_count, 0 },
		{ "running off the end", &emit->opcode, OPCODE_FILTER },
		{ "an unknown instruction", &divide->opcode, OPCODE_COMPUTE + DATUM_OP_COUNT },
		{ "a stale register", &divide->left, 50 },
		{ "a register past the last", &divide->target, CODE_REGISTERS },
		{ "overwriting a field", &constant->target, 0 },
		{ "a constant past the last", &constant->right, CODE_CONSTANT_BYTES / 256 },
		{ "a malformed constant", code->constants, 14 },
		{ "an input that is not there", &divide->opcode, OPCODE_UNPACK },
		{ "more values than registers", &code->inputs[0].value_count, CODE_REGISTERS },
		{ "a subtotal of no input", &code->aggregates[0].input, 1 },
		{ "quantiles from baggage", &code->aggregates[0].kind, SUBTOTAL_QUANTILES },
		{ "too many in the set", &rig.set->count, ADVICE_MAX + 1 },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		uint8_t *byte = cases[i].byte, sound = *byte;
		*byte = cases[i].value;
		CHECK(!advice_set_verify(rig.set), cases[i].name);
		*byte = sound;
		CHECK(advice_set_verify(rig.set), cases[i].name);
	}
	rig_close(&rig);
}

static void use_baggage(struct subject *subject, const struct baggage *baggage)
{
	struct baggage *first = memory_duplicate(baggage, 1, sizeof(*baggage));
	struct baggage *second = memory_duplicate(baggage, 1, sizeof(*baggage));
	char text[BAGGAGE_TEXT_MAX];
	assert_in_range(baggage_format(first, text), 0, sizeof(text));
	baggage_join(second, first, subject->rig.set);
	pass_spans(subject, first);
	baggage_give_back(second, first);
	baggage_join(second, first, subject->rig.set);
	baggage_mark_incomplete(second);
	assert_in_range(second->length, 8, BAGGAGE_BYTES_MAX);
	assert_in_range(second->frozen, 0, second->length);
	free(first);
	free(second);
}

TEST(any_bytes_will_do_as_baggage)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct subject subject;
		subject_open(&subject, seed);
		struct baggage sound = { 0 };
		for (int round = 0; round < ROUNDS; round++) {
			if (round % 4 == 0)
				pass_spans(&subject, &sound);
			struct baggage damaged = sound;
			size_t size = offsetof(struct baggage, bytes) + sound.length;
			for (int i = 0; i <= round % 3 * 5; i++)
				dice_damage(&subject.dice, &damaged, i % 4 == 3 ? 24 : size);
			use_baggage(&subject, &damaged);
		}
		rig_rows(&subject.rig);
		subject_close(&subject);
	}
}

/* Returns whether it was taken. If so, it is the one way to write what it holds. */
static bool try_header(struct subject *subject, const char *text, size_t length)
{
	struct baggage *parsed = NEW(struct baggage, 1);
	char *exact = memory_duplicate(text, length, 1);
	bool is_taken = baggage_parse(parsed, exact, length);
	char again[BAGGAGE_TEXT_MAX];
	assert_int_equal(baggage_format(parsed, again), is_taken ? length : 0);
	if (is_taken) {
		assert_memory_equal(again, text, length);
		use_baggage(subject, parsed);
	}
	free(exact);
	free(parsed);
	return is_taken;
}

TEST(a_damaged_header_is_refused_or_harmless)
{
	size_t refused = 0, taken = 0;
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct subject subject;
		subject_open(&subject, seed);
		struct dice *dice = &subject.dice;
		struct baggage sound = { 0 };
		pass_spans(&subject, &sound);
		for (int round = 0; sound.length && round < ROUNDS; round++) {
			struct baggage damaged = sound;
			char text[BAGGAGE_TEXT_MAX];
			if (round % 2)
				dice_damage(dice, damaged.bytes, damaged.length);
			size_t length = baggage_format(&damaged, text);
			if (round % 4 == 0)
				dice_damage(dice, text, length);
			if (round % 4 == 2)
				length = 1 + dice_below(dice, length);
			*(try_header(&subject, text, length) ? &taken : &refused) += 1;
		}
		subject_close(&subject);
	}
	assert_true(refused > taken && taken > refused / 20);
}

TEST(a_header_longer_than_baggage_is_refused)
{
	static char text[2 * BAGGAGE_TEXT_MAX];
	memset(text, 'A', sizeof(text));
	text[0] = '1';
	struct baggage *parsed = NEW(struct baggage, 1);
	for (size_t length = 1; length <= sizeof(text); length++)
		assert_false(baggage_parse(parsed, text, length));
	free(parsed);
}

static void damage_tally(struct dice *dice, struct tally *tally)
{
	size_t used = MIN(tally->used, TALLY_WORDS);
	for (int i = 0; i < 4; i++)
		dice_damage(dice, tally->words, used * sizeof(*tally->words));
	if (dice_one_in(dice, 4))
		dice_damage(dice, tally, offsetof(struct tally, losses));
	if (dice_one_in(dice, 8))
		tally->used = TALLY_WORDS - dice_below(dice, 30);
	for (size_t i = 0; dice_one_in(dice, 2) && i < 8; i++) {
		uint16_t places[] = { dice_word(dice), TALLY_WORDS - 1 - i,
			              dice_below(dice, used) };
		for (size_t chain = i; chain < TALLY_CHAINS; chain += 8)
			tally->chains[chain] = DICE_PICK(dice, places);
	}
}

TEST(any_bytes_will_do_as_a_tally)
{
	size_t noticed = 0;
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct subject subject;
		subject_open(&subject, seed);
		struct rig *rig = &subject.rig;
		rig->plan->limit = 100; /* or a damaged count would list a million rows */
		for (int round = 0; round < ROUNDS; round++) {
			random_execution_play(&subject.execution, rig);
			damage_tally(&subject.dice, rig->tally);
			random_execution_play(&subject.execution, rig);
			noticed += strstr(rig_rows(rig), "has overwritten its groups") != NULL;
			assert_int_equal(rig->tally->used, 0);
			table_clear(rig->table);
		}
		subject_close(&subject);
	}
	assert_true(noticed > SEEDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(damaged_advice_is_refused_or_harmless),
		cmocka_unit_test(the_verifier_refuses_each_kind_of_fault),
		cmocka_unit_test(any_bytes_will_do_as_baggage),
		cmocka_unit_test(a_damaged_header_is_refused_or_harmless),
		cmocka_unit_test(a_header_longer_than_baggage_is_refused),
		cmocka_unit_test(any_bytes_will_do_as_a_tally),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
