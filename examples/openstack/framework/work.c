#include "framework/work.h"

#include <stdlib.h>
#include <unistd.h>

void work_ms(double ms)
{
	static _Thread_local unsigned seed;
	if (!seed)
		seed = gettid();
	double jitter = 0.9 + 0.2 * rand_r(&seed) / RAND_MAX;
	usleep((useconds_t)(ms * jitter * 1000));
}
