#include "analysis/compare/sides.h"

#include "analysis/edges/grouping.h"

static size_t stratum_size(const struct stratum *stratum)
{
	return stratum->members[SIDE_BEFORE].count + stratum->members[SIDE_AFTER].count;
}

static int compare_strata(const void *left, const void *right)
{
	const struct stratum *a = left;
	const struct stratum *b = right;
	int order = COMPARE(stratum_size(b), stratum_size(a));
	return order ? order : strcmp(a->name->text, b->name->text);
}

struct sides sides_make(const struct edge_table *table, const enum side *chosen,
                        const struct symbol *key)
{
	struct sides sides = { .table = table, .key = key };
	struct partition groups = group_by_type(table);
	vec_for_each(part, &groups.parts) {
		struct stratum stratum = { .name = part->name, .is_overflow = part->is_overflow };
		vec_for_each(member, &part->members) {
			enum side side = chosen[*member - table->requests.items];
			if (side != SIDE_NEITHER)
				vec_push(&stratum.members[side], *member);
		}
		if (stratum_size(&stratum))
			vec_push(&sides.strata, stratum);
	}
	partition_free(&groups);
	vec_sort(&sides.strata, compare_strata);
	return sides;
}

void sides_free(struct sides *sides)
{
	vec_for_each(stratum, &sides->strata) {
		vec_free(&stratum->members[SIDE_BEFORE]);
		vec_free(&stratum->members[SIDE_AFTER]);
	}
	vec_free(&sides->strata);
}
