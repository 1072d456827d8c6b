/* Tells billing and auditing what happened, in the background. */
#pragma once

#include "request.h"

void notify(const struct request *request);
