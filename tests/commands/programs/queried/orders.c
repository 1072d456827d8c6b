/* A program that a test steps through, while Pythia comes and goes. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "scenes.h"

#define PASSES_PER_ASKING 2000 /* more than a thread makes between two looks at the lease */

static void *mark(void *unused)
{
	PYTHIA_EVENT(event, "Mark");
	return unused;
}

static void mark_on_new_thread(void)
{
	pthread_t other;
	if (!pthread_create(&other, NULL, mark, NULL))
		pthread_join(other, NULL);
}

static bool is_advice_running(void)
{
	bool is_wanted = false;
	for (int i = 0; i < PASSES_PER_ASKING; i++) {
		is_wanted = false;
		PYTHIA_EVENT(event, "Step");
		PYTHIA_STRING(&event, "name", (is_wanted = true, "ask"));
	}
	return is_wanted;
}

static void step(const char *name)
{
	PYTHIA_EVENT(event, "Step");
	PYTHIA_STRING(&event, "name", name);
}

/* Obeys each line, and answers it. Any other word is a step of that name. */
void play_orders(long unused)
{
	(void)unused;
	static struct pythia_context context;
	for (char order[32]; scanf("%31s", order) == 1; fflush(stdout)) {
		const char *answer = "done";
		if (strcmp(order, "mark") == 0)
			mark(NULL);
		else if (strcmp(order, "mark-elsewhere") == 0)
			mark_on_new_thread();
		else if (strcmp(order, "enter") == 0)
			pythia_enter(&context);
		else if (strcmp(order, "leave") == 0)
			pythia_leave(&context);
		else if (strcmp(order, "ask") == 0)
			answer = is_advice_running() ? "running" : "stopped";
		else
			step(order);
		puts(answer);
	}
}
