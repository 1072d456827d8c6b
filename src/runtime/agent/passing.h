/* A short cut for what a busy server mostly does: it reads a request that is not drawn, from a
 * plain connection, and writes a short reply. Each system call leaves the caches cold, so what
 * counts is how few lines of code and data that touches.
 *
 * Each function leaves the state that traffic.h would, or else returns false and changes nothing.
 */
#pragma once

#include "runtime/agent/channel.h"
#include "runtime/agent/mail.h"

#pragma GCC visibility push(hidden)

#define SHORT_REPLY_BYTES 4096 /* so short that it is taken to go out whole */

/* Before a receive, so that what it needs is fetched while the kernel works. */
void passing_expect(int fd);
bool passing_received(int fd, struct message message);
bool passing_sending(int fd, size_t size);

#pragma GCC visibility pop
