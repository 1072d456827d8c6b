#include "formats/ctf/library/cursor.h"

#include "base/units.h"
#include "trace/span.h"

#define CPU_MAX 65535

static int64_t time_of(const struct cursor *cursor, const bt_clock_snapshot *snapshot)
{
	int64_t ns = 0;
	if (bt_clock_snapshot_get_ns_from_origin(snapshot, &ns) || ns < 0 || ns > TIME_MAX_NS) {
		bt_current_thread_clear_error();
		warnings_add(cursor->warnings, "%s: some times are not between 1970 and 2116",
		             cursor->trace->name);
		return cursor->item.time_ns;
	}
	return ns;
}

static bool emit(struct cursor *cursor, enum item_type type, int64_t time_ns)
{
	cursor->item.type = type;
	cursor->item.time_ns = MAX(cursor->item.time_ns, time_ns);
	return true;
}

static bool emit_loss(struct cursor *cursor, int64_t gap_end_ns, int64_t doubt_end_ns)
{
	cursor->item.gap_end_ns = gap_end_ns;
	cursor->item.doubt_end_ns = doubt_end_ns;
	return emit(cursor, ITEM_LOSS, 0);
}

static void read_description(struct cursor *cursor)
{
	const bt_stream *stream = bt_message_stream_beginning_borrow_stream_const(cursor->message);
	const bt_clock_class *clock = bt_stream_class_borrow_default_clock_class_const(
		bt_stream_borrow_class_const(stream));
	cursor->item.is_timed = clock;
	cursor->file = symbol_of(basename(bt_stream_get_name(stream) ?: ""));
	if (cursor->trace->description)
		return;
	cursor->trace->description = bt_stream_borrow_trace_const(stream);
	cursor->trace->clock = clock;
	bt_trace_get_ref(cursor->trace->description);
}

static const bt_stream_class *class_of(const bt_stream *stream)
{
	return bt_stream_borrow_class_const(stream);
}

static bool read_packet_beginning(struct cursor *cursor)
{
	const bt_message *message = cursor->message;
	const bt_packet *packet = bt_message_packet_beginning_borrow_packet_const(message);
	uint64_t cpu = field_int(bt_packet_borrow_context_field_const(packet), "cpu_id", 0);
	cursor->item.event.cpu = MIN(cpu, CPU_MAX);
	if (cursor->has_begun)
		return false;

	cursor->has_begun = true;
	if (!bt_stream_class_packets_have_beginning_default_clock_snapshot(
		    class_of(bt_packet_borrow_stream_const(packet))))
		return emit(cursor, ITEM_BEGIN, 0);
	return emit(cursor, ITEM_BEGIN,
	            time_of(cursor, bt_message_packet_beginning_borrow_default_clock_snapshot_const(
					    message)));
}

/* A tracer discards events while it has no room, which is after the last one of a packet. */
static bool read_packet_end(struct cursor *cursor)
{
	const bt_message *message = cursor->message;
	const bt_packet *packet = bt_message_packet_end_borrow_packet_const(message);
	if (bt_stream_class_packets_have_end_default_clock_snapshot(
		    class_of(bt_packet_borrow_stream_const(packet))))
		cursor->packet_end_ns = time_of(
			cursor, bt_message_packet_end_borrow_default_clock_snapshot_const(message));
	if (!cursor->is_packet_lossy)
		return false;
	cursor->is_packet_lossy = false;
	return emit_loss(cursor, cursor->packet_end_ns, cursor->packet_end_ns);
}

static bool read_event(struct cursor *cursor)
{
	const bt_event *event = bt_message_event_borrow_event_const(cursor->message);
	struct ctf_event *out = &cursor->item.event;
	out->name = symbol_of(bt_event_class_get_name(bt_event_borrow_class_const(event)) ?: "");
	out->payload = bt_event_borrow_payload_field_const(event);
	out->context = bt_event_borrow_common_context_field_const(event);
	if (cursor->item.is_timed) {
		int64_t time_ns = time_of(
			cursor,
			bt_message_event_borrow_default_clock_snapshot_const(cursor->message));
		cursor->trace->steps_back += time_ns < out->time_ns;
		out->time_ns = MAX(out->time_ns, time_ns);
	}
	return emit(cursor, ITEM_EVENT, out->time_ns);
}

/* These come before the packet in whose time the events were lost. */
static bool read_discarded_events(struct cursor *cursor)
{
	const bt_message *message = cursor->message;
	uint64_t count = 0;
	if (bt_message_discarded_events_get_count(message, &count))
		cursor->trace->discarded += count;
	cursor->trace->loss_count++;
	cursor->is_packet_lossy = true;
	if (!bt_stream_class_discarded_events_have_default_clock_snapshots(
		    class_of(bt_message_discarded_events_borrow_stream_const(message))))
		return emit_loss(cursor, 0, TIME_MAX_NS);

	emit(cursor, ITEM_LOSS,
	     time_of(cursor,
	             bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(
			     message)));
	return emit_loss(
		cursor, 0,
		time_of(cursor, bt_message_discarded_events_borrow_end_default_clock_snapshot_const(
					message)));
}

static bool read_discarded_packets(struct cursor *cursor)
{
	const bt_message *message = cursor->message;
	uint64_t count = 0;
	if (bt_message_discarded_packets_get_count(message, &count))
		cursor->trace->discarded_packets += count;
	cursor->trace->loss_count++;
	if (!bt_stream_class_discarded_packets_have_default_clock_snapshots(
		    class_of(bt_message_discarded_packets_borrow_stream_const(message))))
		return emit_loss(cursor, 0, TIME_MAX_NS);

	int64_t end_ns = time_of(
		cursor,
		bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(message));
	return emit_loss(cursor, end_ns, end_ns);
}

/* Returns whether the message makes an item. */
static bool read_message(struct cursor *cursor)
{
	switch (bt_message_get_type(cursor->message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return read_event(cursor);
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
		read_description(cursor);
		return false;
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		return read_packet_beginning(cursor);
	case BT_MESSAGE_TYPE_PACKET_END:
		return read_packet_end(cursor);
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		return read_discarded_events(cursor);
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		return read_discarded_packets(cursor);
	default:
		return false;
	}
}

static bool give_up(struct cursor *cursor, const struct error *why)
{
	warnings_add(cursor->warnings, "%s/%s: skipped what follows %s: %s", cursor->trace->name,
	             cursor->file ? cursor->file->text : "",
	             timestamp_text(cursor->item.time_ns).text, why->message);
	return emit_loss(cursor, 0, TIME_MAX_NS);
}

bool cursor_advance(struct cursor *cursor)
{
	for (;;) {
		BT_MESSAGE_PUT_REF_AND_RESET(cursor->message);
		if (cursor->has_ended)
			return false;

		struct error why;
		int rc = graph_next(cursor->trace->graph, cursor->stream, &cursor->message, &why);
		cursor->has_ended = !cursor->message;
		if (rc)
			return give_up(cursor, &why);
		if (cursor->has_ended)
			return cursor->has_begun && emit(cursor, ITEM_END, cursor->packet_end_ns);
		if (read_message(cursor))
			return true;
	}
}
