/* What the findings of rare stalls and of requests that never end have in common. */
#pragma once

#include "config/config.h"
#include "result/report.h"

const struct symbol *stall_group_of(struct frame type); /* NULL if the type has no name */
/* Whether anything on its stack is listed under `ignore`. */
bool stall_is_ignored(const struct finding *finding, const struct config *config);
/* To a report that has its groups. */
void stall_add_to_report(struct finding finding, struct report *report);
