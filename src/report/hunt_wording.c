/* How the stalls that a hunt has found are put into words. */
#include "base/text.h"
#include "report/wording.h"

static void append_requests(struct buffer *out, const struct finding *finding)
{
	uint64_t count = finding->stall.count;
	buffer_printf(out, "%s ", leading_count_text(count).text);
	if (finding->group && !finding->other_group_count)
		buffer_printf(out, "%s ", finding->group->text);
	buffer_printf(out, "request%s", plural(count));
	if (finding->group && finding->other_group_count)
		buffer_printf(out, ", such as %s,", finding->group->text);
}

static void append_duration(struct buffer *out, const struct stall *stall)
{
	buffer_printf(out, "%s%s", stall->count == 1 ? "" : "up to ",
	              duration_text((double)stall->longest_ns).text);
}

/* Where the function alone says too little: it has only an offset, or is in several findings. */
static void append_named_caller(struct buffer *out, const struct finding *finding)
{
	size_t count = finding->stack_count - (finding->stall.has_namesake && finding->is_function);
	while (count && strstr(finding->stack[count - 1].name->text, "+0x"))
		count--;
	if (count > 1 && count < finding->stack_count)
		buffer_printf(out, " beneath %s", finding->stack[count - 1].name->text);
}

static bool awaits_condition(const struct finding *finding)
{
	return finding->wait.kind == WAIT_LOCK && finding->within &&
	       slice_starts_with(symbol_slice(finding->within), "pthread_cond_");
}

/* ", sleeping in flush_log (usleep)" */
static void append_activity(struct buffer *out, const struct finding *finding)
{
	const char *activity = awaits_condition(finding) ? "waiting to be woken"
	                                                 : wording_activity(&finding->wait);
	if (!activity && !finding->is_function)
		return;
	buffer_printf(out, ",%s%s", activity ? " " : "", activity ?: "");
	if (finding->is_function)
		buffer_printf(out, " in %s", finding->blamed.name->text);
	if (finding->within)
		buffer_printf(out, " (%s)", finding->within->text);
	append_named_caller(out, finding);
}

static void append_outside_work(struct buffer *out, const struct finding *finding)
{
	buffer_printf(out, "Work outside any request held a thread of %s ",
	              finding->blamed.service->text);
	if (finding->stall.count > 1)
		buffer_printf(out, "%s times, ", count_text(finding->stall.count).text);
	buffer_printf(out, "for ");
	append_duration(out, &finding->stall);
}

static void append_turns(struct buffer *out, const struct finding *finding)
{
	uint64_t count = finding->stall.count;
	buffer_printf(out, "%s turn%s of %s's event loop took ", leading_count_text(count).text,
	              plural(count), finding->blamed.service->text);
	append_duration(out, &finding->stall);
	buffer_printf(out, " over several requests");
}

static void append_culprit(struct buffer *out, const struct finding *finding)
{
	const struct symbol *request = finding->wait.blocker.request;
	if (finding->stall.behind == STALL_LONG_TURN)
		buffer_printf(out, ", queued behind many others in one turn of the event loop");
	else if (request)
		buffer_printf(out, ", queued behind a request of type %s", request->text);
	else
		buffer_printf(out, ", queued behind work outside any request");
}

void wording_victims(struct buffer *out, const struct finding *finding)
{
	append_requests(out, finding);
	buffer_printf(out, " took ");
	append_duration(out, &finding->stall);
	append_culprit(out, finding);
}

static void append_absence(struct buffer *out, const struct finding *finding)
{
	if (finding->stall.sign == STALL_IN_QUEUE)
		buffer_printf(out, ", most of it unread in a socket's queue");
	else if (finding->is_call)
		buffer_printf(out, ", set aside until the answer to its %s",
		              finding->blamed.name->text);
	else
		buffer_printf(out, ", set aside after being read");
}

void wording_hunted_cause(struct buffer *out, const struct finding *finding)
{
	enum stall_sign sign = finding->stall.sign;
	if (sign == STALL_OUTSIDE_REQUEST) {
		append_outside_work(out, finding);
	} else if (sign == STALL_LONG_TURN) {
		append_turns(out, finding);
	} else {
		append_requests(out, finding);
		buffer_printf(out, " took ");
		append_duration(out, &finding->stall);
	}
	if (sign == STALL_QUEUED_BEHIND)
		append_culprit(out, finding);
	if (sign == STALL_IN_QUEUE || sign == STALL_SET_ASIDE)
		append_absence(out, finding);
	else
		append_activity(out, finding);
	if (finding->stall.is_cut_off)
		buffer_printf(out, ", and was not seen to end");
}

static bool awaits_unknown_thread(const struct wait_summary *wait)
{
	return wait->kind == WAIT_LOCK && !wait->blocker.name && !wait_is_for_child(wait);
}

static void advise_on_work(struct buffer *out, const struct finding *finding)
{
	const char *operation = finding->blamed.name->text;
	if (!finding->is_function && !finding->wait.kind)
		buffer_printf(out,
		              "Its thread could not be sampled in time, or was stopped. A lower "
		              "--slower-than begins to sample sooner.");
	else if (awaits_condition(finding) || awaits_unknown_thread(&finding->wait))
		buffer_printf(out, "Find who wakes %s, and why that takes so long.", operation);
	else if (!wording_wait_next_step(out, finding))
		buffer_printf(out, "Have %s do less at a time, or move it to another thread.",
		              operation);
}

void wording_hunted_next_step(struct buffer *out, const struct finding *finding)
{
	const char *service = finding->blamed.service->text;
	enum stall_sign sign = finding->stall.sign;
	if (sign == STALL_QUEUED_BEHIND)
		buffer_printf(out, "These requests are not at fault: look at %s.",
		              finding->blamed.name->text);
	else if (sign == STALL_IN_QUEUE)
		buffer_printf(out,
		              "No one thing held their thread. See whether %s has too few "
		              "threads for its load, or was kept from running.",
		              service);
	else if (finding->is_call)
		buffer_printf(out, "Look at the process at the other end.");
	else if (sign == STALL_SET_ASIDE)
		buffer_printf(out,
		              "If another thread works on it, use --no-inject, or name their queue "
		              "in a --config file. If it waits by design, list %s under `ignore` "
		              "there.",
		              finding->blamed.name->text);
	else if (finding->waits_for_others)
		buffer_printf(out, "What it waited for had a stall itself, so look at that first.");
	else
		advise_on_work(out, finding);
}
