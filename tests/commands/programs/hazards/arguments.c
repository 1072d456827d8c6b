/* The functions here are not static, so that compilers keep to the calling convention. */
#include <complex.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "hazards.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define ROUNDS 150 /* enough for the agent to take its slow path, to restock */

struct large {
	long words[5];
};

struct mixed {
	long whole;
	double fraction;
};

KEPT double sum_of_pairs(int count, ...)
{
	va_list arguments;
	va_start(arguments, count);
	double sum = 0;
	for (int i = 0; i < count; i++) {
		int factor = va_arg(arguments, int);
		sum += factor * va_arg(arguments, double);
	}
	va_end(arguments);
	return sum;
}

CASE(varargs)
{
	for (int i = 0; i < ROUNDS; i++)
		CHECK(sum_of_pairs(9, i, 1., 1, 2., 1, 3., 1, 4., 1, 5., 1, 6., 1, 7., 1, 8., 2,
		                   9.) == 53 + i);
	char text[32];
	snprintf(text, sizeof(text), "%.1f %ld %.1Lf", 1.5, opaque(2), 3.5L);
	CHECK(strcmp(text, "1.5 2 3.5") == 0);
}

KEPT struct large shift(long a, long b, long c, long d, long e, long f, long g, struct large large)
{
	large.words[4] += opaque(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g);
	return large;
}

KEPT struct mixed split_number(double number)
{
	long whole = opaque((long)number);
	return (struct mixed){ whole, number - (double)whole };
}

KEPT __int128 widen(long value)
{
	return (__int128)opaque(value) << 64 | 5;
}

CASE(stack_arguments)
{
	for (long i = 0; i < ROUNDS; i++) {
		struct large large =
			shift(1, 2, 3, 4, 5, 6, i, (struct large){ { 9, 0, 0, 0, 1 } });
		CHECK(large.words[0] == 9 && large.words[4] == 92 + 7 * i);
		struct mixed mixed = split_number((double)i + 0.25);
		CHECK(mixed.whole == i && mixed.fraction == 0.25);
		CHECK(widen(i) >> 64 == i);
	}
}

KEPT long double third_of(long double value)
{
	return value / opaque(3);
}

KEPT long double complex on_diagonal(long double value)
{
	return third_of(value) + value * I;
}

CASE(long_double)
{
	for (long i = 1; i < ROUNDS; i++) {
		long double complex point = on_diagonal(i);
		CHECK(creall(point) == i / 3.0L && cimagl(point) == i);
	}
}

KEPT long depth_of(long levels) /* NOLINT(misc-no-recursion) */
{
	return levels ? opaque(depth_of(levels - 1)) + 1 : 0;
}

CASE(recursion)
{
	CHECK(depth_of(opaque(20000)) == 20000);
}
