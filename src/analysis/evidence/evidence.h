/* Gathers the evidence on a group, with the table, the shares and the variables of the diagnosis,
 * so that its figures are the report's. */
#pragma once

#include "analysis/edges/grouping.h"
#include "analysis/model/sibling_order.h"
#include "result/evidence.h"
#include "trace/selection.h"

/* Requests, cut and grouped as for a diagnosis. It borrows them, and must stay in place. */
struct evidence_source {
	struct sibling_order order;
	struct edge_table table;
	struct partition groups;
};

void evidence_source_init(struct evidence_source *source, const struct selection *selection,
                          const struct config *config);
void evidence_source_free(struct evidence_source *source);

/* NULL if there is no group of that name. */
const request_list *evidence_source_group(const struct evidence_source *source, const char *name);

struct evidence_options {
	uint32_t finding_id; /* the one whose place to look at; with 0, the one that varies most */
	size_t sample_size;
};

/* `members` may be NULL or empty. */
struct evidence evidence_gather(const struct evidence_source *source, const request_list *members,
                                struct evidence_options options);
