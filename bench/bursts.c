#include "bursts.h"

#include <err.h>
#include <pythia/pythia.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define TRACED_FLAG "--traced"

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static void print_table(struct operation *operations, size_t count)
{
	printf("%-28s %8s %10s %17s\n", "per operation, with the loop", "best ns", "median ns",
	       "best to baseline");
	double baseline_ns = 1;
	for (size_t i = 0; i < count; i++) {
		struct operation *operation = &operations[i];
		qsort(operation->ns, ROUNDS, sizeof(double), compare_doubles);
		double best_ns = operation->ns[0];
		if (operation->is_baseline)
			baseline_ns = best_ns;
		printf("%-28s %8.2f %10.2f %16.2fx", operation->name, best_ns,
		       operation->ns[ROUNDS / 2], best_ns / baseline_ns);
		if (operation->target_ns)
			printf("   target %g ns: %s", operation->target_ns,
			       best_ns <= operation->target_ns ? "met" : "MISSED");
		putchar('\n');
	}
}

void bursts_time(struct operation *operations, size_t count)
{
	for (int round = 0; round < ROUNDS; round++) {
		usleep(PAUSE_US);
		PYTHIA_SKELETON(request, "round");
		for (struct operation *operation = operations; operation < operations + count;
		     operation++) {
			operation->run(WARM_UP);
			int64_t start_ns = monotonic_ns();
			operation->run(operation->count);
			operation->ns[round] =
				(double)(monotonic_ns() - start_ns) / operation->count;
		}
	}
	print_table(operations, count);
}

bool bursts_is_traced_copy(int argc, char **argv)
{
	return argc == 2 && strcmp(argv[1], TRACED_FLAG) == 0;
}

struct live_plane *bursts_start_copy(struct live_plane_options options)
{
	char self[PATH_MAX] = "";
	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		err(EXIT_FAILURE, "/proc/self/exe");
	options.argv = (char *[]){ self, TRACED_FLAG, NULL };
	struct live_plane *live;
	struct error error;
	if (live_plane_open(&options, &live, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	return live;
}
