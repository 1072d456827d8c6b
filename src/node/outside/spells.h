/* The hunter's source in the kernel: each thread's long shifts become its spells. */
#pragma once

#include "node/hunt/hunter.h"
#include "node/outside/requests/flows.h"
#include "node/outside/scene.h"

void spells_tell(const struct outside_scene *scene, const struct yield *yield,
                 struct hunter *hunter);
