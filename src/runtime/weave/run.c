#include "runtime/weave/run.h"

static struct tally *open_tally(struct wire_tallies *tallies)
{
	wire_store(&tallies->is_writing, true);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return &tallies->halves[wire_load(&tallies->half) & 1];
}

static void close_tally(struct wire_tallies *tallies)
{
	wire_store(&tallies->is_writing, false);
}

static struct datum attribute_of(const struct occurrence *occurrence, uint8_t attribute)
{
	if (!(occurrence->given >> attribute & 1))
		return (struct datum){ 0 };
	const struct value *value = &occurrence->values[attribute];
	uint32_t type = wire_load(&value->type);
	if (type == DATUM_TEXT)
		return datum_text(occurrence->texts[attribute], value->length);
	if (type != DATUM_REAL)
		return (struct datum){ type, .integer = (int64_t)value->bits };
	double real;
	memcpy(&real, &value->bits, sizeof(real));
	return datum_real(real);
}

static int64_t time_of(uint64_t ticks)
{
	return wire_timeline_ns(&process.region->queries, ticks);
}

static struct datum duration_of(const struct occurrence *occurrence)
{
	if (occurrence->is_moment)
		return datum_int(0);
	uint64_t ns =
		(uint64_t)time_of(wire_ticks(process.clock)) - time_of(occurrence->begin_ticks);
	return datum_microseconds((int64_t)ns > 0 ? (int64_t)ns : 0);
}

static struct datum name_of(struct weaver *weaver, const struct occurrence *occurrence)
{
	uint16_t number = occurrence->key - 1;
	return occurrence->is_function ? bindings_function(&weaver->bindings, number)->point.name
	                               : bindings_point(&weaver->bindings, number)->name;
}

static struct datum field_of(struct weaver *weaver, const struct occurrence *occurrence,
                             uint8_t source)
{
	if (source < SOURCE_BUILTIN)
		return attribute_of(occurrence, source);
	switch (source - SOURCE_BUILTIN) {
	case FIELD_SERVICE:
		return weaver->service;
	case FIELD_HOST:
		return weaver->host;
	case FIELD_PID:
		return weaver->pid;
	case FIELD_PROC_NAME:
		return weaver->process_name;
	case FIELD_TIMESTAMP:
		return datum_microseconds(time_of(occurrence->begin_ticks));
	case FIELD_DURATION:
		return duration_of(occurrence);
	default:
		return name_of(weaver, occurrence);
	}
}

static unsigned take_last(uint64_t *bits)
{
	unsigned last = 63 - __builtin_clzll(*bits);
	*bits ^= UINT64_C(1) << last;
	return last;
}

__attribute__((noinline)) void run_advice(struct weaver *weaver,
                                          const struct occurrence *occurrence, uint64_t advice,
                                          const struct baggage *seen, struct baggage *carried)
{
	struct advice_occurrence run = {
		.time_ns = advice & weaver->bindings.timed ? time_of(occurrence->begin_ticks) : 0,
		.seen = seen,
		.carried = carried,
		.tally = open_tally(weaver->tallies),
	};
	while (advice) {
		unsigned index = take_last(&advice);
		if (UNLIKELY(index >= weaver->set.count))
			continue;
		const struct advice *one = &weaver->set.items[index];
		const uint8_t *sources = weaver->bindings.needs[index].sources;
		for (uint32_t i = 0; i < one->field_count; i++)
			weaver->machine.registers[i] = field_of(weaver, occurrence, sources[i]);
		advice_run(one, &weaver->machine, &run);
	}
	close_tally(weaver->tallies);
}

__attribute__((cold, noinline)) void run_lose(struct weaver *weaver, uint64_t advice)
{
	struct tally *tally = open_tally(weaver->tallies);
	while (advice)
		tally_count_lost(tally,
		                 weaver->set.items[take_last(&advice)].slot % TALLY_QUERIES_MAX);
	close_tally(weaver->tallies);
}
