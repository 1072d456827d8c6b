#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "scenes.h"

static void answer(const char *traceparent, char *baggage, void (*serve)(void *), void *context)
{
	PYTHIA_SERVER(request, "Serve", traceparent, baggage);
	serve(context);
	pythia_reply_baggage(&request, baggage, PYTHIA_BAGGAGE_SIZE, NULL);
}

void call_with_headers(void (*serve)(void *context), void *context)
{
	PYTHIA_CLIENT(call, "Call");
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	char baggage[PYTHIA_BAGGAGE_SIZE];
	pythia_traceparent(traceparent);
	pythia_baggage(baggage, sizeof(baggage), NULL);
	answer(traceparent, baggage, serve, context);
	pythia_join_baggage(baggage);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(long number);
	} scenes[] = {
		{ "random", play_random },         { "headers", play_headers },
		{ "calls", play_calls },           { "late-values", play_late_values },
		{ "groups", play_groups },         { "full-baggage", play_full_baggage },
		{ "open-spans", play_open_spans }, { "signals", play_signals },
		{ "traps", play_traps },           { "lines", play_lines },
		{ "orders", play_orders },         { "nested", play_nested },
	};
	for (size_t i = 0; argc >= 2 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) == 0) {
			scenes[i].play(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
			return EXIT_SUCCESS;
		}
	}
	errx(2, "usage: queried SCENE [NUMBER]");
}
