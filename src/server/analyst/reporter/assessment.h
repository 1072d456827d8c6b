/* The diagnosis of the chosen traces, with the figures of all the window's requests. */
#pragma once

#include "config/config.h"
#include "result/report.h"
#include "server/analyst/reporter/shelf.h"

/* A zeroed one is ready. */
struct assessment {
	struct report report;
	struct symbol_lease lease; /* of the names that only this report has */
};

void assessment_make(struct assessment *assessment, const struct choice *choice,
                     const struct shelf *shelf, const struct config *config);
void assessment_free(struct assessment *assessment);
