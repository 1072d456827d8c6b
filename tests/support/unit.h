/* cmocka, with the headers that it needs included before it. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* For tables of cases: a failure names its row. */
#define CHECK(condition, row)                                                                      \
	do {                                                                                       \
		if (!(condition))                                                                  \
			fail_msg("%s: %s", row, #condition);                                       \
	} while (0)

#define CHECK_NEAR(got, want, tolerance)                                                           \
	do {                                                                                       \
		if (!(fabs((double)(got) - (double)(want)) <= (tolerance)))                        \
			fail_msg("%s is %g, not %g", #got, (double)(got), (double)(want));         \
	} while (0)

/* Defines a test without the state parameter that cmocka passes and no test here uses. */
#define TEST(name) static void name(void **state __attribute__((unused)))
