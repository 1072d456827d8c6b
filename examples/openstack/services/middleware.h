/* The steps that the API's requests have in common. */
#pragma once

#include <stdbool.h>

#include "request.h"

/* Parses the request, and checks who sent it and that `rule` lets them. */
bool middleware_admit(const struct request *request, const char *rule);
void quota_reserve(const struct request *request, const char *resource, unsigned amount);
void quota_release(const struct request *request, const char *resource);
void middleware_respond(unsigned items);
