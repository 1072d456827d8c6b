/* Adds to a report what only the programs' code and samples can tell. */
#pragma once

#include "node/native/crew.h"
#include "result/report.h"

void annotate_report(struct crew *crew, struct report *report);
