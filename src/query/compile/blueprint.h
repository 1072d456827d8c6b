/* Which stage does what: the optimiser's decisions, from which both advice and its listing are
 * made. It borrows its plan. */
#pragma once

#include "base/vec.h"
#include "query/compile/cells.h"
#include "query/compile/compile.h"

/* What comes between OBSERVE and PACK or EMIT. */
struct step {
	enum advice_opcode opcode; /* UNPACK, FILTER or CLAIM */
	uint32_t input;            /* the stage to unpack */
	const struct expr *filter;
};

struct stage_tasks {
	uint32_t reach; /* a bit for itself, and for each stage before it */
	VEC(const struct expr *) filters;
	/* Those of a query that uses this one, which must not sway its choice of occurrences. */
	VEC(const struct expr *) outer_filters;
	VEC(struct step) steps;
	VEC(const struct expr *) keys; /* the values that it packs or emits */
	uint32_t cells;                /* a bit for each that it packs or emits */
};

struct blueprint {
	const struct plan *plan;
	enum advice_form form;
	struct cells cells;
	struct stage_tasks stages[PLAN_STAGES_MAX];
	struct arena arena;
};

void blueprint_make(struct blueprint *blueprint, const struct plan *plan, enum advice_form form);
void blueprint_free(struct blueprint *blueprint);

/* The input of this stage that brings the cell as a subtotal; or STAGE_NONE. */
uint32_t blueprint_cell_input(const struct blueprint *blueprint, uint32_t stage, uint32_t cell);

static inline bool has_bit(uint32_t bits, uint32_t index)
{
	return bits >> index & 1;
}

static inline bool stage_chooses(const struct plan_stage *stage)
{
	return stage->choice != CHOICE_ALL && stage->next != STAGE_NONE;
}
