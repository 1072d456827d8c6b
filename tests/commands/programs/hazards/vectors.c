#include "hazards.h"

#define ROUNDS 150

/* All eight argument registers are in use, and every lane differs. */
#define VECTOR_CHECK(name, lanes, feature)                                                         \
	typedef double name##_vector __attribute__((vector_size((lanes) * sizeof(double))));       \
	KEPT __attribute__((target(feature))) static name##_vector name##_sum(                     \
		name##_vector a, name##_vector b, name##_vector c, name##_vector d,                \
		name##_vector e, name##_vector f, name##_vector g, name##_vector h)                \
	{                                                                                          \
		return a + b + c + d + e + f + g + h * (double)opaque(2);                          \
	}                                                                                          \
	KEPT __attribute__((target(feature))) static void name##_check(void)                       \
	{                                                                                          \
		for (int round = 0; round < ROUNDS; round++) {                                     \
			name##_vector v = { 0 };                                                   \
			for (int lane = 0; lane < (lanes); lane++)                                 \
				v[lane] = round + lane;                                            \
			v = name##_sum(v, v * 2, v * 3, v * 4, v * 5, v * 6, v * 7, v * 8);        \
			for (int lane = 0; lane < (lanes); lane++)                                 \
				CHECK(v[lane] == 44 * (round + lane));                             \
		}                                                                                  \
	}

VECTOR_CHECK(sse, 2, "sse2")
VECTOR_CHECK(avx, 4, "avx")
VECTOR_CHECK(avx512, 8, "avx512f")

CASE(vectors)
{
	sse_check();
	if (__builtin_cpu_supports("avx"))
		avx_check();
	if (__builtin_cpu_supports("avx512f"))
		avx512_check();
}
