/* Variables: the program asks pythia_wants(), and only then evaluates and puts the value. */
#include <string.h>

#include "runtime/sites.h"
#include "runtime/span.h"
#include "runtime/weave/weave.h"

static bool is_recorded(const struct span *span, uint32_t point)
{
	return span_is_ours(span) && point_admits(point, wire_sample_depth(span->trace));
}

bool pythia_wants(const struct pythia_span *handle, struct pythia_site *site)
{
	const struct span *span = (const struct span *)handle;
	uint32_t point = site_point(site);
	return is_recorded(span, point) ||
	       ((span->state & SPAN_ADVISED) && point_is_advised(point));
}

/* `text` is NULL unless the value is a string, whose length `bits` then is. */
ALWAYS_INLINE void record(const struct span *span, uint32_t point, enum wire_record_type type,
                          uint64_t bits, const char *text)
{
	if (!thread_make_room()) {
		record_drop(span->trace);
		return;
	}
	size_t size = WIRE_SHORT_RECORD + (text ? (bits + 7) / 8 * 8 : 0);
	struct wire_record *record = record_start(WIRE_HEADER(.type = type, .point = point), size);
	record->trace = span->trace;
	record->span = span->id;
	record->length = bits;
	if (text)
		memcpy((char *)record + WIRE_SHORT_RECORD, text, bits);
	wire_commit(&thread.writer, size);
}

ALWAYS_INLINE struct value value_of(enum wire_record_type type, uint64_t bits)
{
	if (type == WIRE_STRING)
		return (struct value){ DATUM_TEXT, .length = bits };
	if (type == WIRE_DOUBLE)
		return (struct value){ DATUM_REAL, .bits = bits };
	return (struct value){ type == WIRE_BOOL ? DATUM_BOOL : DATUM_INT, .bits = bits };
}

__attribute__((noinline)) FLATTEN static void put_advised(struct span *span, uint32_t point,
                                                          enum wire_record_type type, uint64_t bits,
                                                          const char *text)
{
	if (is_recorded(span, point))
		record(span, point, type, bits, text);
	if (!weave_put(span->occurrence, point, value_of(type, bits), text))
		span->state &= ~SPAN_ADVISED;
}

ALWAYS_INLINE void put(const struct pythia_span *handle, const struct pythia_site *site,
                       enum wire_record_type type, uint64_t bits, const char *text)
{
	struct span *span = (struct span *)handle;
	if (!thread_acquire()) {
		if (span->state & SPAN_RECORDED)
			record_drop(span->trace);
		return;
	}
	if (UNLIKELY(span->state & SPAN_ADVISED))
		put_advised(span, site->index, type, bits, text);
	else
		record(span, site->index, type, bits, text);
	thread_release();
}

void pythia_put_int(const struct pythia_span *span, const struct pythia_site *site, int64_t value)
{
	put(span, site, WIRE_INT, value, NULL);
}

void pythia_put_double(const struct pythia_span *span, const struct pythia_site *site, double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof(bits));
	put(span, site, WIRE_DOUBLE, bits, NULL);
}

void pythia_put_bool(const struct pythia_span *span, const struct pythia_site *site, bool value)
{
	put(span, site, WIRE_BOOL, value, NULL);
}

/* A long string is cut between UTF-8 characters, which have at most three continuation bytes. */
static size_t kept_length(const char *text)
{
	size_t length = strnlen(text, WIRE_STRING_MAX);
	while (length > WIRE_STRING_MAX - 3 && (text[length] & 0xc0) == 0x80)
		length--;
	return length;
}

void pythia_put_string(const struct pythia_span *span, const struct pythia_site *site,
                       const char *value)
{
	if (value)
		put(span, site, WIRE_STRING, kept_length(value), value);
}
