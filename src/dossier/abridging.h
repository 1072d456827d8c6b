/* How an analysis of any input is made to fit a report: fewer requests go in, and fewer rows come
 * out. */
#pragma once

#include "base/warnings.h"
#include "dossier/chapters.h"

/* Requests from all over the input, with about so many spans, or all if it has no more. It borrows
 * the traces, and the caller frees it. A warning says if some were left out. */
struct selection dossier_thin_requests(const struct dossier *dossier, size_t max_spans,
                                       struct warnings *warnings);

struct abridged_answer {
	const char *route, *parameter, *value; /* as for dossier_answer() */
	/* Writes the answer with at most `rows` in each of its lists. */
	void (*write)(FILE *out, const void *subject, size_t rows);
	const void *subject;
	size_t max_rows, max_bytes; /* the bytes are those that it adds to the report */
};

/* Halves the rows until the answer fits. It is left out if even one row is too much. */
void dossier_answer_abridged(struct dossier *dossier, struct abridged_answer answer);

/* Copies so many warnings, after one that says if the answer's lists were cut. */
void dossier_abridge_warnings(struct warnings *out, const struct warnings *warnings, size_t rows,
                              bool is_cut);

/* Cuts a list that is borrowed, and notes if that was needed. */
static inline void abridge_count(size_t *count, size_t most, bool *is_cut)
{
	*is_cut |= *count > most;
	*count = MIN(*count, most);
}
