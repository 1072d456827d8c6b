#include "base/progress.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"

#define QUIET_NS (400 * NS_PER_MS)
#define REDRAW_NS (100 * NS_PER_MS)
#define ERASE_LINE "\r\033[K"

struct progress {
	pthread_mutex_t lock;
	const char *label;
	uint64_t total, done;
	int64_t next_draw_ns;
	bool visible;
};

struct progress *progress_new(void)
{
	const char *terminal = getenv("TERM");
	if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
		return NULL;
	struct progress *progress = NEW(struct progress, 1);
	pthread_mutex_init(&progress->lock, NULL);
	progress->label = "working";
	progress->next_draw_ns = monotonic_ns() + QUIET_NS;
	return progress;
}

void progress_free(struct progress *progress)
{
	if (!progress)
		return;
	progress_hide(progress);
	pthread_mutex_destroy(&progress->lock);
	free(progress);
}

static void draw_if_due(struct progress *progress)
{
	int64_t now_ns = monotonic_ns();
	if (now_ns < progress->next_draw_ns)
		return;
	progress->next_draw_ns = now_ns + REDRAW_NS;
	progress->visible = true;

	double done = (double)progress->done;
	if (progress->total)
		fprintf(stderr, ERASE_LINE "%s: %.0f%%", progress->label,
		        MIN(100, 100 * done / (double)progress->total));
	else if (progress->done)
		fprintf(stderr, ERASE_LINE "%s: %.0f MB", progress->label, done / 1e6);
	else
		fprintf(stderr, ERASE_LINE "%s...", progress->label);
}

void progress_stage(struct progress *progress, const char *label, uint64_t total)
{
	if (!progress)
		return;
	pthread_mutex_lock(&progress->lock);
	progress->label = label;
	progress->total = total;
	progress->done = 0;
	if (progress->visible)
		progress->next_draw_ns = 0;
	draw_if_due(progress);
	pthread_mutex_unlock(&progress->lock);
}

void progress_advance(struct progress *progress, uint64_t amount)
{
	if (!progress)
		return;
	pthread_mutex_lock(&progress->lock);
	progress->done += amount;
	draw_if_due(progress);
	pthread_mutex_unlock(&progress->lock);
}

void progress_hide(struct progress *progress)
{
	if (!progress)
		return;
	pthread_mutex_lock(&progress->lock);
	if (progress->visible)
		fputs(ERASE_LINE, stderr);
	progress->visible = false;
	pthread_mutex_unlock(&progress->lock);
}
