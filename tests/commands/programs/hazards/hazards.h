/* Code that probes are known to break. Each case checks its own results, and ends the program if
 * one is wrong. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#define KEPT __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

/* Defines case_NAME(), which the test takes as a request. Its last call is to landmark(), which
 * must be recorded right under it, whatever happened to the stack before. */
#define CASE(name)                                                                                 \
	KEPT static void try_##name(void);                                                         \
	KEPT static void case_##name(void)                                                         \
	{                                                                                          \
		try_##name();                                                                      \
		CHECK(landmark());                                                                 \
	}                                                                                          \
	__attribute__((constructor)) static void enlist_##name(void)                               \
	{                                                                                          \
		enlist(case_##name);                                                               \
	}                                                                                          \
	static void try_##name(void)

__attribute__((noreturn)) void fail(const char *file, int line, const char *condition);
extern const char *plugin_path;

void enlist(void (*run)(void));
int landmark(void);
/* Returns its argument, which the compiler cannot know. */
long opaque(long value);

#ifdef __cplusplus
}
#endif
