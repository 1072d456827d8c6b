/* Which requests are expected to perform alike. */
#pragma once

#include "analysis/edges/cohort.h"

#define GROUPS_MAX 256
#define OVERFLOW_GROUP_NAME "(other requests)"

struct partition_part {
	const struct symbol *name;
	const struct symbol
		*succeeded; /* for failed requests: the name of those that did not fail */
	bool is_overflow;   /* the rarest groups beyond GROUPS_MAX, which are not alike */
	request_list members;
};

struct partition {
	VEC(struct partition_part) parts; /* the largest first */
};

/* By request type, refined by the configured expectations, with failed requests apart. */
struct partition group_by_type(const struct edge_table *table);
const struct symbol *group_name_of(const struct edge_table *table, const struct request *request);

/* By the services on the critical path. A part is named for those that not all requests pass. */
struct partition group_by_services(const struct cohort *cohort);

void partition_free(struct partition *partition);
