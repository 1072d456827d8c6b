/* The task that reports on the window every few seconds. */
#pragma once

#include "server/analyst/settings.h"

enum publication {
	PUBLICATION_REPORT,
	PUBLICATION_FINDINGS,
	PUBLICATION_COUNT,
};

struct reporter;

/* It borrows the settings, and is freed when the server closes. */
struct reporter *reporter_start(struct server *server, struct settings *settings);
void reporter_set_amend(struct reporter *reporter, analyst_amend *amend, void *context,
                        bool is_author);
/* As analyst_copy_report(). */
bool reporter_copy(struct reporter *reporter, enum publication publication, struct buffer *out);
