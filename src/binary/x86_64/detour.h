/* Writes the code that stands in for a window's instructions. It works on plain buffers, and the
 * code that it writes changes no register or flag that they would not. */
#pragma once

#include "base/slice.h"

#define DETOUR_BYTES_MAX 160
#define DETOUR_JUMP_BYTES 5

/* Code that will lie at `address`. Start with that set and the rest zero. */
struct detour {
	uint64_t address;
	uint8_t bytes[DETOUR_BYTES_MAX];
	size_t length;
};

/* Each appends to the detour. `window` is the instructions that lie at `from`. False if something
 * that they refer to is out of reach. */

/* Runs them, and goes on after them. A call among them returns to the end of the window. */
bool detour_move(struct detour *detour, struct slice window, uint64_t from);
/* Runs all but the last, a call, and then stores the address that it would call at -16(%rsp). */
bool detour_prepare_call(struct detour *detour, struct slice window, uint64_t from);
void detour_store_number(struct detour *detour, uint32_t number); /* at -16(%rsp), as 64 bits */
void detour_jump(struct detour *detour, uint64_t target);         /* at any distance */

/* The patch itself. False if `to` is out of reach. */
bool detour_patch(uint8_t out[static DETOUR_JUMP_BYTES], uint64_t from, uint64_t to);
