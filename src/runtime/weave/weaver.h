/* The weaver: what a thread needs to run advice. It has its own verified copy of the queries, so
 * that nothing in shared memory can change under it. One belongs to each ring that has needed one,
 * and is never freed. All in this folder needs the thread to be acquired. */
#pragma once

#include "runtime/weave/bindings.h"
#include "runtime/weave/occurrence.h"

#pragma GCC visibility push(hidden)

#define STRAND_OPEN_MAX 16
#define AWAITED_CALLS_MAX 96
#define SPARE_OCCURRENCES 8

/* What a strand of a request carries from thread to thread. */
struct __attribute__((may_alias)) strand {
	uint32_t open_count;
	/* Spans that will pack once they have their variables. */
	occurrence_id open[STRAND_OPEN_MAX];
	struct baggage baggage;
};

/* A call of an unmodified program, whose end some advice waits for. */
struct awaited_call {
	uint64_t stack;
	occurrence_id occurrence;
	uint16_t function;
};

struct weaver {
	uint64_t identity;
	uint32_t revision;
	uint32_t runs_left; /* until the next look at the lease */
	struct wire_tallies *tallies;
	uint32_t spare_count;
	occurrence_id spares[SPARE_OCCURRENCES];
	struct datum service, host, pid, process_name;

	struct strand strand;
	struct advice_machine machine;
	struct bindings bindings;
	struct advice_set set;
	struct strand scratch;
	char text[BAGGAGE_TEXT_MAX];
	struct awaited_call awaited[AWAITED_CALLS_MAX]; /* as many as the thread counts */
};

static inline bool queries_are_installed(void)
{
	return process.region && wire_load(&process.region->queries.revision);
}

__attribute__((cold, noinline)) struct weaver *weaver_prepare(void);
/* Counts an occurrence at which no advice could run. */
__attribute__((cold)) void weaver_miss(void);

/* The thread's, as it is; or NULL. Under a later node its ring's number is another thread's, and
 * so is the weaver that it had. */
static inline struct weaver *weaver_held(void)
{
	if (thread.weaver && UNLIKELY(identity_serial(thread.identity) !=
	                              identity_serial(wire_load(process.identity))))
		thread_forget_weaver();
	return thread.weaver;
}

/* The thread's, up to date; or NULL if no advice is to run. It keeps errno. */
static inline struct weaver *weaver_get(void)
{
	struct weaver *weaver = thread.weaver;
	bool is_current =
		LIKELY(weaver) && LIKELY(thread.identity == wire_load(process.identity)) &&
		LIKELY(weaver->identity == thread.identity) && LIKELY(weaver->runs_left-- > 0) &&
		LIKELY(weaver->revision == wire_load(&process.region->queries.revision));
	return is_current ? weaver : weaver_prepare();
}

/* Baggage must stay with its request even while no advice runs, as advice may run again. */
static inline struct weaver *weaver_to_carry(bool has_baggage)
{
	return (has_baggage ? weaver_get() : NULL) ?: weaver_held();
}

static inline void strand_clear(struct strand *strand)
{
	strand->open_count = 0;
	baggage_clear(&strand->baggage);
}

static inline bool strand_is_empty(const struct strand *strand)
{
	return !strand->open_count && !strand->baggage.length;
}

#pragma GCC visibility pop
