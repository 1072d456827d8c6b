/* Copies one event loop's stack twice: where it reads a request, and where it next waits. From
 * those the node tells a request's handler from a timer that runs before the reply is sent. The
 * copies stay in the process. errno is kept. */
#pragma once

#include "runtime/agent/agent.h"

#pragma GCC visibility push(hidden)

#define LANDMARK_CHANCES 4 /* a thread's first request may come before its first wait is seen */

extern struct wire_landmark landmarks[WIRE_LANDMARK_COUNT];

void landmarks_mark_read(void); /* does nothing if some thread has */
void landmarks_mark_wait(void); /* if `thread.owes_landmark` */

#pragma GCC visibility pop
