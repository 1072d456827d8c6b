/* Makes a request's spans. Its functions' are made of its threads' samples: those that follow each
 * other in one function are taken to be one call of it. */
#pragma once

#include "node/outside/hot_spots.h"
#include "node/outside/requests/served.h"
#include "node/outside/scene.h"
#include "trace/trace_set.h"

void spans_add(const struct outside_scene *scene, const served_list *requests,
               struct hot_spots *hot_spots, struct span_batch *out);
