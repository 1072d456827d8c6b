/* Which requests are expected to perform alike. */
#pragma once

#include "analysis/edges/cohort.h"

#define GROUPS_MAX 256
#define OVERFLOW_GROUP_NAME "(other requests)"

struct partition_part {
	const struct symbol *name;
	const struct symbol *succeeded; /* of failed requests: the name of those that did not */
	bool is_overflow; /* the rarest groups beyond GROUPS_MAX, which are not alike */
	request_list members;
};

struct partition {
	VEC(struct partition_part) parts; /* the largest first */
};

/* By request type, refined by the configured expectations, with failed requests apart. */
struct partition group_by_type(const struct edge_table *table);
const struct symbol *group_name_of(const struct edge_table *table, const struct request *request);
/* The same, before any expectation refines it. */
const struct symbol *group_name_of_type(const struct symbol *type, bool has_failed);

/* By the services on the critical path. A part is named for those that not all requests pass. */
struct partition group_by_services(const struct cohort *cohort);

const struct partition_part *partition_find(const struct partition *partition,
                                            const char *name); /* or NULL */
/* Says if some groups are counted together, and so are not `treated` ("compared"). */
void partition_warn_of_overflow(const struct partition *partition, const char *treated,
                                struct warnings *warnings);
/* Says that no group, or too few, had the `needed` requests to be `treated`. */
void warn_of_small_groups(struct warnings *warnings, const char *treated, size_t needed,
                          size_t in_small, size_t in_all);
void partition_free(struct partition *partition);
