/* The points of all nodes as one list, and which of them are on: by the loop's word, unless the
 * engineer has chosen. The board is locked. */
#pragma once

#include "control/loop.h"
#include "fleet/board/state.h"

uint32_t switches_list_point(struct board *board,
                             const struct point *point); /* returns its index */
/* As the loop is to see them. */
void switches_copy_points(const struct board *board, point_list *out);
void switches_follow(struct board *board, const struct decisions *decisions, int64_t now_ns);
/* For a new loop: what is on stays so, until that has reached a conclusion of its own. */
void switches_inherit(struct board *board, int64_t now_ns);
enum point_choice switches_choice_of(const struct board *board, struct named_point point);
bool switches_same_point(struct named_point a, struct named_point b);
