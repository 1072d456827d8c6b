#include "assemble/replies.h"

#include "base/units.h"

#define HANDOVER_NS (100 * NS_PER_US) /* from a callee's reply until its caller runs again */

struct answered {
	uint32_t message;
	uint64_t sender; /* the call that was open when it left */
	int64_t first_reply_ns;
};

typedef VEC(struct answered) answered_list;

static void apply_reply(const struct event *reply, const struct map *by_id, struct span *spans,
                        answered_list *answered)
{
	uint32_t index = map_get(by_id, reply->span, 0);
	struct span *span = &spans[index];
	if (span->flags & SPAN_INSTANT) {
		vec_push(answered, (struct answered){ index, span->parent_id, reply->time_ns });
		if (reply->parent != span->id && map_get(by_id, reply->parent, 0) != MAP_MISSING)
			span->parent_id = reply->parent;
		if (span->kind == SPAN_KIND_PRODUCER)
			span->kind = SPAN_KIND_CLIENT;
	}
	int64_t known_end_ns = span->flags & SPAN_UNFINISHED ? span->start_ns : span->end_ns;
	span->end_ns = MAX(known_end_ns, reply->time_ns);
	span->flags &= ~(SPAN_INSTANT | SPAN_ASYNC | SPAN_UNFINISHED);
}

/* The calls that sent a message return a little after it has left, and a critical path would have
 * to choose between them and it. What they did meanwhile ran beside the callee, unless it outlasted
 * the callee: then nobody waited before they were done. */
static void part_from_senders(struct answered answered, int64_t served_ns, const struct map *by_id,
                              struct span *spans, size_t count)
{
	struct span *message = &spans[answered.message];
	uint32_t index = map_get(by_id, answered.sender, 0);
	for (; count-- && index != MAP_MISSING; index = map_get(by_id, spans[index].parent_id, 0)) {
		struct span *sender = &spans[index];
		if (sender->id == message->parent_id || sender->end_ns >= answered.first_reply_ns)
			return;
		if (sender->end_ns > served_ns + HANDOVER_NS)
			message->start_ns = MAX(message->start_ns, sender->end_ns);
		else
			sender->end_ns =
				MAX(sender->start_ns, MIN(sender->end_ns, message->start_ns));
	}
}

void replies_apply(const struct request *request, const struct map *by_id, struct span *spans,
                   size_t first, size_t end)
{
	answered_list answered = { 0 };
	vec_for_each(event, &request->events) {
		if (event->type == EVENT_REPLY && event->span)
			apply_reply(event, by_id, spans, &answered);
	}
	if (!answered.count)
		return;

	int64_t *last_child_ns = NEW(int64_t, end - first);
	for (size_t i = first; i < end; i++) {
		uint32_t parent = map_get(by_id, spans[i].parent_id, 0);
		if (parent != MAP_MISSING)
			last_child_ns[parent - first] =
				MAX(last_child_ns[parent - first], spans[i].end_ns);
	}
	vec_for_each(each, &answered)
		part_from_senders(*each,
		                  last_child_ns[each->message - first] ?: each->first_reply_ns,
		                  by_id, spans, end - first);
	free(last_child_ns);
	vec_free(&answered);
}
