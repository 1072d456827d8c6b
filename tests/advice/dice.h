/* Random choices that depend only on the seed. */
#pragma once

#include "base/memory.h"

struct dice {
	uint64_t state;
};

static inline uint64_t dice_word(struct dice *dice)
{
	uint64_t word = dice->state += 0x9e3779b97f4a7c15;
	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
	word = (word ^ word >> 27) * 0x94d049bb133111eb;
	return word ^ word >> 31;
}

static inline size_t dice_below(struct dice *dice, size_t limit)
{
	return limit ? dice_word(dice) % limit : 0;
}

static inline bool dice_one_in(struct dice *dice, size_t times)
{
	return dice_below(dice, times) == 0;
}

#define DICE_PICK(dice, array) ((array)[dice_below(dice, ARRAY_LEN(array))])

/* Changes a few bytes: to small numbers and by single bits as often as to anything. */
static inline void dice_damage(struct dice *dice, void *bytes, size_t size)
{
	for (size_t left = 1 + dice_below(dice, 3); left && size; left--) {
		uint8_t *byte = (uint8_t *)bytes + dice_below(dice, size);
		uint8_t choices[] = { dice_word(dice), dice_below(dice, 8), 0xff,
			              *byte ^ 1 << dice_below(dice, 8) };
		*byte = DICE_PICK(dice, choices);
	}
}
