/* Runs itself again, to call count_me() ten times. Before that, it leaves in every free slot of the
 * region what the node's greeting of a process leaves there, if it comes after that one has ended.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wire/region.h"

#define CALLS 10

static volatile long total;

void count_me(long amount);

__attribute__((noinline)) void count_me(long amount)
{
	total += amount;
}

static struct wire_region *find_region(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	uintptr_t start = 0;
	for (char line[512]; !start && fgets(line, sizeof(line), maps);)
		start = strstr(line, "/memfd:pythia") ? strtoull(line, NULL, 16) : 0;
	fclose(maps);
	return (struct wire_region *)start; /* NOLINT(performance-no-int-to-ptr) */
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		for (long i = 0; i < CALLS; i++)
			count_me(i);
		return 0;
	}
	struct wire_region *region = find_region();
	for (size_t slot = 0; slot < WIRE_PROCESSES; slot++) {
		if (!region->processes[slot].pid)
			region->processes[slot].greeted = region->serials_used;
	}
	return execl(argv[0], argv[0], "again", NULL);
}
