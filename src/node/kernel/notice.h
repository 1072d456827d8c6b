/* How another Pythia finds a tap, since the processes that it follows show no trace of it.
 *
 * The notice is a memfd among its owner's mappings. Its name goes on with "NOTICE_FD:FOLLOWED_FD:"
 * and a signature as the region's. Whoever may trace the owner can borrow both descriptors: the
 * kernel's map says who is followed, and orders are appended to the notice. */
#pragma once

#include "base/error.h"
#include "wire/agent.h"

#include <stdbool.h>
#include <sys/types.h>

#define NOTICE_NAME "pythia-tap:"

struct notice_order {
	pid_t pid; /* as the owner knows it */
	struct wire_dismissal dismissal;
};

struct notice {
	void *mapping; /* NULL unless it is open */
	int fd;
	off_t read_bytes;
};

int notice_open(struct notice *notice, int followed_fd, struct error *err);
void notice_close(struct notice *notice); /* accepts a zeroed one */
bool notice_take_order(struct notice *notice, struct notice_order *out);
