#include "node/native/stalls/culprit.h"

#include "binary/source.h"
#include "node/native/code.h"

#define AGREEMENT_MIN 0.6

static uint64_t address_at(const struct stack *stack, size_t level)
{
	return level < stack->depth ? stack->addresses[stack->depth - 1 - level] : 0;
}

/* A return address lies behind its call, and may be in the next line or function. */
static struct code code_of(const struct target *target, const struct stack *stack, size_t level)
{
	uint64_t address = address_at(stack, level);
	return address ? code_at(target, address - (level + 1 < stack->depth)) : (struct code){ 0 };
}

/* A stack that could not be unwound to its end says nothing about the others. */
static bool are_comparable(const struct stack *a, const struct stack *b)
{
	return address_at(a, 0) == address_at(b, 0);
}

static const struct stack *typical_sample(const struct stack_samples *samples)
{
	const struct stack *best = NULL;
	size_t most = 0;
	vec_for_each(sample, &samples->all) {
		size_t count = 0;
		vec_for_each(other, &samples->all)
			count += are_comparable(sample, other);
		best = count > most ? sample : best;
		most = MAX(most, count);
	}
	return best;
}

/* The frames that are the same call in both. One function, called from two places, has returned. */
static size_t shared_levels(const struct target *target, const struct stack *a,
                            const struct stack *b)
{
	size_t level = 0;
	while (level < a->depth && address_at(a, level) == address_at(b, level))
		level++;
	const struct function *function = code_of(target, a, level).function;
	return level + (function && function == code_of(target, b, level).function);
}

struct culprit culprit_find(const struct target *target, const struct stack_samples *samples)
{
	const struct stack *typical = typical_sample(samples);
	if (!typical)
		return (struct culprit){ 0 };
	size_t levels = samples->level_limit ?: typical->depth;
	vec_for_each(sample, &samples->all) {
		if (are_comparable(sample, typical))
			levels = MIN(levels, shared_levels(target, typical, sample));
	}
	while (levels--) {
		struct code code = code_of(target, typical, levels);
		if (code_is_own(code))
			return (struct culprit){ typical, levels, code.function->name };
	}
	return (struct culprit){ 0 };
}

uint64_t culprit_return_address(struct culprit culprit)
{
	return culprit.sample && culprit.level ? address_at(culprit.sample, culprit.level - 1) : 0;
}

bool culprit_is_on(const struct target *target, struct culprit culprit, const struct stack *stack)
{
	return culprit.sample && shared_levels(target, culprit.sample, stack) > culprit.level;
}

static const struct symbol *library_call_at(const struct target *target, const struct stack *stack,
                                            size_t level)
{
	return code_library_call(code_of(target, stack, level), code_of(target, stack, level + 1));
}

const struct symbol *stack_library_call(const struct target *target, const struct stack *stack)
{
	for (size_t level = stack->depth; level--;) {
		if (code_is_own(code_of(target, stack, level)))
			return library_call_at(target, stack, level);
	}
	return NULL;
}

/* Level 0 is the start-up code. */
const struct function *stack_thread_function(const struct target *target, const struct stack *stack)
{
	for (size_t level = 1; level < stack->depth; level++) {
		struct code code = code_of(target, stack, level);
		if (code_is_own(code))
			return code.function;
	}
	return NULL;
}

static void push_callers(const struct target *target, struct culprit culprit,
                         struct finding *finding)
{
	for (size_t level = 1; level < culprit.level; level++) {
		struct code code = code_of(target, culprit.sample, level);
		if (!code_is_own(code))
			continue;
		finding_push_frame(finding, code.function->name);
		struct source_place place = source_at(code.module, code.address);
		for (size_t i = 0; i < place.inlined_count; i++)
			finding_push_frame(finding, place.inlined[i]);
	}
}

/* Where one sample found the culprit. */
struct spot {
	struct source_line line;
	const struct symbol *within;
};

static struct spot spot_of(const struct target *target, const struct stack *stack, size_t level)
{
	struct code code = code_of(target, stack, level);
	struct source_place place = source_at(code.module, code.address);
	const struct symbol *inlined = place.inlined_count ? place.inlined[0] : NULL;
	return (struct spot){ place.line, inlined ?: library_call_at(target, stack, level) };
}

static void add_hot_spot(const struct target *target, const struct stack_samples *samples,
                         struct culprit culprit, struct finding *finding)
{
	VEC(struct spot) spots = { 0 };
	vec_for_each(sample, &samples->all) {
		if (are_comparable(sample, culprit.sample))
			vec_push(&spots, spot_of(target, sample, culprit.level));
	}
	size_t most = 0;
	vec_for_each(spot, &spots) {
		size_t on_line = 0, within = 0;
		vec_for_each(other, &spots) {
			on_line += other->line.file == spot->line.file &&
			           other->line.line == spot->line.line;
			within += other->within == spot->within;
		}
		if ((double)within >= AGREEMENT_MIN * (double)spots.count)
			finding->within = spot->within;
		if (spot->line.file && on_line > most) {
			most = on_line;
			finding->file = spot->line.file;
			finding->line = spot->line.line;
		}
	}
	vec_free(&spots);
}

void culprit_describe(const struct target *target, const struct stack_samples *samples,
                      struct culprit culprit, struct finding *finding)
{
	finding->blamed.name = culprit.name;
	finding->place.operation = finding->blamed;
	finding->is_function = true;
	push_callers(target, culprit, finding);
	finding_push_frame(finding, finding->blamed.name);
	add_hot_spot(target, samples, culprit, finding);
}
