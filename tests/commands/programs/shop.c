/* shop FILE [REQUESTS]: serves its own requests, of which some miss a cache while FILE exists. */
#include <pythia/pythia.h>
#include <stdlib.h>
#include <unistd.h>

static void query(bool cached)
{
	PYTHIA_SPAN(span, "query");
	PYTHIA_BOOL(&span, "cached", cached);
	usleep(cached ? 2000 : 60000);
}

static void load(bool cached)
{
	PYTHIA_SPAN(span, "load");
	query(cached);
}

static void render(void)
{
	PYTHIA_SPAN(span, "render");
	usleep(2000);
}

int main(int argc, char **argv)
{
	long count = argc > 2 ? strtol(argv[2], NULL, 10) : -1;
	for (long i = 0; i != count; i++) {
		PYTHIA_SERVER(request, "GET /checkout", NULL);
		load(i % 4 || access(argv[1], F_OK) != 0);
		render();
	}
	return 0;
}
