/* libFuzzer's way in. FUZZ_TARGET names the target; without it, they are listed. */
#include <signal.h>
#include <sys/time.h>

#include "fuzz/target.h"

/* Of CPU time. libFuzzer's own limit is on the clock, and takes a busy machine for a hang. */
#define HANG_SECONDS 10

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const struct fuzz_target *target;

static void report_hang(int signal_number UNUSED)
{
	abort();
}

int LLVMFuzzerInitialize(int *count UNUSED, char ***arguments UNUSED)
{
	signal(SIGVTALRM, report_hang);
	const char *name = getenv("FUZZ_TARGET");
	for (size_t i = 0; (target = fuzz_target_at(i)); i++) {
		if (!name)
			printf("%s %s\n", target->name, target->dictionary);
		else if (strcmp(name, target->name) == 0)
			return 0;
	}
	if (name)
		fprintf(stderr, "there is no fuzz target %s\n", name);
	exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_sec = HANG_SECONDS }, NULL);
	target->run((struct slice){ (const char *)bytes, length });
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ 0 }, NULL);
	return 0;
}
