/* The hunter explains every request and event-loop turn that is slower than a threshold, from its
 * one occurrence. It does no I/O, reads no clock, and does not know where its spells come from: the
 * agent's pulses, or the kernel. One thread uses it at a time. docs/hunting.md has the rules.
 *
 * The session owns it, settles it at each observation and reports from it. A source only adds. */
#pragma once

#include "config/config.h"
#include "node/hunt/spell.h"
#include "result/report.h"
#include "trace/selection.h"

struct hunter;

struct hunter *hunter_new(int64_t threshold_ns, const struct config *config); /* borrows it */
void hunter_free(struct hunter *hunter);                                      /* accepts NULL */
int64_t hunter_threshold_ns(const struct hunter *hunter);

/* Both copy what they keep. A spell may come up to a second after the requests that it held up. */
void hunter_add_spell(struct hunter *hunter, const struct spell *spell);
void hunter_add_late_request(struct hunter *hunter, const struct late_request *late);

/* What has come of those since the last call. It is lent until the next. */
struct hunt_news {
	finding_list findings;      /* causes that were met for the first time */
	const struct trace *traces; /* the findings' new examples */
	size_t trace_count;
};

struct hunt_news hunter_settle(struct hunter *hunter, int64_t now_ns, bool is_last);

/* Adds its findings to a report that has its groups. */
void hunter_report(const struct hunter *hunter, struct report *report);
void hunter_list_examples(const struct hunter *hunter, struct selection *out); /* it lends them */
