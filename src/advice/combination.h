/* What reaches PACK or EMIT: the occurrence's own fields, with one tuple from each input. */
#pragma once

#include "advice/advice.h"
#include "advice/bytes.h"

struct combination {
	const struct advice *advice;
	const struct advice_machine *machine;
	uint64_t weight; /* the product of those tuples' */
};

HOT_INLINE const struct datum *combination_key(struct combination combination, unsigned index)
{
	return &combination.machine->registers[combination.advice->code.keys[index]];
}

HOT_INLINE void subtotal_of_value(enum subtotal_kind kind, const struct datum *operand,
                                  uint64_t times, struct subtotal *out)
{
	if (kind == SUBTOTAL_SUM && operand->type == DATUM_INT) { /* most are */
		out->count = times;
		subtotal_sum_set_integer(&out->sum, (__int128_t)operand->integer * (int64_t)times);
		out->sum.real = 0;
		return;
	}

	struct datum value = { operand->type, operand->length, .integer = operand->integer };
	bool wants_number = kind == SUBTOTAL_SUM || kind == SUBTOTAL_QUANTILES;
	if (wants_number && value.type != DATUM_INT)
		value = datum_number(value);

	out->count = value.type == DATUM_NULL ? 0 : times;
	if (kind != SUBTOTAL_SUM) {
		out->extreme = value;
		return;
	}
	__int128_t integer = value.type == DATUM_INT ? value.integer : 0;
	subtotal_sum_set_integer(&out->sum, integer * (int64_t)times);
	out->sum.real = value.type == DATUM_REAL ? real_times(value.real, times) : 0;
}

/* What it adds to an aggregate. For quantiles, that is `count` times the number in `extreme`. */
HOT_INLINE void combination_subtotal(struct combination combination, unsigned index,
                                     struct subtotal *out)
{
	const struct advice_machine *machine = combination.machine;
	const struct advice_code *code = &combination.advice->code;
	struct code_aggregate aggregate = code->aggregates[index];
	if (aggregate.input == INPUT_NONE) {
		subtotal_of_value(aggregate.kind, &machine->registers[aggregate.operand],
		                  combination.weight, out);
		return;
	}

	const struct subtotal *brought = &machine->subtotals[index];
	if (subtotal_is_extreme(aggregate.kind)) {
		out->count = brought->extreme.type != DATUM_NULL;
		out->extreme = brought->extreme;
		return;
	}
	/* It covers its own tuple's weight already, and recurs with each of the others. */
	uint64_t times = 1;
	for (unsigned i = 0; i < code->input_count; i++)
		times *= i == aggregate.input ? 1 : machine->cursors[i].weight;
	out->count = brought->count * times;
	subtotal_sum_set_integer(&out->sum, subtotal_sum_integer(&brought->sum) * times);
	out->sum.real = real_times(brought->sum.real, times);
}
