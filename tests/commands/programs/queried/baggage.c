#include <stdio.h>

#include "scenes.h"

static void read_disk(void *bytes)
{
	PYTHIA_EVENT(event, "Disk");
	PYTHIA_INT(&event, "bytes", *(long *)bytes);
}

static void receive(const char *baggage)
{
	PYTHIA_SERVER(request, "Serve", NULL, baggage);
	read_disk(&(long){ 1 });
}

/* Prints the headers that it would send, and takes in some that it should not trust. */
void play_headers(long unused)
{
	(void)unused;
	char header[PYTHIA_BAGGAGE_SIZE];
	char narrow[32];
	PYTHIA_SKELETON(request, "Request");
	PYTHIA_STRING(&request, "user", "a name, with; \r\n all = kinds of bytes \xff");
	pythia_baggage(header, sizeof(header), " a=1 , pythia=stale,b=2;ttl=3,c=\r\nHost: forged");
	puts(header);
	receive(header);
	size_t needed = pythia_baggage(narrow, sizeof(narrow), "a=1");
	printf("%s %zu\n", narrow, needed);
	receive(narrow);

	static const char *const malformed[] = { "pythia=%%%", "a=1,pythia=AAAA", "pythia=1AA;x" };
	for (size_t i = 0; i < sizeof(malformed) / sizeof(*malformed); i++)
		receive(malformed[i]);
	receive("a=1,,notpythia=x,");
}

void play_calls(long count)
{
	PYTHIA_SKELETON(request, "Request");
	for (long bytes = 1; bytes <= count; bytes++)
		call_with_headers(read_disk, &bytes);
	PYTHIA_EVENT(done, "Done");
}

void play_full_baggage(long count)
{
	PYTHIA_SKELETON(request, "Request");
	for (long bytes = 1; bytes <= count; bytes++)
		read_disk(&bytes);
	PYTHIA_EVENT(done, "Done");
}

static void serve_in_steps(void *unused)
{
	(void)unused;
	PYTHIA_SPAN(step, "Step");
	PYTHIA_INT(&step, "status", 100);
	read_disk(&(long){ 1 });
	PYTHIA_INT(&step, "status", 200);
}

/* Its function has the name of its span. */
__attribute__((noinline)) static void Twin(void)
{
	PYTHIA_SPAN(span, "Twin");
	PYTHIA_INT(&span, "size", 2);
}

void play_late_values(long unused)
{
	(void)unused;
	PYTHIA_SKELETON(request, "Request");
	call_with_headers(serve_in_steps, NULL);
	PYTHIA_STRING(&request, "user", "late");
	Twin();
	PYTHIA_EVENT(done, "Done");
}

/* Each span gets its variable only after all that is within it. */
void play_nested(long depth) /* NOLINT(misc-no-recursion) */
{
	PYTHIA_SPAN(level, "Level");
	if (depth > 1)
		play_nested(depth - 1);
	else
		read_disk(&depth);
	PYTHIA_INT(&level, "depth", depth);
}
