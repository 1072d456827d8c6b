#include "node/hunt/blame.h"

#include <math.h>

#include "binary/loops.h"
#include "binary/source.h"

#define MOST 0.6
#define CHANCE 0.4 /* over the root of the number of samples: the fewer, the more must agree */
#define NEARLY_ALL 0.9
#define BRIEF_FRAMES_MAX 3

/* A sample, as far as it is of use here. */
struct witness {
	const struct hunt_sample *sample;
	size_t depth; /* without its brief frames */
	size_t level; /* of the frame that it speaks for, from the outermost */
};

typedef VEC(struct witness) witness_list;

struct vote {
	const struct symbol *name;
	int64_t weight_ns;
};

typedef VEC(struct vote) ballot;

static struct vote *vote_for(ballot *votes, const struct symbol *name)
{
	vec_for_each(vote, votes) {
		if (vote->name == name)
			return vote;
	}
	vec_push(votes, (struct vote){ .name = name });
	return vec_last(votes);
}

/* Frees the ballot. */
static struct vote close_ballot(ballot *votes)
{
	struct vote winner = { 0 };
	vec_for_each(vote, votes)
		winner = vote->weight_ns > winner.weight_ns ? *vote : winner;
	vec_free(votes);
	return winner;
}

static bool passes(const struct hunt_sample *sample, size_t depth, const struct symbol *function)
{
	for (size_t level = 0; level < depth; level++) {
		if (sample->frames[level].is_own && sample->frames[level].name == function)
			return true;
	}
	return false;
}

/* One more than the level of the innermost own frame below `depth`; or 0. */
static size_t own_depth(const struct hunt_sample *sample, size_t depth)
{
	while (depth && !sample->frames[depth - 1].is_own)
		depth--;
	return depth;
}

static const struct symbol *library_call_at(const struct hunt_sample *sample, size_t level)
{
	if (level + 1 >= sample->depth || sample->frames[level + 1].is_own)
		return NULL;
	const struct hunt_frame *frame = &sample->frames[level];
	return code_library_call(frame[0].code, frame[1].code) ?: frame[1].name;
}

static bool reads_clock(const struct symbol *call)
{
	return call == SYMBOL("clock_gettime") || call == SYMBOL("gettimeofday") ||
	       call == SYMBOL("time") || call == SYMBOL("clock") || call == SYMBOL("getrusage") ||
	       strstr(call->text, "chrono");
}

static bool may_repeat(const struct hunt_sample *sample, size_t level)
{
	const struct hunt_frame *frame = &sample->frames[level];
	return !frame->code.function || passes(sample, level, frame->name) ||
	       function_may_loop(frame->code.module, frame->code.function);
}

/* A loop's helper may be in every sample. But one that has no loop itself, and calls at most for
 * the time, soon returns. */
static size_t lasting_depth(const struct hunt_sample *sample)
{
	size_t whole = own_depth(sample, sample->depth);
	const struct symbol *call = whole ? library_call_at(sample, whole - 1) : NULL;
	if (sample->wait != WAIT_CPU || (call && !reads_clock(call)))
		return whole;
	for (size_t depth = whole, brief = 0; depth && brief <= BRIEF_FRAMES_MAX; brief++) {
		if (may_repeat(sample, depth - 1))
			return depth;
		depth = own_depth(sample, depth - 1);
	}
	return whole;
}

static witness_list call_witnesses(const struct spell *spell, enum wait_kind wait)
{
	witness_list all = { 0 };
	for (int is_choosy = 1; is_choosy >= 0 && !all.count; is_choosy--) {
		for (size_t i = 0; i < spell->sample_count; i++) {
			const struct hunt_sample *sample = &spell->samples[i];
			size_t depth = !is_choosy || sample_shows(sample, wait)
			                       ? lasting_depth(sample)
			                       : 0;
			if (depth)
				vec_push(&all, (struct witness){ sample, .depth = depth });
		}
	}
	return all;
}

static int64_t weight_of(const witness_list *witnesses)
{
	int64_t weight_ns = 0;
	vec_for_each(witness, witnesses)
		weight_ns += witness->sample->weight_ns;
	return weight_ns;
}

/* One that stands for much of the time, as after Pythia was kept waiting, is still only one. */
static double effective_count(const witness_list *witnesses)
{
	double total_ns = (double)weight_of(witnesses), squares = 0;
	vec_for_each(witness, witnesses)
		squares += pow((double)witness->sample->weight_ns / total_ns, 2);
	return 1 / squares;
}

/* Each turns to its innermost function that most have. Stacks need not be whole for that. */
static void find_common_levels(witness_list *witnesses)
{
	ballot passers = { 0 };
	vec_for_each(witness, witnesses) {
		const struct hunt_sample *sample = witness->sample;
		for (size_t level = 0; level < witness->depth; level++) {
			const struct hunt_frame *frame = &sample->frames[level];
			if (frame->is_own && !passes(sample, level, frame->name))
				vote_for(&passers, frame->name)->weight_ns += sample->weight_ns;
		}
	}
	double least = fmin(MOST + CHANCE / sqrt(effective_count(witnesses)), NEARLY_ALL);
	double least_ns = least * (double)weight_of(witnesses);
	vec_for_each(witness, witnesses) {
		const struct hunt_frame *frames = witness->sample->frames;
		size_t depth = witness->depth;
		while (depth &&
		       (double)vote_for(&passers, frames[depth - 1].name)->weight_ns < least_ns)
			depth = own_depth(witness->sample, depth - 1);
		witness->level = (depth ?: witness->depth) - 1;
	}
	vec_free(&passers);
}

typedef const struct symbol *question(struct witness witness);

static struct vote poll_witnesses(const witness_list *witnesses, question *ask)
{
	ballot votes = { 0 };
	vec_for_each(witness, witnesses)
		vote_for(&votes, ask(*witness))->weight_ns += witness->sample->weight_ns;
	return close_ballot(&votes);
}

static void keep_majority(witness_list *witnesses, question *ask)
{
	const struct symbol *answer = poll_witnesses(witnesses, ask).name;
	size_t kept = 0;
	vec_for_each(witness, witnesses) {
		if (ask(*witness) == answer)
			witnesses->items[kept++] = *witness;
	}
	witnesses->count = kept;
}

static struct source_place place_at(const struct hunt_sample *sample, size_t level)
{
	struct code code = sample->frames[level].code;
	return code.module ? source_at(code.module, code.address) : (struct source_place){ 0 };
}

static const struct symbol *function_of(struct witness witness)
{
	return witness.sample->frames[witness.level].name;
}

static const struct symbol *inlined_of(struct witness witness)
{
	struct source_place place = place_at(witness.sample, witness.level);
	return place.inlined_count ? place.inlined[0] : NULL;
}

static const struct symbol *within_of(struct witness witness)
{
	return inlined_of(witness) ?: library_call_at(witness.sample, witness.level);
}

/* How deep a recursion was is chance. */
static size_t first_level_of(struct witness witness)
{
	size_t level = 0;
	while (!passes(witness.sample, level + 1, function_of(witness)))
		level++;
	return level;
}

static const struct symbol *caller_of(struct witness witness)
{
	size_t depth = own_depth(witness.sample, first_level_of(witness));
	if (!depth)
		return NULL;
	struct source_place place = place_at(witness.sample, depth - 1);
	return place.inlined_count ? place.inlined[place.inlined_count - 1]
	                           : witness.sample->frames[depth - 1].name;
}

/* With --request, the stack starts with a function already. */
static void push_function(struct finding *finding, const struct symbol *name)
{
	if (finding->stack_count != 1 || finding->stack[0].name != name)
		finding_push_frame(finding, name);
}

static void push_stack(struct witness witness, struct finding *finding)
{
	for (size_t level = 0, first = first_level_of(witness); level < first; level++) {
		const struct hunt_frame *frame = &witness.sample->frames[level];
		if (!hunt_frame_is_shown(witness.sample, level))
			continue;
		push_function(finding, frame->name);
		struct source_place place = place_at(witness.sample, level);
		for (size_t i = 0; i < place.inlined_count; i++)
			finding_push_frame(finding, place.inlined[i]);
	}
	push_function(finding, function_of(witness));
}

static void add_hottest_line(const witness_list *witnesses, struct finding *finding)
{
	VEC(struct source_line) lines = { 0 };
	vec_for_each(witness, witnesses)
		vec_push(&lines, place_at(witness->sample, witness->level).line);
	size_t most = 0;
	vec_for_each(line, &lines) {
		size_t count = 0;
		vec_for_each(other, &lines)
			count += other->file == line->file && other->line == line->line;
		if (line->file && count > most) {
			most = count;
			finding->file = line->file;
			finding->line = line->line;
		}
	}
	vec_free(&lines);
}

static const struct symbol *agreed(const witness_list *witnesses, question *ask, double share)
{
	struct vote vote = poll_witnesses(witnesses, ask);
	return (double)vote.weight_ns >= share * (double)weight_of(witnesses) ? vote.name : NULL;
}

struct haunt blame_function(const struct spell *spell, struct finding *finding)
{
	witness_list witnesses = call_witnesses(spell, finding->wait.kind);
	if (!witnesses.count)
		return (struct haunt){ 0 };
	finding->stall.sample_count = witnesses.count;
	find_common_levels(&witnesses);
	keep_majority(&witnesses, function_of);
	keep_majority(&witnesses, caller_of);

	struct witness first = witnesses.items[0];
	finding->blamed.name = function_of(first);
	finding->is_function = true;
	finding->within = agreed(&witnesses, within_of, MOST);
	push_stack(first, finding);
	add_hottest_line(&witnesses, finding);

	struct haunt haunt = { function_of(first), caller_of(first),
		               agreed(&witnesses, inlined_of, NEARLY_ALL) };
	vec_free(&witnesses);
	return haunt;
}

static bool is_at(const struct hunt_sample *sample, struct haunt haunt)
{
	struct witness witness = { sample, .level = sample->depth };
	while (witness.level--) {
		if (sample->frames[witness.level].is_own && function_of(witness) == haunt.function)
			return caller_of(witness) == haunt.caller &&
			       (!haunt.inlined || inlined_of(witness) == haunt.inlined);
	}
	return false;
}

struct proportion blame_count(const struct spell *spell, struct haunt haunt)
{
	struct proportion count = { 0 };
	for (size_t i = 0; i < spell->sample_count; i++) {
		count.hits += is_at(&spell->samples[i], haunt);
		count.total += spell->samples[i].depth > 0;
	}
	return count;
}
