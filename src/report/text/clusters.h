/* The text report's section on clusters. */
#pragma once

#include <stdio.h>

#include "result/cluster.h"

/* Ends with an empty line, if it writes. `has_enough` requests to rule clusters out. */
void text_write_clusters(FILE *out, const struct request_clusters *clusters, bool has_enough);
