#include <err.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "scenes.h"

static void pass(long number)
{
	PYTHIA_EVENT(event, "Point");
	PYTHIA_INT(&event, "number", number);
}

void play_groups(long count)
{
	for (long number = 0; number < count; number++)
		pass(number);
}

void play_open_spans(long count)
{
	struct pythia_span *spans = calloc(count, sizeof(*spans));
	if (!spans)
		err(EXIT_FAILURE, "cannot hold the spans");
	for (long i = 0; i < count; i++)
		PYTHIA_BEGIN(&spans[i], "Open");
	for (long i = 0; i < count; i++)
		pythia_end(&spans[i]);
	free(spans);
}

static volatile sig_atomic_t signal_count;

static void on_alarm(int number)
{
	pass(number); /* NOLINT(bugprone-signal-handler): the SDK allows it */
	signal_count++;
}

/* Prints how often the point was passed. */
void play_signals(long count)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	long passed = 0;
	for (; signal_count < count; passed++)
		pass(0);
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	printf("%ld\n", passed + signal_count);
}

void play_traps(long unused)
{
	(void)unused;
	static const double values[] = { 0, 1e308, 1e308, 1e-320, 0.1, NAN, INFINITY };
	feclearexcept(FE_ALL_EXCEPT);
	feenableexcept(FE_ALL_EXCEPT);
	for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++) {
		PYTHIA_EVENT(event, "Point");
		PYTHIA_DOUBLE(&event, "number", values[i]);
	}
	bool is_untouched = !fetestexcept(FE_ALL_EXCEPT) && fegetexcept() == FE_ALL_EXCEPT;
	fedisableexcept(FE_ALL_EXCEPT);
	if (!is_untouched)
		errx(EXIT_FAILURE, "the floating-point state has changed");
}

/* Passes a point for each line, and says whether anybody wanted its variable. */
void play_lines(long unused)
{
	(void)unused;
	for (char line[128]; fgets(line, sizeof(line), stdin); fflush(stdout)) {
		bool is_wanted = false;
		line[__builtin_strcspn(line, "\n")] = '\0';
		PYTHIA_EVENT(event, "Line");
		PYTHIA_STRING(&event, "text", (is_wanted = true, line));
		puts(is_wanted ? "wanted" : "unwanted");
	}
}
