/* The live plane: starts a program or attaches to processes, and steers the points in them and in
 * their descendants.
 *
 * The caller owns the plane and uses it from one thread. A thread of the plane's own, with every
 * signal blocked, drains the rings meanwhile. The program stays in the caller's process group, so
 * it can use the terminal and gets Ctrl-C too. If the caller dies, the program goes on. */
#pragma once

#include <sys/types.h>

#include "control/plane.h"
#include "node/native/options.h"
#include "node/outside/options.h"
#include "query/catalogue.h"
#include "result/report.h"

struct live_plane_options {
	char *const *argv;     /* ends with NULL; argv[0] is looked up in PATH */
	bool stdout_to_stderr; /* keeps the program's output out of a report on standard output */
	int64_t grace_ns;      /* from SIGTERM to SIGKILL; 0 means 3 s */
	const pid_t *pids;     /* to attach to, in place of `argv` */
	size_t pid_count;

	struct native_options native;
	struct live_queries *queries; /* to install, and to gather at each observation; or NULL */

	bool no_inject; /* then the next stands in place of those two */
	struct outside_options outside;
};

/* How the command itself ended. */
struct program_exit {
	bool ended;
	bool by_itself; /* before live_plane_stop(); a Ctrl-C from the terminal counts as that */
	int signal;     /* that killed it, or 0 */
	int status;     /* as a shell gives it: the exit code, or 128 + signal */
};

struct live_plane;

/* Starts the command, or attaches. Returns 0 and sets *out, or a negative errno. */
int live_plane_open(const struct live_plane_options *options, struct live_plane **out,
                    struct error *err);

/* `observe` returns after about 100 ms. It sets `last` once the command and every process that it
 * started have ended, so a server that puts itself in the background is still followed. */
struct plane *live_plane_as_plane(struct live_plane *live);

/* Sends SIGTERM to the command and all that it started, and returns at once. Keep observing until
 * `last`: whatever outlasts the grace period gets SIGKILL. A second call does nothing.
 * Processes that were attached to get their code back instead, and go on. */
void live_plane_stop(struct live_plane *live);

/* For a plane that has attached by injection, and is not stopped: takes in one more process. */
int live_plane_attach(struct live_plane *live, pid_t pid, struct error *err);
void live_plane_list_processes(const struct live_plane *live, traced_list *out);
/* Makes a function a point from the next observation on, if the service has it. */
void live_plane_find_function(struct live_plane *live, const struct symbol *service,
                              const struct symbol *name);
/* Installs the options' queries again, after they were removed and changed. */
void live_plane_reinstall_queries(struct live_plane *live);
/* When CLOCK_MONOTONIC was 0, on the clock of the spans. */
int64_t live_plane_epoch_ns(const struct live_plane *live);

struct program_exit live_plane_exit(const struct live_plane *live);

/* The stalls that the last observation found, or saw end. The list is lent until the next. */
finding_list live_plane_stall_news(const struct live_plane *live);

/* Adds what the user should know about the run: no process used the SDK, records were lost... */
void live_plane_warn(struct live_plane *live, struct warnings *warnings);

/* Adds the points that a query could name, as of this observation. For a listing, each has the
 * exports that it most likely has; otherwise those that it may have, if a query names it. */
void live_plane_list_points(struct live_plane *live, const struct observation *observation,
                            bool is_listing, struct catalogue *catalogue);

/* The longest pause, and the kernel's events. */
void live_plane_count_costs(const struct live_plane *live, struct instrumentation *out);
/* Adds what the programs' code can tell to a report that the loop has filled in. */
void live_plane_annotate(struct live_plane *live, struct report *report);

/* Stops what still runs, and waits for it. Accepts NULL. */
void live_plane_close(struct live_plane *live);
