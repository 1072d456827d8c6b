/* --ui: the page and the API of `pythia serve`, for a run in this process.
 *
 * The port and the store are opened before the program starts, so that they can be refused in time.
 * The threads begin only afterwards, and block every signal. All calls are the loop's thread's. */
#pragma once

#include "cli/session.h"

struct ui;

/* An error is wrong usage. */
int ui_check_flags(const struct options *options, struct error *err);

/* After the session has its queries. *out must be closed either way. */
int ui_open(struct session *session, struct ui **out, struct error *err);
/* Once the session has started: prints the address, and gives the plane for the loop. */
int ui_start(struct ui *ui, struct plane **out, struct error *err);

void ui_add_traces(struct ui *ui, const struct trace *traces, size_t count); /* to its store */
/* For each observation: takes up a configuration that has changed. */
void ui_advance(struct ui *ui, struct loop *loop, const struct observation *observation);
/* Whether it is time for ui_publish(). Reports that take long are asked for less often. */
bool ui_wants_report(struct ui *ui);
/* Completes the report with the rows of --query, and shows it. */
void ui_publish(struct ui *ui, struct report *report);

/* If somebody is at the terminal, and did not end the run, the page stays until Ctrl-C. */
void ui_linger(struct ui *ui);
void ui_close(struct ui *ui); /* after the session's plane; accepts NULL */
