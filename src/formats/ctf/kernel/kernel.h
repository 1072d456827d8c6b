/* One host's kernel traces, as timelines whose windows are the stretches that lack no event. */
#pragma once

#include "formats/ctf/kernel/translator.h"
#include "formats/ctf/library/merge.h"
#include "trace/trace_set.h"

/* A zeroed one has no traces. */
struct kernel {
	struct translator translator;
	size_t open_streams, needed_streams;
	bool is_window_open;
	int64_t doubt_end_ns, last_ns;
};

bool is_kernel_trace(const struct ctf_trace *trace);

/* Call it for each of its traces, before any item. */
void kernel_add_trace(struct kernel *kernel, const struct ctf_trace *trace,
                      struct warnings *warnings);
void kernel_add(struct kernel *kernel, const struct ctf_trace *trace, const struct item *item);
/* Moves the batch's spans to the set, with what the kernel knows of them. */
void kernel_weave(struct kernel *kernel, struct span_batch *batch, struct trace_set *set);
void kernel_free(struct kernel *kernel);
