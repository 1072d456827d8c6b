/* The live plane of --no-inject. It watches processes from the kernel alone: nothing enters them,
 * and they are never stopped. docs/no-inject.md has the rules.
 *
 *   lookout    attaches the eBPF programs within the budget, and reads their messages
 *   requests/  tells requests from system calls
 *   stacks/    unwinds and names the stacks that the kernel has copied
 *   spans      makes traces of both, into which the threads' states are woven
 *
 * It has no point to switch: whatever it can see, it sees in every window. The caller uses it from
 * one thread. */
#pragma once

#include "control/plane.h"
#include "node/native/options.h"
#include "result/report.h"

struct outside;

/* Loads the eBPF programs, and so fails before any process is started. It borrows the options. */
int outside_open(const struct native_options *options, struct outside **out, struct error *err);
void outside_close(struct outside *outside); /* accepts NULL */

/* Call one of these, once. Both take in all descendants, present and future. */
int outside_attach(struct outside *outside, const pid_t *pids, size_t count, struct error *err);
int outside_follow_keeper(struct outside *outside, pid_t keeper, struct error *err);

bool outside_has_targets(const struct outside *outside);
void outside_list_processes(struct outside *outside, traced_list *out);
void outside_refuse_queries(struct outside *outside); /* that have come through the API */

/* As a plane's `observe`, without waiting. */
int outside_observe(struct outside *outside, bool is_last, struct observation *out,
                    struct error *err);
void outside_close_stalls(struct outside *outside); /* the program has been told to end */
finding_list outside_stall_news(const struct outside *outside);

void outside_warn(const struct outside *outside, struct warnings *warnings);
void outside_annotate(const struct outside *outside, struct report *report);
