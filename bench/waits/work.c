#include "work.h"

#define TRIAL_ROUNDS 5000000

double work_rounds_per_us = 1;

void work_calibrate(void)
{
	int64_t start_us = thread_cpu_us();
	volatile uint64_t result = work(start_us, TRIAL_ROUNDS);
	(void)result;
	work_rounds_per_us = (double)TRIAL_ROUNDS / (thread_cpu_us() - start_us);
}
