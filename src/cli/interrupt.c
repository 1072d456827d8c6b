#include "cli/interrupt.h"

#include <signal.h>

#include "base/memory.h"

static volatile sig_atomic_t requested;

static void request_stop(int signal)
{
	(void)signal;
	requested = 1;
}

void interrupt_catch(void)
{
	/* A closed pipe must not end Pythia while its program runs on. Unlike an ignored signal, a
	 * caught one is back to its default in the program. */
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
	for (size_t i = 0; i < ARRAY_LEN(signals); i++) {
		struct sigaction action;
		sigaction(signals[i], NULL, &action);
		if (action.sa_handler == SIG_IGN && signals[i] != SIGINT)
			continue;
		action = (struct sigaction){ .sa_handler = request_stop, .sa_flags = SA_RESTART };
		sigaction(signals[i], &action, NULL);
	}
}

bool interrupt_was_requested(void)
{
	return requested;
}
