/* Copies of the requests that findings rest on. A finding can outlast its type's window by hours,
 * and a page must still be able to show them. A zeroed list is empty and ready. */
#pragma once

#include "control/investigation/investigation.h"
#include "trace/selection.h"

struct exhibit {
	uint64_t key; /* of the finding, as it was at one look */
	struct window requests;
	bool is_needed;
};

typedef VEC(struct exhibit) exhibit_list;

/* After each step: copies for the findings that are new, and frees those of any that are gone. */
void exhibits_update(exhibit_list *exhibits, const struct scene *scene);
void exhibits_free(exhibit_list *exhibits);

/* As loop_list_requests(). */
void exhibits_list_requests(const exhibit_list *exhibits, const struct scene *scene,
                            const struct report *report, struct selection *out);
