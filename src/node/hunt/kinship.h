/* Tells whether two stalls that were blamed differently may have one cause all the same. */
#pragma once

#include "node/hunt/blame.h"

/* What has been made of some samples. */
struct suspect {
	const struct spell *spell;
	const struct finding *finding;
	struct haunt haunt;
};

bool are_akin(struct suspect a, struct suspect b);
