/* Findings that stand: each keeps the few points that show it, until its problem is over. */
#pragma once

#include "control/investigation/look.h"

/* Takes over `held`. Returns false if it only replaces one for the same cause. */
bool hold_add(struct investigation *investigation, struct held held);
/* Whether a lead is one that is held already, searched to its end, and no worse. */
bool hold_covers(const struct investigation *investigation, const struct finding *lead);

/* Collects the garbage: ends the findings that no longer show, and gives up their points. */
void hold_check(struct scene *scene, struct investigation *investigation);
void hold_release_all(struct scene *scene, struct investigation *investigation);
/* Files a finding among the past ones. */
void hold_file_as_over(struct scene *scene, struct investigation *investigation,
                       const struct finding *finding);
/* How long a problem must stay away to be over. It is longer for one that has come back before. */
int64_t hold_quiet_ns(const struct scene *scene, const struct investigation *investigation);

/* Adds each finding, with the fuller evidence of `look` where that shows the same. */
void hold_report(const struct investigation *investigation, const struct look *look,
                 finding_list *findings);
