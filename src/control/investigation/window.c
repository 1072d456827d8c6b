#include "control/investigation/window.h"

void window_add(struct window *window, const struct trace *trace)
{
	vec_push(&window->traces, trace_clone(trace));
	window->span_count += trace->span_count;
}

void window_trim(struct window *window, size_t max_spans, int64_t horizon_ns)
{
	size_t gone = 0;
	for (; gone < window->traces.count; gone++) {
		struct trace *oldest = window->traces.items[gone];
		if (window->traces.count - gone <= WINDOW_REQUESTS_MAX &&
		    window->span_count <= max_spans && oldest->spans[0].start_ns >= horizon_ns)
			break;
		window->span_count -= oldest->span_count;
		window->forgotten_ns = MAX(window->forgotten_ns, oldest->spans[0].start_ns);
		free(oldest);
	}
	vec_remove_first(&window->traces, gone);
}

void window_free(struct window *window)
{
	vec_for_each(trace, &window->traces)
		free(*trace);
	vec_free(&window->traces);
}
