/* The JSON report's section on clusters. */
#pragma once

#include "base/json_writer.h"
#include "result/cluster.h"

/* Adds "clusters" to the object that is open. */
void json_write_clusters(struct json_writer *json, const struct request_clusters *clusters);
