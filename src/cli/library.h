/* Finds the libpythia that belongs to this program: beside it, or where it is installed. */
#pragma once

#include <limits.h>

#include "base/error.h"

int library_find(char path[static PATH_MAX], struct error *err);
