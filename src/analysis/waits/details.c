#include "analysis/waits/details.h"

#include <stdio.h>

#define MOST 0.5
#define BLOCKER_SHARE_MIN 0.3

struct vote {
	double ns;
	struct overlap longest;
};

typedef __typeof__(((struct details *)NULL)->calls) vote_list;

static struct slice text_in(const struct span *span, const struct symbol *key)
{
	return attribute_slice(attributes_find(span->attributes, key));
}

static double number_in(struct attributes attributes, const struct symbol *key)
{
	double number = 0;
	attribute_to_number(attributes_find(attributes, key), &number);
	return number;
}

static int32_t id_in(struct attributes attributes, const struct symbol *key)
{
	double id = number_in(attributes, key);
	return id > 0 && id <= INT32_MAX ? (int32_t)id : 0;
}

static void cast(vote_list *votes, struct map *index, struct slice name, int32_t kin,
                 struct overlap overlap)
{
	if (!name.length)
		return;
	uint32_t position = map_get_or_add(index, slice_hash(name), kin, votes->count);
	if (position >= votes->count)
		vec_push(votes, (struct vote){ 0, overlap });
	struct vote *vote = &votes->items[position];
	vote->ns += overlap.ns;
	vote->longest = overlap.ns > vote->longest.ns ? overlap : vote->longest;
}

/* A lock that the application's processes share is its own affair, and so is a wait for a child.
 * For a processor, only other workers of the same service are no neighbours. */
static bool is_blocked_by_neighbour(const struct span *span)
{
	int32_t pid = id_in(span->attributes, BLOCKER_PID_KEY);
	int32_t own_pid = id_in(span->resource->attributes, SYMBOL("process.pid"));
	if (!id_in(span->attributes, BLOCKER_TID_KEY))
		return true;
	if (!pid || !own_pid || pid == own_pid)
		return false;

	bool is_traced = number_in(span->attributes, BLOCKER_TRACED_KEY) > 0;
	if (span_wait(span) != WAIT_LOCK)
		return !is_traced ||
		       !slice_is(text_in(span, BLOCKER_NAME_KEY), span->resource->service->text);
	struct slice call = text_in(span, SYSTEM_CALL_KEY);
	return !is_traced && !slice_is(call, "wait4") && !slice_is(call, "waitid");
}

void details_add(struct details *details, const struct passage *passage, enum wait_kind wait)
{
	details->request_count++;
	details->page_faults += passage->page_faults;
	vec_for_each(overlap, &passage->overlaps) {
		const struct span *span = overlap->span;
		details->reads += number_in(span->attributes, DISK_READS_KEY);
		details->writes += number_in(span->attributes, DISK_WRITES_KEY);
		details->bytes += number_in(span->attributes, DISK_BYTES_KEY);
		details->seeks += number_in(span->attributes, DISK_SEEKS_KEY);
		details->seek_bytes += number_in(span->attributes, DISK_SEEK_BYTES_KEY);
		if (overlap->wait != wait)
			continue;
		details->wait_ns += overlap->ns;
		cast(&details->calls, &details->call_index, text_in(span, SYSTEM_CALL_KEY), 0,
		     *overlap);
		/* The threads of a pool, which share their name, count as one. */
		struct slice name = text_in(span, BLOCKER_NAME_KEY);
		cast(&details->processes, &details->process_index, name,
		     id_in(span->attributes, BLOCKER_PID_KEY), *overlap);
		cast(&details->programs, &details->program_index, name,
		     is_blocked_by_neighbour(span), *overlap);
	}
}

static struct vote winner_of(const vote_list *votes)
{
	struct vote winner = { 0 };
	vec_for_each(vote, votes)
		winner = vote->ns > winner.ns ? *vote : winner;
	return winner;
}

/* Processes of one name may take turns, as a forking server's do, or a build's compilers. */
static struct vote chief_blocker(const struct details *details)
{
	struct vote process = winner_of(&details->processes);
	return process.ns > BLOCKER_SHARE_MIN * details->wait_ns ? process
	                                                         : winner_of(&details->programs);
}

static struct blocker blocker_of(const struct span *span, double share)
{
	struct blocker blocker = {
		.name = symbol_intern(text_in(span, BLOCKER_NAME_KEY)),
		.pid = id_in(span->attributes, BLOCKER_PID_KEY),
		.tid = id_in(span->attributes, BLOCKER_TID_KEY),
		.wait = wait_named(text_in(span, BLOCKER_WAIT_KEY)),
		.is_neighbour = is_blocked_by_neighbour(span),
		.share = share,
	};
	snprintf(blocker.trace.text, sizeof(blocker.trace.text), "%.*s",
	         SLICE_ARGS(text_in(span, BLOCKER_TRACE_KEY)));
	return blocker;
}

static struct disk_traffic disk_traffic_of(const struct details *details)
{
	double transfers = details->reads + details->writes;
	if (transfers <= 0)
		return (struct disk_traffic){ 0 };
	return (struct disk_traffic){
		.reads = details->reads / (double)details->request_count,
		.writes = details->writes / (double)details->request_count,
		.bytes_each = details->bytes / transfers,
		.seek_share = details->seeks / transfers,
		.seek_bytes = details->seeks > 0 ? details->seek_bytes / details->seeks : 0,
	};
}

void details_finish(struct details *details, struct wait_summary *summary)
{
	struct vote call = winner_of(&details->calls);
	if (call.longest.span && call.ns > MOST * details->wait_ns)
		summary->system_call = symbol_intern(text_in(call.longest.span, SYSTEM_CALL_KEY));
	struct vote blocker = chief_blocker(details);
	if ((summary->kind == WAIT_LOCK || summary->kind == WAIT_RUNQUEUE) &&
	    blocker.longest.span && blocker.ns > BLOCKER_SHARE_MIN * details->wait_ns)
		summary->blocker = blocker_of(blocker.longest.span, blocker.ns / details->wait_ns);
	if (summary->kind == WAIT_DISK || summary->kind == WAIT_PAGE_FAULT)
		summary->disk = disk_traffic_of(details);
	summary->page_faults = details->page_faults / (double)MAX(details->request_count, 1);

	vec_free(&details->calls);
	vec_free(&details->processes);
	vec_free(&details->programs);
	map_free(&details->call_index);
	map_free(&details->process_index);
	map_free(&details->program_index);
}
