/* A thread turns to a request, and away from it. For the files that make up the flows. */
#pragma once

#include "node/outside/requests/flows.h"

/* Where a message came from. */
struct moment {
	struct flows *flows;
	struct server_thread *thread;
	int64_t ns;
};

static inline uint64_t flows_new_id(struct flows *flows)
{
	return hash_pair(flows->seed, ++flows->serial) ?: 1;
}

/* The request that the thread is in, unless it has begun to answer that. */
static inline struct served *thread_owed_request(const struct server_thread *thread)
{
	return thread->request && !thread->request->replied_ns ? thread->request : NULL;
}

/* `request` may be NULL. The one that the thread leaves ends, if it has had its reply. */
void turn_to(struct moment now, struct served *request);
/* The same, where the thread has been at work on it unnoticed since it was last free. */
void turn_back_to(struct moment now, struct served *request);
void turn_to_waiting(struct moment now);
void turn_from_waiting(struct moment now);
/* For a hunt: what the thread has been doing when all ends. */
void turn_cut_off(struct moment now);

void request_note_first_reply(struct moment now, const struct served *request);
/* Both take it from its thread, and from the tables. */
void request_finish(struct flows *flows, struct served *request, int64_t now_ns);
void request_discard(struct flows *flows, struct served *request);
