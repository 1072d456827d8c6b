#include "runtime/weave/headers.h"

#include "runtime/span.h"
#include "runtime/weave/members.h"
#include "runtime/weave/strand.h"

/* False if it has none of ours, or one that is malformed. */
static bool read_header(const char *header, struct baggage *out)
{
	struct member value = members_find_own(header);
	if (!value.text)
		return false;
	bool is_valid = baggage_parse(out, value.text, value.length);
	if (!is_valid)
		wire_add(&process.region->queries.malformed, 1);
	return is_valid;
}

void headers_take_request(const char *header)
{
	struct weaver *weaver = header && queries_are_installed() ? weaver_get() : NULL;
	if (weaver && read_header(header, &weaver->strand.baggage))
		baggage_freeze(&weaver->strand.baggage);
}

void pythia_join_baggage(const char *header)
{
	if (!header || !queries_are_installed())
		return;
	if (!thread_acquire()) {
		weaver_miss();
		return;
	}
	struct weaver *weaver = weaver_get();
	if (weaver && read_header(header, &weaver->scratch.baggage))
		strand_join(&weaver->scratch.baggage);
	thread_release();
}

/* Other people's members come first. If ours has no room, the sinks are told so. */
static void write_own(struct weaver *weaver, struct baggage *baggage, struct header_writer *writer)
{
	if (!baggage->length)
		return;
	struct member value = { weaver->text, baggage_format(baggage, weaver->text) };
	if (!members_has_room_for_own(writer, value.length)) {
		baggage_clear(baggage);
		baggage_mark_incomplete(baggage);
		value.length = baggage_format(baggage, weaver->text);
	}
	if (!members_has_room_for_own(writer, value.length))
		weaver_miss();
	members_add_own(writer, value);
}

/* `answered` is NULL for a call. */
static size_t write_header(char *out, size_t size, const char *others, const struct span *answered)
{
	struct header_writer writer = members_start(out, size);
	bool is_ours = queries_are_installed();
	members_copy(&writer, others, !is_ours);
	if (!is_ours)
		return writer.needed;
	if (!thread_acquire()) {
		weaver_miss();
		return writer.needed;
	}
	if (answered && (answered->state & SPAN_ADVISED))
		weave_pack_early(answered->occurrence);
	struct weaver *weaver = thread.weaver ? weaver_get() : NULL;
	if (weaver && answered)
		baggage_give_back(&weaver->strand.baggage, &weaver->scratch.baggage);
	else if (weaver)
		strand_fork(&weaver->scratch.baggage);
	if (weaver)
		write_own(weaver, &weaver->scratch.baggage, &writer);
	thread_release();
	return writer.needed;
}

size_t pythia_baggage(char *out, size_t size, const char *others)
{
	return write_header(out, size, others, NULL);
}

size_t pythia_reply_baggage(struct pythia_span *request, char *out, size_t size, const char *others)
{
	return write_header(out, size, others, (const struct span *)request);
}
