/* The groups of one query, with their aggregates so far. The evaluator adds tuples to it, and a
 * live query adds what its processes have already aggregated.
 *
 * It copies the text that it keeps, and borrows its plan. One thread uses it at a time. */
#pragma once

#include "query/partial.h"
#include "result/query_result.h"

#define TABLE_GROUPS_MAX 1000000 /* and as many rows */
#define TABLE_OVERFLOW 0         /* the group of all that has no group of its own */

struct table;

struct table *table_new(const struct plan *plan);
void table_free(struct table *table); /* accepts NULL */
void table_limit_groups(struct table *table, uint32_t groups_max);
/* Otherwise they are counted in buckets, as advice must count them. */
void table_keep_quantiles_exact(struct table *table);

/* Counts `tuples` into the group with the plan's keys at these values, and returns that group.
 * With too many groups, or with NULL for `keys`, it is TABLE_OVERFLOW; in the second case the
 * caller says why, with table_add_loss(). */
uint32_t table_add_tuples(struct table *table, const struct datum *keys, uint64_t tuples);
/* These two give an aggregate its operand's values; a COUNT of tuples needs neither. A quantile
 * takes only single values: of a bucket, add datum_of_bucket(). */
void table_add_value(struct table *table, uint32_t group, uint32_t aggregate, struct datum value,
                     uint64_t times);
void table_add_partial(struct table *table, uint32_t group, uint32_t aggregate,
                       const struct partial *partial);
/* Makes the result end in an overflow row, and warn of the cause, which should name its limit: "a
 * request's baggage was full, at 2040 bytes". It does nothing if `times` is 0. */
__attribute__((format(printf, 3, 4))) void table_add_loss(struct table *table, uint64_t times,
                                                          const char *cause_format, ...);

void table_merge(struct table *table, const struct table *other); /* of the same plan */
void table_clear(struct table *table);
bool table_is_empty(const struct table *table); /* of tuples, and of losses */

/* The rows, by the plan's orderings and then by their keys. The plan's warnings are not in it. */
struct query_result table_result(const struct table *table);
