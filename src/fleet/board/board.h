/* A board: all that people steer a loop's plane by, be that a fleet or the processes of one run. It
 * lists the points, with the engineer's choices, and runs the queries. Any thread may call, and no
 * call does I/O while it holds the board. */
#pragma once

#include "base/json_writer.h"
#include "fleet/protocol/messages.h"
#include "result/query_result.h"

struct board;

enum point_choice {
	POINT_AUTOMATIC,
	POINT_KEPT_ON,
	POINT_KEPT_OFF,
};

/* Both are NULL past the last. */
const char *point_kind_name(enum point_kind kind);
const char *point_choice_name(enum point_choice choice);

/* The point need not be listed yet. */
int board_choose_point(struct board *board, struct named_point point, enum point_choice choice,
                       struct error *err);

/* Each writes members of an object. */
void board_write_points(struct board *board, struct json_writer *json);
void board_write_queries(struct board *board, struct json_writer *json);

struct plan;

/* Takes over the plan, even if it fails. A query that is not read for a while is removed. */
int board_add_query(struct board *board, struct plan *plan, uint32_t *out_id, struct error *err);
/* False if there is no such query. */
bool board_read_query(struct board *board, uint32_t id, struct query_result *out);
bool board_remove_query(struct board *board, uint32_t id);
