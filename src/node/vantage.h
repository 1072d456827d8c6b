/* A vantage: where the live plane watches its processes from. There are two, inside.h and
 * outside/outside.h. The plane itself only waits, and sees a program through to its end. */
#pragma once

#include "node/program.h"

/* The first member of each, so that the two pointers convert. */
struct vantage {
	const struct vantage_calls *calls;
};

/* Those without a comment are as in live_plane.h, or in struct plane. */
struct vantage_calls {
	int (*attach)(struct vantage *vantage, const pid_t *pids, size_t count, struct error *err);
	/* Starts the options' command with whatever it has to be given, and follows it. */
	int (*launch)(struct vantage *vantage, const struct live_plane_options *options,
	              struct program *program, struct error *err);
	/* Whether any process that was attached to is left. */
	bool (*has_targets)(const struct vantage *vantage);

	/* It does not wait. */
	int (*observe)(struct vantage *vantage, bool is_last, struct observation *out,
	               struct error *err);
	/* Comes once, before the last observation: what is stuck by now stays so, and nothing later
	 * is a stall. With `is_cut_off`, the processes have not ended by themselves. */
	void (*wind_down)(struct vantage *vantage, bool is_cut_off);
	void (*close)(struct vantage *vantage);

	void (*list_processes)(struct vantage *vantage, traced_list *out);
	void (*reinstall_queries)(struct vantage *vantage);
	int64_t (*epoch_ns)(const struct vantage *vantage);
	finding_list (*stall_news)(const struct vantage *vantage);
	void (*warn)(struct vantage *vantage, struct warnings *warnings);
	void (*count_costs)(const struct vantage *vantage, struct instrumentation *out);
	void (*annotate)(struct vantage *vantage, struct report *report);

	/* The rest are NULL in a vantage that has no code in the processes. */

	/* Does what cannot wait for an observation. Returns how soon to be called again. */
	int64_t (*tend)(struct vantage *vantage);
	/* Restores all code at once, and patches none after that. */
	void (*withdraw)(struct vantage *vantage);
	void (*apply)(struct vantage *vantage, const struct point_switch *switches, size_t count);
	void (*explore)(struct vantage *vantage, struct exploration exploration);
	void (*find_function)(struct vantage *vantage, const struct symbol *service,
	                      const struct symbol *name);
	void (*list_functions)(const struct vantage *vantage, bool is_listing,
	                       struct catalogue *catalogue);
};
