#include "runtime/agent/luggage.h"

#include "runtime/agent/serving.h"
#include "runtime/sites.h"
#include "runtime/weave/strand.h"

static struct baggage *parcel_at(uint64_t position)
{
	return (struct baggage *)&process.region->queries.parcels[position % WIRE_PARCEL_BYTES / 8];
}

/* A parcel is known by its position in the ring, plus one. */
static uint64_t wrap(const struct baggage *baggage)
{
	if (!baggage->length)
		return 0;
	uint64_t size = offsetof(struct baggage, bytes) + (baggage->length + 7) / 8 * 8;
	uint64_t position = wire_add(&process.region->queries.parcel_bytes_used, size);
	memcpy(parcel_at(position), baggage, size);
	return position + 1;
}

static void unwrap(uint64_t parcel, struct baggage *out)
{
	baggage_copy(out, parcel_at(parcel - 1));
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (wire_load(&process.region->queries.parcel_bytes_used) - parcel >= WIRE_PARCEL_BYTES) {
		baggage_clear(out);
		baggage_mark_incomplete(out);
	}
}

uint64_t luggage_send(void)
{
	return weaver_held() && queries_are_installed() ? wrap(&thread.weaver->strand.baggage) : 0;
}

void luggage_receive(uint64_t parcel, bool is_branch)
{
	struct weaver *weaver = weaver_to_carry(parcel);
	if (!weaver)
		return;
	strand_clear(&weaver->strand);
	if (parcel)
		unwrap(parcel, &weaver->strand.baggage);
	if (is_branch)
		baggage_freeze(&weaver->strand.baggage);
}

void luggage_give_back(uint64_t key)
{
	struct weaver *weaver = weaver_held();
	if (!weaver || weaver->strand.baggage.length == weaver->strand.baggage.frozen)
		return;
	baggage_give_back(&weaver->strand.baggage, &weaver->scratch.baggage);
	mail_post(~key, (struct wire_letter){ .parcel = wrap(&weaver->scratch.baggage) },
	          (struct message){ 0 });
}

void luggage_take_back(uint64_t key, bool is_wanted)
{
	struct wire_letter letter;
	if (!queries_are_installed() || !mail_claim(~key, false, (struct message){ 0 }, &letter))
		return;
	struct weaver *weaver = is_wanted && letter.parcel ? weaver_get() : NULL;
	if (!weaver)
		return;
	unwrap(letter.parcel, &weaver->scratch.baggage);
	strand_join(&weaver->scratch.baggage);
}

/* Threads may share a channel, and only one may have each of its ids. */
static occurrence_id take(occurrence_id *place)
{
	return wire_load(place) ? __atomic_exchange_n(place, 0, __ATOMIC_ACQ_REL) : 0;
}

void luggage_switch(const struct wire_origin *next)
{
	struct channel *left = serving_channel(&thread.origin);
	if (left) {
		strand_discard(take(&left->baggage));
		wire_store(&left->baggage, strand_set_aside());
	}
	struct channel *entered = serving_channel(next);
	strand_take_back(entered ? take(&entered->baggage) : 0);
}

void luggage_start_request(struct channel *channel, const struct wire_letter *letter)
{
	luggage_receive(letter ? letter->parcel : 0, true);
	channel->has_caller =
		letter && !channel->is_key_shared && channel->kind != CHANNEL_DATAGRAM;
	if (point_is_advised(channel->flow.origin.type))
		wire_store(&channel->occurrence, weave_begin(channel->flow.origin.type, false));
}

static void end_occurrence(struct channel *channel)
{
	occurrence_id occurrence = take(&channel->occurrence);
	if (occurrence)
		weave_end(occurrence);
}

void luggage_answer_request(struct channel *channel)
{
	end_occurrence(channel);
	if (channel->has_caller)
		luggage_give_back(channel->key);
}

void luggage_finish_request(struct channel *channel)
{
	end_occurrence(channel);
	strand_discard(take(&channel->baggage));
}
