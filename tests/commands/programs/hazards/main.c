/* hazards LIBRARY: runs every case. LIBRARY is library/plugin.c, built alike. */
#include <stdio.h>
#include <unistd.h>

#include "hazards.h"

#define CASES_MAX 64

const char *plugin_path;

static void (*cases[CASES_MAX])(void);
static int case_count;
static volatile long zero;

void fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: it is not so that %s\n", file, line, condition);
	_exit(1);
}

void enlist(void (*run)(void))
{
	CHECK(case_count < CASES_MAX);
	cases[case_count++] = run;
}

int landmark(void)
{
	return zero == 0;
}

long opaque(long value)
{
	return value + zero;
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	plugin_path = argv[1];
	for (int i = 0; i < case_count; i++)
		cases[i]();
	fprintf(stderr, "%d cases passed\n", case_count);
}
