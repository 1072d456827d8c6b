/* A program may have asked for a signal when arithmetic on reals overflows, or for other rounding.
 * Advice computes under the defaults, and then puts the program's choice back. */
#pragma once

#include "advice/bytes.h"

struct real_mode {
	uint32_t control;
};

#ifdef __x86_64__

#define MXCSR_DEFAULT 0x1f80U
#define MXCSR_STATUS 0x3fU

HOT_INLINE void real_mode_set(uint32_t control)
{
	__asm__ volatile("ldmxcsr %0" : : "m"(control) : "memory");
}

HOT_INLINE bool real_mode_is_default(struct real_mode mode)
{
	return (mode.control & ~MXCSR_STATUS) == MXCSR_DEFAULT;
}

HOT_INLINE struct real_mode real_mode_enter(void)
{
	struct real_mode mode;
	__asm__ volatile("stmxcsr %0" : "=m"(mode.control));
	if (RARELY(!real_mode_is_default(mode)))
		real_mode_set(MXCSR_DEFAULT);
	return mode;
}

HOT_INLINE void real_mode_leave(struct real_mode mode)
{
	if (RARELY(!real_mode_is_default(mode)))
		real_mode_set(mode.control);
}

#else

HOT_INLINE struct real_mode real_mode_enter(void)
{
	return (struct real_mode){ 0 };
}

HOT_INLINE void real_mode_leave(struct real_mode mode)
{
	(void)mode;
}

#endif
