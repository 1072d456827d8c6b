/* The service that a process belongs to until it says otherwise. */
#pragma once

#include <stddef.h>

/* By OpenTelemetry's variables, else `fallback`. The result may lie in `buffer`. */
const char *service_name_from_environment(char *buffer, size_t size, const char *fallback);
