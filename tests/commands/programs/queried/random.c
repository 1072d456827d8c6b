/* Random requests. A branch runs on a thread of its own as soon as it is forked, and is joined
 * later or never. So nothing overlaps in time, and only the forks say what is parallel. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "scenes.h"

#define REQUESTS 60
#define STEPS_MAX 4
#define DEPTH_MAX 3

struct strand {
	unsigned *seed;
	int depth;
	struct pythia_context context;
};

static void take_steps(void *context);

static int draw(const struct strand *strand, int bound)
{
	return rand_r(strand->seed) % bound;
}

static void pass_event(const struct strand *strand)
{
	int value = draw(strand, 5);
	if (draw(strand, 2)) {
		PYTHIA_EVENT(event, "A");
		PYTHIA_INT(&event, "x", value);
	} else {
		PYTHIA_EVENT(event, "B");
		PYTHIA_DOUBLE(&event, "x", value / 2.0);
	}
}

static void pass_span(struct strand *inner)
{
	static const char *const labels[] = { "red", "green", NULL };
	const char *label = labels[draw(inner, 3)];
	PYTHIA_SPAN(span, "S");
	PYTHIA_STRING(&span, "label", label);
	take_steps(inner);
}

static void *run_branch(void *context)
{
	struct strand *strand = context;
	pythia_enter(&strand->context);
	take_steps(strand);
	pythia_leave(&strand->context);
	return NULL;
}

static void fork_branch(struct strand *branch, bool is_detached)
{
	pthread_t thread;
	if (is_detached)
		pythia_detach(&branch->context);
	else
		pythia_fork(&branch->context);
	if (pthread_create(&thread, NULL, run_branch, branch) || pthread_join(thread, NULL))
		errx(EXIT_FAILURE, "cannot run a thread");
}

static void take_steps(void *context)
{
	const struct strand *strand = context;
	struct strand forks[STEPS_MAX];
	int open = 0;
	for (int step = 0; step < STEPS_MAX; step++) {
		struct strand *inner = &forks[open];
		inner->seed = strand->seed;
		inner->depth = strand->depth + 1;
		int choice = strand->depth < DEPTH_MAX ? draw(strand, 10) : 9;
		if (choice < 2)
			pass_span(inner);
		else if (choice < 4)
			fork_branch(&forks[open++], false);
		else if (choice == 4 && draw(strand, 2))
			fork_branch(inner, true);
		else if (choice == 5)
			call_with_headers(take_steps, inner);
		else if (open && draw(strand, 2))
			pythia_join(&forks[--open].context);
		else if (draw(strand, 2))
			pass_event(strand);
	}
	while (open && draw(strand, 4))
		pythia_join(&forks[--open].context);
}

/* The loop switches on what is pinned a moment after the start. */
static bool is_all_recorded(void)
{
	bool is_on = false;
	PYTHIA_SKELETON(request, "Waiting");
	PYTHIA_BOOL(&request, "ready", is_on = true);
	return is_on;
}

void play_random(long seed)
{
	for (int sightings = 0; sightings < 2; usleep(20000))
		sightings += is_all_recorded();
	unsigned state = seed;
	for (int i = 0; i < REQUESTS; i++) {
		PYTHIA_SKELETON(request, "Request");
		PYTHIA_INT(&request, "number", i);
		take_steps(&(struct strand){ .seed = &state });
	}
}
