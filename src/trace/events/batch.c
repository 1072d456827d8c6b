/* Texts are told apart by their 64-bit hashes, which are computed before the log is locked. */
#include "trace/events/batch.h"

#include "trace/events/state.h"
#include "trace/events/templates.h"

enum part {
	PART_REQUEST,
	PART_MACHINE,
	PART_TASK,
	PART_NAME,
	PART_COUNT
};

struct batch_entry {
	int64_t time_ns;
	uint64_t hashes[PART_COUNT];
	size_t bounds[PART_COUNT + 1]; /* in the batch's texts */
	uint32_t item;
};

static struct slice text_of(const struct event_batch *batch, const struct batch_entry *entry,
                            enum part part)
{
	return slice_range(buffer_slice(&batch->texts), entry->bounds[part],
	                   entry->bounds[part + 1]);
}

void event_batch_add(struct event_batch *batch, const struct event *event)
{
	vec_reserve(&batch->entries, batch->entries.count + 1);
	struct batch_entry *entry = &batch->entries.items[batch->entries.count++];
	entry->time_ns = event->time_ns;
	entry->item = event->item.length ? MAX((uint32_t)slice_hash(event->item), 1) : 0;

	const struct slice texts[PART_NAME] = { event->request, event->machine, event->task };
	entry->bounds[0] = batch->texts.length;
	for (enum part part = 0; part < PART_NAME; part++) {
		buffer_append(&batch->texts, texts[part]);
		entry->bounds[part + 1] = batch->texts.length;
		entry->hashes[part] = slice_hash(texts[part]);
	}
	template_append(&batch->texts, event->name);
	entry->bounds[PART_COUNT] = batch->texts.length;
	entry->hashes[PART_NAME] = slice_hash(text_of(batch, entry, PART_NAME));
}

void event_batch_free(struct event_batch *batch)
{
	vec_free(&batch->entries);
	buffer_free(&batch->texts);
}

static struct logged_request *find_request(struct event_log *log, const struct event_batch *batch,
                                           const struct batch_entry *entry)
{
	uint32_t index = map_get_or_add(&log->requests_by_id, entry->hashes[PART_REQUEST], 0,
	                                log->requests.count);
	if (index == log->requests.count) {
		const char *id = arena_string(&log->ids, text_of(batch, entry, PART_REQUEST));
		vec_push(&log->requests, (struct logged_request){ id, .first_batch = UINT64_MAX });
	}
	return &log->requests.items[index];
}

static uint32_t find_machine(struct event_log *log, const struct event_batch *batch,
                             const struct batch_entry *entry)
{
	uint32_t index = map_get_or_add(&log->machines_by_name, entry->hashes[PART_MACHINE], 0,
	                                log->machines.count);
	if (index == log->machines.count)
		vec_push(&log->machines, symbol_intern(text_of(batch, entry, PART_MACHINE)));
	return index;
}

static uint32_t find_point(struct event_log *log, const struct event_batch *batch,
                           const struct batch_entry *entry)
{
	uint32_t index = map_get_or_add(&log->points_by_name, entry->hashes[PART_TASK],
	                                entry->hashes[PART_NAME], log->points.count);
	if (index == log->points.count)
		vec_push(&log->points,
		         (struct log_point){
				 .task_name = symbol_intern(text_of(batch, entry, PART_TASK)),
				 .name = symbol_intern(text_of(batch, entry, PART_NAME)) });
	return index;
}

void event_log_add(struct event_log *log, struct event_batch *batch, uint64_t place)
{
	pthread_mutex_lock(&log->lock);
	vec_for_each(entry, &batch->entries) {
		struct row row = { .time_ns = entry->time_ns,
			           .batch = place,
			           .point = find_point(log, batch, entry),
			           .machine = find_machine(log, batch, entry),
			           .item = entry->item };
		struct logged_request *request = find_request(log, batch, entry);
		row_chain_append(&log->store, &request->rows, &row);
		log->points.items[row.point].row_count++;
		if (place < request->first_batch) {
			request->first_batch = place;
			request->start_ns = row.time_ns;
		}
	}
	pthread_mutex_unlock(&log->lock);

	batch->entries.count = 0;
	buffer_clear(&batch->texts);
}
