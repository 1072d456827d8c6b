/* The server's module for a run in its own process. The run's thread hands over its traces and
 * reports, and never waits for the store or for a client. It is freed when the server closes. */
#pragma once

#include "fleet/board/board.h"
#include "server/analyst/analyst.h"

struct local_run;

/* The board must outlive the server. */
struct local_run *local_run_start(struct server *server, struct analyst *analyst,
                                  struct board *board);

/* While the store is too far behind, they are left out of it, and the report says so. */
void local_run_add_traces(struct local_run *run, const struct trace *traces, size_t count);
/* A copy becomes the server's report. */
void local_run_publish(struct local_run *run, const struct report *report);
