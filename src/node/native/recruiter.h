/* Brings processes into the crew: those that were named, their descendants, those that joined the
 * region by themselves, and the peers that the engineer allows. */
#pragma once

#include "node/native/crew.h"

/* A process whose descendants are traced. */
struct root {
	pid_t pid;
	int pidfd;
	bool is_traced; /* itself */
};

struct recruiter {
	struct crew *crew;
	int library_fd;
	VEC(struct root) roots;
	struct map strangers; /* (pid, program) without the agent: how many scans have seen each */
	uint32_t serials_seen;
	size_t destination_count;
	int64_t scanned_ns, greeted_ns;
};

void recruiter_free(struct recruiter *recruiter);

/* Checks all of them first, and touches none if one is refused. */
int recruiter_attach(struct recruiter *recruiter, const pid_t *pids, size_t count,
                     struct error *err);
void recruiter_follow_descendants(struct recruiter *recruiter, pid_t ancestor);
bool recruiter_has_living_root(const struct recruiter *recruiter);

/* Deals with those that have joined the region. It is cheap, and new programs wait for it. */
void recruiter_greet(struct recruiter *recruiter);
/* Tries again to patch those that wait for it. Now and then, it looks for descendants and peers
 * that lack the agent. */
void recruiter_scan(struct recruiter *recruiter);
