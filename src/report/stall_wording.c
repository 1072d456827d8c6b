#include "base/text.h"
#include "base/units.h"
#include "report/wording.h"

static const char *activity_of(const struct finding *finding)
{
	if (wait_is_for_child(&finding->wait))
		return wording_activity(&finding->wait);
	switch (finding->wait.kind) {
	case WAIT_CPU:
		return "spinning";
	case WAIT_LOCK:
		return finding->wait.blocker.name ? "waiting for another thread"
		                                  : "waiting to be woken";
	case WAIT_NETWORK:
		return "waiting for a peer";
	case WAIT_DISK:
		return "waiting for a disk";
	case WAIT_PAGE_FAULT:
		return "waiting for memory";
	case WAIT_SLEEP:
		return "sleeping";
	default:
		return "stuck";
	}
}

static void append_activity(struct buffer *out, const struct finding *finding)
{
	buffer_printf(out, "%s in ", activity_of(finding));
	place_describe(out, finding->place);
	if (finding->within)
		buffer_printf(out, ", in %s", finding->within->text);
}

static void append_requests(struct buffer *out, const struct finding *finding)
{
	size_t count = finding->stall.thread_count;
	buffer_printf(out, "%s ", leading_count_text(count).text);
	if (finding->group && !finding->other_group_count)
		buffer_printf(out, "%s ", finding->group->text);
	buffer_printf(out, "%s not ended after %s%s because %s ",
	              count == 1 ? "request has" : "requests have", count == 1 ? "" : "up to ",
	              duration_text(finding->impact_ns).text, count == 1 ? "it is" : "they are");
	append_activity(out, finding);
}

static void append_spinners(struct buffer *out, const struct finding *finding)
{
	static const char *const doubts[] = {
		[STALL_HOLDS_UP] = "a request waits for that",
		[STALL_AMONG_SERVERS] = "such threads otherwise serve requests",
		[STALL_NO_ANSWERS] = "no request was answered meanwhile",
		[STALL_ALONE] = "that may be background work",
	};
	size_t count = finding->stall.thread_count;
	buffer_printf(out, "%s %s been ", leading_count_text(count).text,
	              count == 1 ? "thread has" : "threads have");
	append_activity(out, finding);
	buffer_printf(out, "%s for at least %s, with no sleep or I/O; %s",
	              finding->within ? "," : "", duration_text(finding->impact_ns).text,
	              doubts[finding->stall.sign]);
}

void wording_stall_cause(struct buffer *out, const struct finding *finding)
{
	if (stall_is_hunted(&finding->stall))
		wording_hunted_cause(out, finding);
	else if (finding->stall.sign == STALL_IN_REQUEST)
		append_requests(out, finding);
	else
		append_spinners(out, finding);
	buffer_append_char(out, '.');
}

static void append_advice_on_lock(struct buffer *out, const struct blocker *blocker)
{
	if (!blocker->name)
		buffer_printf(out, "Find who should wake it, and why that never happens.");
	else if (blocker->wait == WAIT_LOCK)
		buffer_printf(out,
		              "Thread %d, which it waits for, waits too: look for a deadlock, and "
		              "take locks in one order.",
		              blocker->tid);
	else
		buffer_printf(out, "Find why thread %d does not let go.", blocker->tid);
}

void wording_stall_next_step(struct buffer *out, const struct finding *finding)
{
	const char *operation = finding->blamed.name->text;
	if (stall_is_hunted(&finding->stall)) {
		wording_hunted_next_step(out, finding);
		return;
	}
	if (finding->waits_for_others) {
		buffer_printf(out, "What it waits for is stuck itself, so look at that first.");
		return;
	}
	if (finding->wait.kind == WAIT_CPU)
		buffer_printf(out, "Find the loop in %s, and why it does not end.", operation);
	else if (finding->wait.kind == WAIT_SLEEP)
		buffer_printf(out, "Find why %s goes on sleeping.", operation);
	else if (wait_is_for_child(&finding->wait))
		buffer_printf(out, "Find why the child process of %s does not end.", operation);
	else if (finding->wait.kind == WAIT_LOCK)
		append_advice_on_lock(out, &finding->wait.blocker);
	else
		buffer_printf(out, "Find why no answer comes, and give %s a timeout.", operation);
	if (!finding->wait.blocker.name)
		buffer_printf(out,
		              " If that is by design, list %s under `ignore` in a --config file.",
		              operation);
}
