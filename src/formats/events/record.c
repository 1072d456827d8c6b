#include "formats/events/record.h"

#include "base/text.h"
#include "formats/bounds.h"
#include "formats/csv/cells.h"
#include "formats/decode/pod_name.h"
#include "formats/json/parser.h"
#include "trace/privacy.h"
#include "trace/screen_text.h"

/* Container runtimes wrap each line in a JSON object, which collectors often pass on as it is. */
static struct slice unwrap_message(struct decoder *decoder, struct slice message)
{
	static const char *const keys[] = { "log", "message", "msg" };
	if (!message.length || message.data[0] != '{')
		return message;
	if (!decoder->message_json)
		decoder->message_json = json_parser_new();
	buffer_clear(&decoder->pruned);
	buffer_reserve(&decoder->pruned, message.length + JSON_PADDING);
	buffer_append(&decoder->pruned, message);

	struct json object = { 0 };
	if (json_parse(decoder->message_json, buffer_slice(&decoder->pruned), &object))
		return message;
	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		struct slice inner = slice_trim(json_text(json_get(object, keys[i])));
		if (inner.length)
			return inner;
	}
	return message;
}

static struct slice name_in(struct decoder *decoder, struct event_record *record, enum field field)
{
	struct slice name = *event_cell(record, field);
	return name.length > NAME_MAX_BYTES ? symbol_slice(decoder_name(decoder, name)) : name;
}

static struct slice unless_missing(struct slice cell)
{
	return cell.length && cell_is_missing(cell) ? slice_of("") : cell;
}

static bool is_redacted(const struct table_layout *layout, enum field field, const char *key)
{
	return privacy_redacts(key) ||
	       (layout_has(layout, field) && privacy_redacts(layout_header(layout, field)->text));
}

/* `is_on_pod` if the pod stands for the machine. */
static void screen_event(struct decoder *decoder, const struct table_layout *layout,
                         struct event *event, bool is_on_pod)
{
	if (is_redacted(layout, FIELD_MACHINE, "host.name") ||
	    (is_on_pod && is_redacted(layout, FIELD_LOG_POD, "k8s.pod.name")))
		event->machine = slice_of("");
	buffer_clear(&decoder->screened);
	if (is_redacted(layout, FIELD_EVENT, "event"))
		buffer_append(&decoder->screened, slice_of(PRIVACY_PLACEHOLDER));
	else
		screen_message(&decoder->screened, event->name);
	event->name = buffer_slice(&decoder->screened);
}

void event_record_add(struct decoder *decoder, const struct table_layout *layout,
                      struct event_record *record)
{
	struct slice pod = name_in(decoder, record, FIELD_LOG_POD);
	struct event event = {
		.request = unless_missing(*event_cell(record, FIELD_REQUEST)),
		.machine = name_in(decoder, record, FIELD_MACHINE),
		.task = name_in(decoder, record, FIELD_TASK),
		.name = unwrap_message(decoder, *event_cell(record, FIELD_EVENT)),
		.item = unless_missing(*event_cell(record, FIELD_ITEM)),
	};
	if (!event.request.length || !event.name.length) {
		decoder_warn(decoder, "skipped a row that names no %s",
		             event.request.length ? "event" : "request");
		return;
	}
	bool is_on_pod = !event.machine.length;
	if (is_on_pod)
		event.machine = pod;
	if (privacy_is_on())
		screen_event(decoder, layout, &event, is_on_pod);
	if (!event.task.length)
		event.task = pod.length ? pod_workload(pod) : slice_of("unknown");

	event.time_ns = event_time_read(decoder, layout, *event_cell(record, FIELD_TIMESTAMP));
	decoder->out->understood += event.time_ns != EVENT_TIME_UNKNOWN;
	event_batch_add(&decoder->logged, &event);
}

void event_layout_warn(const struct table_layout *layout, struct chunk *chunk,
                       struct position position)
{
	if (!layout->unit_is_assumed)
		return;
	const char *header = layout_header(layout, FIELD_TIMESTAMP)->text;
	chunk_add_damage(chunk, position,
	                 "%s is no Unix time and names no unit, so it was read in %s; "
	                 "set that with --column timestamp=%s:UNIT (ns, us, ms or s)",
	                 header, layout->unit_ns[FIELD_TIMESTAMP] == NS_PER_S ? "s" : "us", header);
}
