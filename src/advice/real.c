#include "advice/real.h"

#define MXCSR_DEFAULT 0x1f80U
#define MXCSR_STATUS 0x3fU
#define EXACT_LIMIT (INT64_C(1) << 53)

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

	if (get_mode() != mode)
		set_mode(mode);
	return value;
}

/* Each half converts exactly. */
static double real_of_halves(int64_t high, uint32_t low)
{
	return real_compute(DATUM_ADD, (double)high * 0x1p32, low);
}

double real_of_integer(int64_t integer)
{
	/* Not a branch around the conversion, which the compiler might then do in any case. */
	volatile int64_t exact = integer > -EXACT_LIMIT && integer < EXACT_LIMIT ? integer : 0;
	return exact == integer ? (double)exact : real_of_halves(integer >> 32, (uint32_t)integer);
}

double real_of_unsigned(uint64_t integer)
{
	return real_of_halves((int64_t)(integer >> 32), (uint32_t)integer);
}
