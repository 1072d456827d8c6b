/* Builds spans and resources in a decoder, so that every format follows the same rules for ids,
 * times and tags. Between span_begin() and span_finish(), readers fill in decoder->span. */
#pragma once

#include "formats/decode/decoder.h"
#include "formats/decode/times.h"

void span_begin(struct decoder *decoder);
/* Either may be TIME_ABSENT or TIME_INVALID. */
void span_set_times(struct decoder *decoder, int64_t start_ns, int64_t end_ns);
void span_set_trace(struct decoder *decoder, struct slice id_text);
void span_set_trace_state(struct decoder *decoder, struct slice text);
void span_set_status_message(struct decoder *decoder, struct slice text);
/* Adds the attribute, unless it stands for one of the span's flags. */
void span_add_attribute(struct decoder *decoder, struct attribute attribute);
/* The same for formats that have only tags, and so keep kind, status and scope among them. */
void span_add_tag(struct decoder *decoder, struct attribute tag);
void span_add_event(struct decoder *decoder, int64_t time_ns, struct slice name,
                    struct attributes attributes);
void span_add_link(struct decoder *decoder, struct span_link link);
/* Completes decoder->span. False, with a warning, if it belongs to no trace. */
bool span_complete(struct decoder *decoder);
/* Completes it and adds it to the batch. */
void span_finish(struct decoder *decoder);

/* From "server", "SPAN_KIND_SERVER" or "2", in any case. */
enum span_kind span_kind_parse(struct slice text);
/* From "error", "STATUS_CODE_ERROR" or "2", in any case. */
enum span_status span_status_parse(struct slice text);

/* Nested lists of attributes: take a mark, push, then take them off. */
static inline size_t attributes_mark(const struct decoder *decoder)
{
	return decoder->attributes.count;
}
static inline void attributes_push(struct decoder *decoder, struct attribute attribute)
{
	if (gate_takes_parts(decoder->gate, 1))
		vec_push(&decoder->attributes, attribute);
}
/* Unless the text is empty. */
void attributes_push_text(struct decoder *decoder, const struct symbol *key, struct slice text);
struct attributes attributes_take(struct decoder *decoder, size_t mark);
/* The same, as the members of an array or a map. */
struct attribute attributes_take_as(struct decoder *decoder, size_t mark, const struct symbol *key,
                                    enum value_type type);
/* Whether a value at this depth may have members. Warns if not. */
bool attributes_may_nest(struct decoder *decoder, int depth);

/* The attributes pushed between the two calls become the resource's. `service` may be NULL. */
size_t resource_begin(struct decoder *decoder);
const struct resource *resource_finish(struct decoder *decoder, size_t mark,
                                       const struct symbol *service);
