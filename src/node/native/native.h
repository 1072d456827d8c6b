/* Native tracing: the part of the live plane that follows programs which nobody instrumented. It
 * uses ptrace, so the thread that opens it must make every call. */
#pragma once

#include <sys/types.h>

#include "node/collector.h"
#include "node/native/options.h"
#include "query/catalogue.h"
#include "result/report.h"

struct native;

/* Borrows both. */
struct native *native_new(struct collector *collector, const struct native_options *options);
void native_free(struct native *native); /* accepts NULL */

/* Begins the hunt, if the options have one. It comes before any process. */
int native_hunt(struct native *native, struct error *err);
/* For a program that starts with the library preloaded, beneath `keeper`. */
void native_follow(struct native *native, pid_t keeper);
int native_attach(struct native *native, const pid_t *pids, size_t count, struct error *err);
bool native_has_targets(const struct native *native);
void native_detach(struct native *native); /* restores all code; nothing is patched after it */
/* Each process that `pythia detach` has taken away, once; then 0. */
pid_t native_take_let_go(struct native *native);

/* Does what cannot wait for the next observation. Returns how soon it wants to be called again. */
int64_t native_tend(struct native *native);
/* Completes the collector's observation. */
void native_observe(struct native *native, struct observation *observation);
void native_apply(struct native *native, const struct point_switch *switches, size_t count);
void native_explore(struct native *native, struct exploration exploration);

/* For when the program is told to end: what is stuck by then stays so. */
void native_close_stalls(struct native *native);
finding_list native_stall_news(const struct native *native); /* as live_plane_stall_news() */

bool native_warn(struct native *native, struct warnings *warnings); /* whether it saw any socket */
int64_t native_longest_pause_ns(const struct native *native);
void native_annotate(struct native *native, struct report *report);
void native_list_points(const struct native *native, bool with_all_exports,
                        struct catalogue *catalogue);

/* As the functions of live_plane.h. */
void native_find_function(struct native *native, const struct symbol *service,
                          const struct symbol *name);
void native_advise_anew(struct native *native);
void native_list_processes(const struct native *native, traced_list *out);
