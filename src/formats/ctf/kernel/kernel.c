#include "formats/ctf/kernel/kernel.h"

#include "assemble/kernel/weave.h"

#define WAKE_ROLES (ROLE_BIT(ROLE_WAKING) | ROLE_BIT(ROLE_WAKEUP))
#define DISK_ROLES (ROLE_BIT(ROLE_DISK_INSERT) | ROLE_BIT(ROLE_DISK_ISSUE))

/* The metadata lists the events that were enabled, whether or not they ever came. */
static unsigned roles_in(const struct ctf_trace *trace)
{
	const bt_trace_class *class = bt_trace_borrow_class_const(trace->description);
	unsigned roles = 0;
	for (uint64_t i = 0; i < bt_trace_class_get_stream_class_count(class); i++) {
		const bt_stream_class *stream =
			bt_trace_class_borrow_stream_class_by_index_const(class, i);
		for (uint64_t j = 0; j < bt_stream_class_get_event_class_count(stream); j++) {
			const char *name = bt_event_class_get_name(
				bt_stream_class_borrow_event_class_by_index_const(stream, j));
			roles |= ROLE_BIT(meaning_of(name ?: "").role);
		}
	}
	return roles;
}

bool is_kernel_trace(const struct ctf_trace *trace)
{
	const struct symbol *domain = environment_text(trace->description, "domain");
	return domain ? domain == SYMBOL("kernel") : roles_in(trace) & ROLE_BIT(ROLE_SWITCH);
}

static bool has_old_states(const bt_trace *trace)
{
	const struct symbol *release =
		environment_text(trace, "kernel_release") ?: environment_text(trace, "release");
	return release && strverscmp(release->text, "4.14") < 0;
}

static bool has_scheduling(unsigned roles)
{
	return (roles & ROLE_BIT(ROLE_SWITCH)) && (roles & WAKE_ROLES);
}

static unsigned sources_of(unsigned roles)
{
	unsigned sources = has_scheduling(roles) ? SOURCE_SCHEDULING : 0;
	if ((roles & ROLE_BIT(ROLE_CALL)) && (roles & ROLE_BIT(ROLE_RETURN)))
		sources |= SOURCE_SYSTEM_CALLS;
	if (roles & DISK_ROLES)
		sources |= SOURCE_BLOCK_IO;
	return roles & ROLE_BIT(ROLE_FAULT) ? sources | SOURCE_PAGE_FAULTS : sources;
}

static const char *shortcoming_of(const struct ctf_trace *trace, unsigned roles)
{
	if (trace->lacks_stream)
		return "a stream is missing, so no wait is known";
	if (!has_scheduling(roles))
		return "without sched_switch and sched_waking events, no wait is known";
	if (!(roles & ROLE_BIT(ROLE_WAKING)))
		return "without sched_waking events, it is often unknown who ended a wait";
	if (!(roles & ROLE_BIT(ROLE_INTERRUPT_END)))
		return "without irq and hrtimer events, an interrupt's wake-up is put down to the "
		       "thread that it interrupted";
	return NULL;
}

void kernel_add_trace(struct kernel *kernel, const struct ctf_trace *trace,
                      struct warnings *warnings)
{
	struct translator *translator = &kernel->translator;
	if (!translator->timelines)
		translator->timelines = timelines_new();
	translator->has_old_states = has_old_states(trace->description);
	if (trace->lacks_stream)
		kernel->doubt_end_ns = TIME_MAX_NS;
	const char *shortcoming = shortcoming_of(trace, roles_in(trace));
	if (shortcoming)
		warnings_add(warnings, "%s: %s", trace->name, shortcoming);
}

static void close_window(struct kernel *kernel, int64_t end_ns)
{
	timelines_close_window(kernel->translator.timelines, end_ns);
	kernel->is_window_open = false;
}

/* An LTTng stream lasts as long as its processor was recorded, which in a snapshot differs from one
 * to the next. Other tracers' last only from their first event to their last. */
static void begin_stream(struct kernel *kernel, const struct ctf_trace *trace)
{
	if (!kernel->open_streams++) {
		bool is_lttng = environment_text(trace->description, "tracer_name") ==
		                SYMBOL("lttng-modules");
		kernel->needed_streams = is_lttng ? graph_stream_count(trace->graph) : 1;
		kernel->translator.roles = roles_in(trace);
	}
}

static void add_event(struct kernel *kernel, const struct item *item)
{
	struct translator *translator = &kernel->translator;
	if (!kernel->is_window_open && kernel->open_streams >= kernel->needed_streams &&
	    item->time_ns > kernel->doubt_end_ns) {
		timelines_open_window(translator->timelines, item->time_ns,
		                      sources_of(translator->roles));
		kernel->is_window_open = true;
	}
	translator_add(translator, &item->event);
}

void kernel_add(struct kernel *kernel, const struct ctf_trace *trace, const struct item *item)
{
	kernel->last_ns = item->time_ns;
	switch (item->type) {
	case ITEM_EVENT:
		add_event(kernel, item);
		break;
	case ITEM_BEGIN:
		begin_stream(kernel, trace);
		translator_forget_cpu(&kernel->translator, item->event.cpu);
		break;
	case ITEM_END:
		if (--kernel->open_streams < kernel->needed_streams)
			close_window(kernel, item->time_ns);
		break;
	case ITEM_LOSS:
		close_window(kernel, item->time_ns);
		kernel->doubt_end_ns = MAX(kernel->doubt_end_ns, item->doubt_end_ns);
		translator_forget_cpu(&kernel->translator, item->event.cpu);
		break;
	}
}

/* Parts of these traces may be in other inputs, so what assembly concluded is taken back. */
static void take_spans(const struct trace_set *woven, struct span_batch *out)
{
	vec_for_each(trace, &woven->traces) {
		for (uint32_t i = 0; i < trace->span_count; i++) {
			struct span span = trace->spans[i];
			span.flags &= ~(SPAN_REMOTE | SPAN_ORPHAN);
			span.descendants = 0;
			if (!(span.flags & SPAN_SYNTHETIC))
				vec_push(&out->spans, span);
		}
	}
}

void kernel_weave(struct kernel *kernel, struct span_batch *batch, struct trace_set *set)
{
	if (kernel->translator.timelines && batch->spans.count) {
		struct trace_set woven = { 0 };
		struct warnings repeated_later = { 0 };
		close_window(kernel, kernel->last_ns);
		trace_set_add(&woven, batch);
		trace_set_assemble(&woven, &repeated_later);
		weave(kernel->translator.timelines, &woven, 0);

		take_spans(&woven, batch);
		arena_adopt(&batch->arena, &woven.arena);
		warnings_free(&repeated_later);
		trace_set_free(&woven);
	}
	trace_set_add(set, batch);
}

void kernel_free(struct kernel *kernel)
{
	timelines_free(kernel->translator.timelines);
	translator_free(&kernel->translator);
}
