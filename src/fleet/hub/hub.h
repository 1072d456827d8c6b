/* The server's side of a fleet: it makes one plane of all its nodes, and runs one loop on that. One
 * thread takes the steps and sets the configuration; any may call the rest. */
#pragma once

#include "base/json_writer.h"
#include "control/loop.h"
#include "fleet/board/board.h"
#include "store/store.h"

struct hub;

/* Resumes from what the store holds. Of `loop`, it takes all but the past. */
int hub_open(struct store *store, struct loop_options loop, struct hub **out, struct error *err);
void hub_close(struct hub *hub); /* accepts NULL */

/* Call it about every 50 ms. It fails if the store does, and can be called again. */
int hub_step(struct hub *hub, struct error *err);
/* Starts the search anew, with the lineage so far. The former configuration is no longer used. */
void hub_set_config(struct hub *hub, const struct config *config);

/* Takes a node's call, and appends its orders. -EPROTO if the node is of another version. */
int hub_answer(struct hub *hub, struct slice bytes, struct buffer *orders, struct error *err);

/* Adds the loop's findings and instrumentation to a report on the stored traces, and has nodes look
 * into those of its findings that are from other tracers. */
void hub_amend(struct hub *hub, struct report *report);

/* Both are patterns, and `host` may be NULL. */
int hub_attach(struct hub *hub, const char *process, const char *host, struct error *err);
/* As it was given to hub_attach(); or NULL for all. -ENOENT if it was not. */
int hub_detach(struct hub *hub, const char *process, struct error *err);

void hub_write_nodes(struct hub *hub, struct json_writer *json); /* members of an object */
struct board *hub_board(struct hub *hub);
