/* Copies one event loop's stack twice: where it reads a request, and where it next waits. From
 * those the node tells a request's handler from a timer that runs before the reply is sent. It also
 * copies that of a long fork. See wire/landmarks.h. errno is kept. */
#pragma once

#include "runtime/agent/agent.h"

#pragma GCC visibility push(hidden)

#define LANDMARK_CHANCES 4 /* a thread's first request may come before its first wait is seen */

void landmarks_mark_read(void);    /* does nothing if some thread has */
void landmarks_mark_wait(void);    /* if `thread.owes_landmark` */
bool landmarks_mark_fork(void);    /* false if the node has yet to take the last */
void landmarks_start_afresh(void); /* in a forked child, or for another node */

#pragma GCC visibility pop
