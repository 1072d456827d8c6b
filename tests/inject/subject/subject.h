/* A program with no instrumentation, which ends with a message as soon as it notices any harm.
 *
 * Its argument names a scene. It writes a byte when that is set up and for each byte that it reads,
 * and exits with 0 at the end of its input. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define REQUIRE(condition) ((condition) ? (void)0 : harmed(#condition))
#define OWN_FRAME __attribute__((noinline))

_Noreturn void harmed(const char *what);
void answer(void);
void serve(void); /* waits in epoll_wait, and takes EINTR for harm */
void start_thread(void *(*function)(void *));

void scene_spin(void);
void scene_busy(void);
