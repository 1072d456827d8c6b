#include "formats/ctf/read.h"

#include "base/text.h"
#include "base/units.h"
#include "formats/ctf/host.h"
#include "formats/ctf/library/causes.h"

#define FREQUENT_EVENTS_SHOWN 6

static void count_event(struct event_counts *counts, struct map *by_name, const struct item *item)
{
	const struct ctf_event *event = &item->event;
	uint32_t index = map_get_or_add(by_name, event->name->hash, 0, counts->by_name.count);
	if (index >= counts->by_name.count)
		vec_push(&counts->by_name, (struct event_count){ .name = event->name });
	counts->by_name.items[index].count++;
	counts->total++;
	if (!item->is_timed)
		return;
	counts->first_ns =
		counts->has_times ? MIN(counts->first_ns, event->time_ns) : event->time_ns;
	counts->last_ns = MAX(counts->last_ns, event->time_ns);
	counts->has_times = true;
}

static int compare_counts(const void *left, const void *right)
{
	const struct event_count *a = left;
	const struct event_count *b = right;
	return COMPARE(b->count, a->count) ?: strcmp(a->name->text, b->name->text);
}

static void warn_of_losses(const struct ctf_trace *trace, struct warnings *warnings)
{
	if (trace->loss_count)
		warnings_add(
			warnings,
			"%s: the tracer discarded at least %s event%s and %s packet%s; nothing is "
			"concluded about those times. Larger buffers help (lttng enable-channel "
			"--subbuf-size)",
			trace->name, count_text(trace->discarded).text, plural(trace->discarded),
			count_text(trace->discarded_packets).text,
			plural(trace->discarded_packets));
	if (trace->steps_back)
		warnings_add(
			warnings,
			"%s: time goes backwards at %s event%s; each was given the time of the "
			"one before",
			trace->name, count_text(trace->steps_back).text, plural(trace->steps_back));
}

static bool has_event(const struct event_counts *counts, const char *pattern)
{
	vec_for_each(count, &counts->by_name) {
		if (name_matches(pattern, count->name->text))
			return true;
	}
	return false;
}

static void explain_no_spans(const struct event_counts *counts, const struct read_options *options,
                             struct warnings *warnings)
{
	struct buffer text = { 0 };
	if (!counts->has_times)
		buffer_printf(&text, "the CTF input has no events with times, and so no spans");
	else if (!options->start_event)
		buffer_printf(&text,
		              "the CTF input has no spans; name the events that start and end "
		              "an execution with --start-event and --end-event");
	else if (!has_event(counts, options->start_event))
		buffer_printf(&text, "no event matches --start-event %s", options->start_event);
	else if (!has_event(counts, options->end_event))
		buffer_printf(&text, "no event matches --end-event %s", options->end_event);
	else
		buffer_printf(&text, "no --end-event follows a --start-event on the same thread");

	for (size_t i = 0; i < MIN(counts->by_name.count, FREQUENT_EVENTS_SHOWN); i++)
		buffer_printf(&text, "%s%s (%s)", i ? ", " : ". The most frequent events: ",
		              counts->by_name.items[i].name->text,
		              count_text(counts->by_name.items[i].count).text);
	warnings_add(warnings, "%s", text.data);
	buffer_free(&text);
}

static void read_events(struct ctf_traces *traces, const struct read_options *options,
                        struct event_counts *counts, struct trace_set *set,
                        struct warnings *warnings)
{
	struct hosts hosts = { 0 };
	struct map by_name = { 0 };
	struct merge *merge = merge_new(traces, warnings);
	hosts_make(&hosts, traces, options, warnings);
	for (const struct item *item = merge_next(merge); item; item = merge_next(merge)) {
		if (item->type == ITEM_EVENT)
			count_event(counts, &by_name, item);
		hosts_add(&hosts, item);
	}
	merge_free(merge);
	map_free(&by_name);

	vec_sort(&counts->by_name, compare_counts);
	counts->ctf_traces = traces->folder_count;
	vec_for_each(trace, &traces->list) {
		counts->discarded += trace->discarded;
		counts->discarded_packets += trace->discarded_packets;
		warn_of_losses(trace, warnings);
	}
	uint64_t count_before = set->record_count;
	hosts_finish(&hosts, options, set, warnings);
	if (set->record_count == count_before)
		explain_no_spans(counts, options, warnings);
}

static int read_folders(struct ctf_folders *folders, bool is_only_input,
                        const struct read_options *options, struct trace_set *set,
                        struct warnings *warnings, struct error *err)
{
	int rc = causes_begin(err);
	if (rc)
		return rc;
	progress_stage(options->progress, "reading CTF", 0);
	struct ctf_traces traces = { 0 };
	struct warnings notes = { 0 };
	struct event_counts counts = { 0 };
	rc = ctf_traces_open(&traces, folders, &notes, err);
	if (!rc && traces.folder_count)
		read_events(&traces, options, options->events ?: &counts, set, &notes);
	else if (!rc && is_only_input)
		rc = error_set(err, -EINVAL, "%s", traces.first_refusal.message);

	if (!rc || folders->list.count > 1)
		warnings_add_all(warnings, &notes);
	warnings_free(&notes);
	vec_free(&counts.by_name);
	ctf_traces_close(&traces);
	causes_end();
	return rc ?: (int)traces.folder_count;
}

int ctf_read(struct listing *listing, const struct read_options *options, struct trace_set *set,
             struct warnings *warnings, struct error *err)
{
	struct ctf_folders folders = { 0 };
	int rc = ctf_folders_take(&folders, listing, warnings, err);
	if (!rc && folders.list.count)
		rc = read_folders(&folders, !listing->inputs.count, options, set, warnings, err);
	else if (!rc && options->start_event)
		warnings_add(warnings, "--start-event and --end-event apply only to CTF input");
	ctf_folders_free(&folders);
	return rc;
}
