#include "steps.h"

#include <err.h>
#include <stdint.h>
#include <unistd.h>

#define TURN_US 1000
#define US_PER_NICENESS 6000

/* Planted bug: an urgent job's niceness of -1 becomes 255. */
void wait_for_turn(int job_id, int niceness)
{
	uint8_t turns = niceness;
	if (usleep(TURN_US + turns * US_PER_NICENESS))
		warn("job %d was woken early", job_id);
}

void stage_input(int job_id, int size)
{
	work(job_id, 2000 + 500 * size);
}

static int render_frames(int job_id, int size)
{
	work(job_id, 15000 + 4000 * size);
	return 9000 * size;
}

static int compile_sources(int job_id, int size)
{
	work(job_id, 20000 + 2000 * size);
	return 3000 * size;
}

static int simulate_model(int job_id, int size)
{
	work(job_id, 10000 + 5000 * size);
	return 1000 * size;
}

int run_program(int job_id, enum job_kind kind, int size)
{
	static int (*const programs[JOB_KINDS])(int job_id, int size) = {
		[JOB_RENDER] = render_frames,
		[JOB_COMPILE] = compile_sources,
		[JOB_SIMULATE] = simulate_model,
	};
	return programs[kind](job_id, size);
}
