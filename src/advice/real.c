#include "advice/real.h"

#define MXCSR_DEFAULT 0x1f80U
#define MXCSR_STATUS 0x3fU

#ifdef __x86_64__
static uint32_t get_mode(void)
{
	uint32_t mode;
	__asm__ volatile("stmxcsr %0" : "=m"(mode));
	return mode;
}

static void set_mode(uint32_t mode)
{
	__asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
}
#else
static uint32_t get_mode(void)
{
	return MXCSR_DEFAULT;
}

static void set_mode(uint32_t mode)
{
	(void)mode;
}
#endif

double real_compute(enum datum_op op, double left, double right)
{
	uint32_t mode = get_mode();
	bool is_default = (mode & ~MXCSR_STATUS) == MXCSR_DEFAULT;
	volatile double value = left; /* so that the operation stays between the changes of mode */
	if (!is_default)
		set_mode(MXCSR_DEFAULT);

	if (op == DATUM_ADD)
		value += right;
	else if (op == DATUM_SUBTRACT)
		value -= right;
	else if (op == DATUM_MULTIPLY)
		value *= right;
	else
		value /= right;

	if (!is_default)
		set_mode(mode);
	return value;
}
