/* The traces of one machine: its kernel's, and its programs', whose spans are joined to them. */
#pragma once

#include "formats/ctf/kernel/kernel.h"
#include "formats/ctf/spans/calls.h"
#include "formats/ctf/spans/executions.h"
#include "formats/ctf/spans/jaeger.h"
#include "formats/read.h"

struct program {
	const struct symbol *name; /* may be NULL */
	int32_t outer_pid;         /* as the kernel knows it */
};

struct host {
	const struct symbol *name; /* may be NULL */
	bt_uuid boot;              /* the same; it is the id of LTTng's clock */
	struct kernel kernel;

	VEC(struct program) programs;
	struct map program_by_pid;
	struct jaeger_spans jaeger;
	struct calls calls;
	struct executions executions;
	int64_t gap_end_ns[2]; /* of the latest loss in user space, and in the kernel */
	bool has_executions[2];
};

/* A zeroed one is empty and ready. */
struct hosts {
	VEC(struct host) list;
	const struct ctf_traces *traces;
	struct membership {
		uint32_t host;
		bool is_kernel;
	} * memberships; /* for each trace */
};

void hosts_make(struct hosts *hosts, const struct ctf_traces *traces,
                const struct read_options *options, struct warnings *warnings);
void hosts_add(struct hosts *hosts, const struct item *item);
/* Moves the spans to `set`, and frees the rest. */
void hosts_finish(struct hosts *hosts, const struct read_options *options, struct trace_set *set,
                  struct warnings *warnings);
