/* A program that uses the SDK as a test tells it to. It reads "SCENARIO ARGUMENT" from a socket,
 * plays that, and answers; it exits when the socket closes. */
#pragma once

#include <pythia/pythia.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void scenario(const char *argument);
void scenario_add(const char *name, scenario *play);

/* Replaces the default answer, "done". */
__attribute__((format(printf, 1, 2))) void answer(const char *format, ...);

#ifdef __cplusplus
}
#endif

#define SCENARIO(name)                                                                             \
	static scenario play_##name;                                                               \
	__attribute__((constructor)) static void add_##name(void)                                  \
	{                                                                                          \
		scenario_add(#name, play_##name);                                                  \
	}                                                                                          \
	static void play_##name(const char *argument __attribute__((unused)))
