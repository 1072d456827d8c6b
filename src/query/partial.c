#include "query/partial.h"

#include "advice/subtotal.h"

struct partial partial_of(enum aggregate_kind kind, struct datum value)
{
	if (kind != AGGREGATE_SUM && kind != AGGREGATE_AVERAGE)
		return (struct partial){ .count = value.type != DATUM_NULL, .extreme = value };
	value = datum_number(value);
	return (struct partial){
		.count = value.type != DATUM_NULL,
		.integer_sum = value.type == DATUM_INT ? value.integer : 0,
		.real_sum = value.type == DATUM_REAL ? value.real : 0,
	};
}

struct partial partial_repeat(struct partial partial, uint64_t times)
{
	__int128 sum = partial.integer_sum;
	if (__builtin_mul_overflow(sum, times, &partial.integer_sum)) {
		partial.integer_sum = 0;
		partial.real_sum += (double)sum;
	}
	partial.real_sum *= (double)times;
	partial.count = count_multiply(partial.count, times);
	return partial;
}

bool partial_merge(struct partial *partial, enum aggregate_kind kind, const struct partial *other)
{
	partial->count = count_add(partial->count, other->count);
	partial->real_sum += other->real_sum;
	__int128 sum = 0;
	if (__builtin_add_overflow(partial->integer_sum, other->integer_sum, &sum))
		partial->real_sum += (double)other->integer_sum;
	else
		partial->integer_sum = sum;

	if (kind != AGGREGATE_MIN && kind != AGGREGATE_MAX)
		return false;
	bool is_beaten = subtotal_is_beaten(kind == AGGREGATE_MIN ? SUBTOTAL_MIN : SUBTOTAL_MAX,
	                                    partial->extreme, other->extreme);
	if (is_beaten)
		partial->extreme = other->extreme;
	return is_beaten;
}

static struct datum sum_of(const struct partial *partial)
{
	if (partial->real_sum == 0 && partial->integer_sum == (int64_t)partial->integer_sum)
		return datum_int((int64_t)partial->integer_sum);
	return datum_real((double)partial->integer_sum + partial->real_sum);
}

struct datum partial_finish(const struct partial *partial, enum aggregate_kind kind)
{
	struct datum count = datum_int((int64_t)partial->count);
	if (kind == AGGREGATE_COUNT)
		return count;
	if (kind == AGGREGATE_SUM && partial->count)
		return sum_of(partial);
	if (kind == AGGREGATE_AVERAGE && partial->count)
		return datum_apply(DATUM_DIVIDE, sum_of(partial), count);
	return partial->extreme;
}
