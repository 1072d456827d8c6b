/* A table of points with one-letter names, and requests made of them. */
#pragma once

#include "control/points.h"

/* A span point of service "web" for each letter. The first is the skeleton. */
struct points fixture_points(const char *letters);
point_set fixture_set(struct points *points, const char *letters);
struct frame fixture_frame(char letter);

/* "a(b(c)d)" is a request whose root a calls b and d, and whose b calls c. */
struct trace fixture_trace(const char *outline, struct arena *arena);
