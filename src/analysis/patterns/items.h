/* The facts about a stratum's requests, each with the rows in which it holds.
 *
 * An item has a scope: the rows that could have shown it. A call's is where its caller ran, and an
 * attribute's where its span did. So all that lies beneath a new call is no news of its own, and
 * neither is the absence of what was not being recorded. */
#pragma once

#include "analysis/patterns/rows.h"
#include "result/pattern.h"

struct item {
	struct pattern_item fact; /* without callers; its value lives in the rows' arena */
	const uint64_t *holds, *scope;
	const uint64_t *pairs[2]; /* of three calls: the rows of the first two and the last two */
	uint32_t caller;          /* of a call or a sequence: the item of the call that made it */
	uint32_t choices;         /* if the sides decided its threshold, of how many; else 1 */
	bool is_swap;             /* two calls that are also made in the other order */
};

struct items {
	VEC(struct item) all; /* a call comes after its caller */
	bool is_cut;
};

/* The items borrow from the rows. Attributes named `ignored_key` are left out. */
struct items items_collect(struct rows *rows, const struct symbol *ignored_key);
/* False, and the list is cut, if there is no room for another. */
bool items_have_room(struct items *items);
void items_free(struct items *items);
