#include "work.h"

#include <time.h>

#define TRIAL_ROUNDS 5000000

double work_rounds_per_us = 1;

void work_calibrate(void)
{
	clock_t start = clock();
	volatile uint64_t result = work(start, TRIAL_ROUNDS);
	(void)result;
	work_rounds_per_us = TRIAL_ROUNDS / ((clock() - start) * 1e6 / CLOCKS_PER_SEC);
}
