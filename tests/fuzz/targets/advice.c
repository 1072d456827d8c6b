/* Advice, baggage and tallies that a process has overwritten. The first byte chooses the query. */
#include "advice/random_execution.h"
#include "fuzz/edits.h"

#define EXECUTION_SEED 7

/* Each has a limit, or a damaged count would list a million rows. */
static const char *const queries[] = {
	"From a In A, B, C, L Select a.s, COUNT, SUM(a.x), MAX(a.s), P90(a.y) Limit 50",
	"From l In L, C Join a In A, B On a -> l Select a.s, SUM(a.x), MIN(a.s), AVG(l.y) Limit 50",
	"From l In L, C Join a In FirstN(\"*\", 2) On a -> l Where a.x / 2 < l.y Select a.s Limit "
	"50",
	("From l In \"*\" Join b In MostRecent(\"*\") On b -> l Join a In \"*\" On a -> b "
	 "Where Not b.tracepoint.Contains(\"L\") Select a.big, b.duration, COUNT Limit 50"),
};

static const struct random_execution *execution(void)
{
	static struct random_execution made;
	if (!made.moves.count)
		random_execution_make(&made, &(struct dice){ EXECUTION_SEED }, 1);
	return &made;
}

static struct rig open_chosen(struct slice *input)
{
	size_t choice = fuzz_take(input, 1);
	return rig_open(queries[choice / 2 % ARRAY_LEN(queries)],
	                choice % 2 ? ADVICE_PLAIN : ADVICE_OPTIMISED);
}

static void pass_spans(struct rig *rig, struct baggage *carried)
{
	struct baggage seen;
	vec_for_each(span, &execution()->batch.spans) {
		rig_begin(rig, span, carried, &seen);
		rig_end(rig, span, carried, &seen);
	}
}

bool fuzz_advice(struct slice input)
{
	struct rig rig = open_chosen(&input);
	struct advice *advice = &rig.set->items[fuzz_take(&input, 1) % rig.set->count];
	struct advice_code *code = &advice->code;
	const struct area areas[] = {
		{ advice, offsetof(struct advice, names) },
		{ advice, sizeof(*advice) },
		{ code, offsetof(struct advice_code, keys[code->key_count]) },
		{ code->aggregates, sizeof(code->aggregates) },
		{ code->inputs, sizeof(code->inputs) },
		{ code->instructions, (code->instruction_count + 1) * sizeof(*code->instructions) },
		{ code->constants, sizeof(code->constants) },
	};
	edits_apply_all(input, areas, ARRAY_LEN(areas));
	advice_is_for(advice, "A");
	bool is_sound = advice_set_verify(rig.set);
	if (is_sound) {
		/* Advice that reads a register which it has not written follows this pointer. */
		for (size_t i = 0; i < CODE_REGISTERS; i++)
			rig.machine->registers[i] = datum_text(NULL, 64);
		random_execution_play(execution(), &rig);
		rig_rows(&rig);
	}
	rig_close(&rig);
	return is_sound;
}

bool fuzz_baggage(struct slice input)
{
	struct rig rig = open_chosen(&input);
	struct baggage *first = NEW(struct baggage, 1), *second = NEW(struct baggage, 1);
	pass_spans(&rig, first);
	const struct area areas[] = { { first, offsetof(struct baggage, bytes) + first->length },
		                      { first, sizeof(*first) } };
	edits_apply_all(input, areas, ARRAY_LEN(areas));

	char text[BAGGAGE_TEXT_MAX];
	bool is_sound = baggage_parse(second, text, baggage_format(first, text));
	baggage_join(second, first, rig.set);
	pass_spans(&rig, first);
	baggage_give_back(second, first);
	baggage_join(second, first, rig.set);
	baggage_mark_incomplete(second);
	assert(second->frozen <= second->length && second->length <= BAGGAGE_BYTES_MAX);
	rig_rows(&rig);
	free(first);
	free(second);
	rig_close(&rig);
	return is_sound;
}

bool fuzz_tally(struct slice input)
{
	struct rig rig = open_chosen(&input);
	struct tally *tally = rig.tally;
	random_execution_play(execution(), &rig);
	const struct area areas[] = {
		{ tally->words, tally->used * sizeof(*tally->words) },
		{ tally, offsetof(struct tally, chains) },
		{ tally->chains, sizeof(tally->chains) },
		{ &tally->words[TALLY_WORDS - 32], 32 * sizeof(*tally->words) },
	};
	edits_apply_all(input, areas, ARRAY_LEN(areas));
	random_execution_play(execution(), &rig);
	const char *rows = rig_rows(&rig);
	bool is_sound = *rows && !strstr(rows, "has overwritten its groups");
	assert(tally->used == 0);
	rig_close(&rig);
	return is_sound;
}
