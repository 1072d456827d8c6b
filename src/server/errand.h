/* Runs a command of this very program on some bytes, in a process of its own. A file that somebody
 * brings then cannot crash the server, or fill its memory with names. */
#pragma once

#include "base/buffer.h"
#include "server/server.h"

struct errand {
	char *const *arguments; /* from the program's name to NULL */
	struct slice input;

	int status;
	struct buffer output, messages; /* the caller frees them */
};

/* Returns 0 if it exited by itself, with whatever status. */
int errand_run(struct errand *errand, struct server *server, struct error *err);
