#include "runtime/weave/weave.h"

#include "runtime/weave/run.h"

#define ALL_ATTRIBUTES UINT64_MAX

/* The agent's requests that are not recorded share one trace id, and differ in their origin. */
static uint64_t current_request(void)
{
	return thread.position.request.trace.low + thread.origin.root;
}

/* NULL if it is void, a parent process's, or for queries that are gone. */
static struct occurrence *find_current(const struct weaver *weaver, occurrence_id id)
{
	struct occurrence *occurrence = weaver ? occurrence_find(id) : NULL;
	bool is_current =
		occurrence && occurrence->revision == weaver->revision &&
		identity_serial(occurrence->identity) == identity_serial(weaver->identity);
	return is_current ? occurrence : NULL;
}

/* Those among `advice` that have all that they observe, before the end. */
static uint64_t ready_among(const struct bindings *bindings, const struct occurrence *occurrence,
                            uint64_t advice)
{
	uint64_t ready = 0;
	for (advice &= occurrence->is_moment ? advice : ~bindings->ending; advice;
	     advice &= advice - 1) {
		bool lacks =
			bindings->needs[__builtin_ctzll(advice)].attributes & ~occurrence->known;
		ready |= lacks ? 0 : advice & -advice;
	}
	return ready;
}

/* Those that are to pack, and wait only for variables. */
static uint64_t impatient_of(const struct bindings *bindings, const struct occurrence *occurrence)
{
	if (occurrence->is_function)
		return 0;
	return occurrence->waiting & bindings->packing &
	       (occurrence->is_moment ? UINT64_MAX : ~bindings->ending);
}

__attribute__((noinline)) static void forget_settled(struct weaver *weaver)
{
	struct strand *strand = &weaver->strand;
	uint32_t kept = 0;
	for (uint32_t i = 0; i < strand->open_count && i < STRAND_OPEN_MAX; i++) {
		const struct occurrence *occurrence = find_current(weaver, strand->open[i]);
		if (occurrence && impatient_of(&weaver->bindings, occurrence))
			strand->open[kept++] = strand->open[i];
	}
	strand->open_count = kept;
}

__attribute__((noinline)) void weave_view(struct weaver *weaver, struct baggage *out)
{
	struct strand *strand = &weaver->strand;
	baggage_copy(out, &strand->baggage);
	if (LIKELY(!strand->open_count))
		return;
	forget_settled(weaver);
	for (uint32_t i = 0; i < strand->open_count; i++) {
		const struct occurrence *open = occurrence_at(strand->open[i]);
		run_advice(weaver, open, impatient_of(&weaver->bindings, open), &open->seen, out);
	}
}

static void keep_open(struct weaver *weaver, occurrence_id id)
{
	struct strand *strand = &weaver->strand;
	if (strand->open_count)
		forget_settled(weaver);
	if (strand->open_count < STRAND_OPEN_MAX)
		strand->open[strand->open_count++] = id;
	else
		run_lose(weaver, impatient_of(&weaver->bindings, occurrence_at(id)));
}

static struct occurrence *prepare(const struct weaver *weaver, occurrence_id id,
                                  const struct point_binding *binding)
{
	struct occurrence *occurrence = occurrence_at(id);
	occurrence->identity = weaver->identity;
	occurrence->revision = weaver->revision;
	occurrence->key = binding->key;
	occurrence->is_function = occurrence->is_moment = false;
	occurrence->waiting = binding->advice;
	occurrence->wanted = binding->attributes;
	occurrence->known = occurrence->given = 0;
	occurrence->request = current_request();
	if (binding->advice & weaver->bindings.timed)
		occurrence->begin_ticks = wire_ticks(process.clock);
	return occurrence;
}

/* What runs later must not see what has been packed since. */
static occurrence_id start(struct weaver *weaver, occurrence_id id)
{
	struct occurrence *occurrence = occurrence_at(id);
	struct strand *strand = &weaver->strand;
	uint64_t ready = ready_among(&weaver->bindings, occurrence, occurrence->waiting);
	uint64_t unpacking = occurrence->waiting & weaver->bindings.unpacking;
	bool needs_copy = unpacking & ~ready || (unpacking && strand->open_count);
	if (needs_copy)
		weave_view(weaver, &occurrence->seen);
	occurrence->waiting &= ~ready;
	if (ready)
		run_advice(weaver, occurrence, ready,
		           needs_copy ? &occurrence->seen : &strand->baggage, &strand->baggage);
	if (impatient_of(&weaver->bindings, occurrence))
		keep_open(weaver, id);
	if (occurrence->waiting)
		return id;
	occurrence_release(weaver, id);
	return 0;
}

static struct weaver *weaver_or_miss(void)
{
	struct weaver *weaver = weaver_get();
	if (UNLIKELY(!weaver))
		weaver_miss();
	return weaver;
}

occurrence_id weave_begin(uint16_t point, bool is_moment)
{
	struct weaver *weaver = weaver_or_miss();
	if (!weaver)
		return 0;
	occurrence_id id = occurrence_take(weaver);
	prepare(weaver, id, bindings_point(&weaver->bindings, point))->is_moment = is_moment;
	return start(weaver, id);
}

static void set_value(struct occurrence *occurrence, uint8_t attribute, struct value value)
{
	occurrence->values[attribute] = value;
	occurrence->known |= UINT64_C(1) << attribute;
	occurrence->given |= UINT64_C(1) << attribute;
}

static uint64_t attributes_of(const struct register_binding *binding)
{
	uint64_t attributes = 0;
	for (size_t i = 0; i < sizeof(binding->attributes); i++) {
		if (binding->attributes[i] != ATTRIBUTE_NONE)
			attributes |= UINT64_C(1) << binding->attributes[i];
	}
	return attributes;
}

static void set_register(struct occurrence *occurrence, const struct register_binding *binding,
                         uint64_t bits)
{
	bits <<= binding->unused_bits;
	bits = binding->is_signed ? (uint64_t)((int64_t)bits >> binding->unused_bits)
	                          : bits >> binding->unused_bits;
	for (uint64_t left = attributes_of(binding); left; left &= left - 1)
		set_value(occurrence, __builtin_ctzll(left),
		          (struct value){ DATUM_INT, .bits = bits });
}

occurrence_id weave_begin_call(uint16_t function, const uint64_t arguments[WIRE_VALUE_ARGUMENTS])
{
	struct weaver *weaver = weaver_or_miss();
	if (!weaver)
		return 0;
	const struct function_binding *binding = bindings_function(&weaver->bindings, function);
	occurrence_id id = occurrence_take(weaver);
	struct occurrence *occurrence = prepare(weaver, id, &binding->point);
	occurrence->is_function = true;
	for (size_t i = 0; occurrence->wanted && i < WIRE_VALUE_ARGUMENTS; i++)
		set_register(occurrence, &binding->values[i], arguments[i]);
	occurrence->known = ALL_ATTRIBUTES & ~attributes_of(&binding->values[WIRE_VALUE_RESULT]);
	return start(weaver, id);
}

void weave_put_result(occurrence_id id, uint16_t function, uint64_t result)
{
	struct weaver *weaver = weaver_get();
	struct occurrence *occurrence = find_current(weaver, id);
	if (occurrence)
		set_register(
			occurrence,
			&bindings_function(&weaver->bindings, function)->values[WIRE_VALUE_RESULT],
			result);
}

/* ATTRIBUTE_NONE unless some advice of the occurrence observes the variable. */
static uint8_t wanted_attribute(struct weaver *weaver, const struct occurrence *occurrence,
                                uint16_t variable)
{
	if (!occurrence)
		return ATTRIBUTE_NONE;
	uint8_t attribute = bindings_point(&weaver->bindings, variable)->attribute;
	return attribute != ATTRIBUTE_NONE && occurrence->wanted >> attribute & 1 ? attribute
	                                                                          : ATTRIBUTE_NONE;
}

/* A thread that has turned to another request must not pack into that one. */
static void resume(struct weaver *weaver, struct occurrence *occurrence, uint64_t advice)
{
	occurrence->waiting &= ~advice;
	if (UNLIKELY(occurrence->request != current_request())) {
		run_lose(weaver, advice & weaver->bindings.packing);
		advice &= ~weaver->bindings.packing;
	}
	if (advice)
		run_advice(weaver, occurrence, advice, &occurrence->seen, &weaver->strand.baggage);
}

bool weave_put(occurrence_id id, uint16_t variable, struct value value, const char *text)
{
	struct weaver *weaver = weaver_get();
	struct occurrence *occurrence = find_current(weaver, id);
	uint8_t attribute = wanted_attribute(weaver, occurrence, variable);
	if (attribute == ATTRIBUTE_NONE)
		return true;
	if (text)
		memcpy(occurrence->texts[attribute], text, value.length);
	set_value(occurrence, attribute, value);

	/* A span that emits can wait for the variable's last value. */
	uint64_t eager = occurrence->is_moment ? UINT64_MAX : weaver->bindings.packing;
	if (occurrence->request == current_request())
		resume(weaver, occurrence,
		       ready_among(&weaver->bindings, occurrence, occurrence->waiting & eager));
	if (!occurrence->is_moment || occurrence->waiting)
		return true;
	occurrence_release(weaver, id);
	return false;
}

void weave_pack_early(occurrence_id id)
{
	struct weaver *weaver = weaver_get();
	struct occurrence *occurrence = find_current(weaver, id);
	if (occurrence)
		resume(weaver, occurrence, occurrence->waiting & weaver->bindings.packing);
}

void weave_end(occurrence_id id)
{
	struct weaver *weaver = weaver_get();
	struct occurrence *occurrence = find_current(weaver, id);
	if (LIKELY(occurrence))
		resume(weaver, occurrence, occurrence->waiting);
	else if (!weaver || !occurrence_find(id))
		weaver_miss();
	if (LIKELY(occurrence_find(id)))
		occurrence_release(weaver, id);
}
