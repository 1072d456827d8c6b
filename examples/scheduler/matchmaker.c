/* The matchmaker hands out the execute daemons' slots: MATCH, and later RELEASE. */
#include <stdio.h>

#include "pool.h"

struct slots {
	int jobs[SLOTS]; /* 0 where free */
	int next;
};

static int match_job(struct slots *slots, int job_id)
{
	for (int tried = 0; tried < SLOTS; tried++) {
		int slot = slots->next;
		slots->next = (slot + 1) % SLOTS;
		if (!slots->jobs[slot]) {
			slots->jobs[slot] = job_id;
			return slot;
		}
	}
	return FAILED;
}

static int handle_match_request(const struct message *request, void *context)
{
	struct slots *slots = context;
	int job_id = 0;
	int slot = 0;
	if (sscanf(request->text, "RELEASE %d %d", &job_id, &slot) != 2)
		return sscanf(request->text, "MATCH %d", &job_id) == 1 ? match_job(slots, job_id)
		                                                       : FAILED;
	if (slot < 0 || slot >= SLOTS || slots->jobs[slot] != job_id)
		return FAILED;
	slots->jobs[slot] = 0;
	return slot;
}

void matchmaker_main(struct pool *pool, const struct endpoint *own)
{
	(void)pool;
	struct slots slots = { 0 };
	endpoint_serve(own, handle_match_request, &slots);
}
