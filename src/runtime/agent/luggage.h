/* Baggage in programs that nobody instrumented. It follows their flows, and crosses to another
 * thread or process as a parcel in shared memory, which a letter names. The thread is acquired. */
#pragma once

#include "runtime/agent/channel.h"
#include "runtime/weave/weaver.h"

#pragma GCC visibility push(hidden)

/* The thread's baggage as a parcel; or 0 if it has none. It writes to shared memory only. */
uint64_t luggage_send(void);
/* Makes a parcel the thread's baggage: that of a new branch, or of the same strand. Accepts 0. */
void luggage_receive(uint64_t parcel, bool is_branch);

/* The two ends of a branch agree on a key, under which what it packed comes back. */
void luggage_give_back(uint64_t key);
void luggage_take_back(uint64_t key, bool is_wanted);

/* Before the thread turns to another flow. That of a channel keeps its baggage meanwhile. */
void luggage_switch(const struct wire_origin *next);

/* A request that comes in by a channel is a point, named after its type, until its reply. */
void luggage_start_request(struct channel *channel, const struct wire_letter *letter);
void luggage_answer_request(struct channel *channel);
void luggage_finish_request(struct channel *channel);

#pragma GCC visibility pop
