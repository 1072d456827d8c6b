/* A product page that is put together from two branches. Its work is sleeping, and any step can be
 * made slower, so that a prediction can be held against the real thing. */
#include <err.h>
#include <pthread.h>
#include <pythia/pythia.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USAGE "usage: storefront PAGES [STEP EXTRA_MS]"

struct page {
	struct pythia_context branch;
	unsigned seed;
};

static const char *slowed_step = "";
static long extra_us;

/* Between half and one and a half times the usual. */
static void work(const char *step, long usual_us, unsigned *seed)
{
	long micros = usual_us / 2 + rand_r(seed) % usual_us;
	usleep(micros + (strcmp(step, slowed_step) == 0 ? extra_us : 0));
}

#define STEP(name, usual_us, seed)                                                                 \
	do {                                                                                       \
		PYTHIA_SPAN(span, name);                                                           \
		work(name, usual_us, seed);                                                        \
	} while (0)

static void *fetch_opinions(void *argument)
{
	struct page *page = argument;
	pythia_enter(&page->branch);
	STEP("reviews", 5000, &page->seed);
	STEP("ratings", 4000, &page->seed);
	pythia_leave(&page->branch);
	return NULL;
}

static void serve_page(unsigned *seed)
{
	PYTHIA_SERVER(request, "GET /product", NULL);
	STEP("session", 3000, seed);

	struct page page = { .seed = rand_r(seed) };
	pthread_t helper;
	pythia_fork(&page.branch);
	if (pthread_create(&helper, NULL, fetch_opinions, &page))
		errx(EXIT_FAILURE, "cannot start a thread");
	STEP("catalogue", 10000, seed);
	STEP("prices", 6000, seed);
	pthread_join(helper, NULL);
	pythia_join(&page.branch);

	STEP("render", 4000, seed);
}

static long parse_count(const char *text)
{
	char *end = NULL;
	long count = strtol(text, &end, 10);
	if (end == text || *end || count < 0 || count > 1000000)
		errx(2, USAGE);
	return count;
}

int main(int argc, char **argv)
{
	if (argc != 2 && argc != 4)
		errx(2, USAGE);
	if (argc == 4) {
		slowed_step = argv[2];
		extra_us = 1000 * parse_count(argv[3]);
	}
	unsigned seed = 1;
	for (long pages = parse_count(argv[1]); pages > 0; pages--)
		serve_page(&seed);
	return EXIT_SUCCESS;
}
