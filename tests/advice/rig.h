/* One compiled query, woven into spans in the way that the runtime weaves it into trace points. */
#pragma once

#include "query/compile/compile.h"
#include "trace/span.h"

/* Each part has an allocation of its own, so that a sanitizer sees what strays out of it. */
struct rig {
	struct plan *plan;
	struct query_label label;
	struct advice_set *set;
	struct advice_machine *machine;
	struct tally *tally;
	struct table *table;
	int64_t now_ns;
	struct buffer text;
};

struct plan *plan_of(const char *query); /* or fails the test */
/* Appends rows as "a,1; b,2.5", with text in quotes and then any warnings in brackets. */
void format_table(const struct table *table, struct buffer *out);
void check_text(const char *row, const char *got, const char *want);
void check_has(const char *got, const char *part);

struct rig rig_open(const char *query, enum advice_form form);
void rig_close(struct rig *rig);

/* `seen` is what the span keeps from its begin to its end. */
void rig_begin(struct rig *rig, const struct span *span, struct baggage *carried,
               struct baggage *seen);
void rig_end(struct rig *rig, const struct span *span, struct baggage *carried,
             const struct baggage *seen);
/* A span without children, written as "read bytes=3 file=a". */
__attribute__((format(printf, 3, 4))) void rig_pass(struct rig *rig, struct baggage *carried,
                                                    const char *format, ...);

void fork_baggage(const struct baggage *baggage, struct baggage *branch);
/* Through the text of a header. */
void send_baggage(const struct baggage *baggage, struct baggage *received);
void rig_take_reply(struct rig *rig, struct baggage *caller, struct baggage *callee);

void rig_drain(struct rig *rig);
const char *rig_rows(struct rig *rig); /* drains, and is valid until the next call */
