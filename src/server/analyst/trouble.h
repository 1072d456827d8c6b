/* Logs the failures of a task that keeps trying: the first, and that they are over. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/log.h"

struct trouble {
	const char *task;
	bool is_present;
};

static inline void trouble_note(struct trouble *trouble, int rc, const struct error *err)
{
	if (rc && !trouble->is_present)
		log_line("%s failed, and will be tried again: %s", trouble->task, err->message);
	else if (!rc && trouble->is_present)
		log_line("%s works again", trouble->task);
	trouble->is_present = rc != 0;
}
