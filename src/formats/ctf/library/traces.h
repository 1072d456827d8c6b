/* Opens the CTF traces that were found, as far as they can be read. */
#pragma once

#include "formats/ctf/files/folders.h"
#include "formats/ctf/library/graph.h"

/* The folders of a rotated trace make one. */
struct ctf_trace {
	const char *name;
	struct graph *graph;
	bool lacks_stream;

	/* Known once its streams have begun; NULL if it has none. */
	const bt_trace *description;
	const bt_clock_class *clock; /* may be NULL even then */

	uint64_t discarded, discarded_packets, loss_count, steps_back;
};

/* A zeroed one is empty and ready. */
struct ctf_traces {
	VEC(struct ctf_trace) list;
	size_t folder_count; /* of those that could be read */
	const bt_plugin *plugin;
	struct error first_refusal;
};

/* A trace that cannot be read leaves a warning. */
int ctf_traces_open(struct ctf_traces *traces, struct ctf_folders *folders,
                    struct warnings *warnings, struct error *err);
void ctf_traces_close(struct ctf_traces *traces);
