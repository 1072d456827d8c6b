/* The model's relations under plain segment names: occurrences folded, and the graph reduced. */
#pragma once

#include "analysis/model/model.h"
#include "result/model.h"

void model_list_relations(const struct causal_model *model, struct model_report *report);

/* The parts that have a file of their own. `reach` is the closure of the scope's direct links. */
void scope_list_loops(const struct causal_model *model, const struct scope *scope,
                      const struct bit_matrix *reach, struct model_report *report);
void scope_list_pipelines(const struct causal_model *model, const struct scope *scope,
                          struct model_report *report);
/* Leaves one relation per pair of names, the best supported, and puts them in order. Directed ones
 * lose any that would close a cycle, as two scopes can, and come causes first. */
void relations_merge(relation_list *relations, bool is_directed);
