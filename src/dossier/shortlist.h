/* Which requests a report should hold, if it has no room for all. */
#pragma once

#include "dossier/chapters.h"

struct shortlisted {
	const struct trace *request;
	const struct symbol *group; /* as a server's search names it */
	size_t group_size;
	int64_t turn; /* the lower, the more it is wanted; negative if the report names it */
};

typedef VEC(struct shortlisted) shortlist;

/* All requests: those that the findings name, the ranked flows, those that chapters link to,
 * and then, from each group in turn, its slowest and a spread of the others. Release it with
 * vec_free(). */
shortlist shortlist_make(const struct dossier *dossier);
