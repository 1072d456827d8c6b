/* Which of a look's findings a search should follow, and when it has waited long enough. */
#pragma once

#include "control/investigation/look.h"

struct waiting {
	bool ripe;    /* enough requests for the lead to have shown */
	bool overdue; /* so many that what has not shown is not there */
};

bool leads_is_slow(const struct finding *lead, const struct trace *trace); /* as its examples are */
size_t leads_patience(const struct scene *scene, const struct finding *lead);
struct waiting leads_waiting(const struct scene *scene, const struct investigation *investigation,
                             const struct look *look);
/* NULL if none will do yet. */
const struct finding *leads_choose(struct scene *scene, const struct investigation *investigation,
                                   const struct look *look, struct waiting waiting);
