#include "cli/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define LIBRARY_NAME "libpythia.so.1"

int library_find(char path[static PATH_MAX], struct error *err)
{
	char folder[PATH_MAX];
	if (!realpath("/proc/self/exe", folder))
		return error_from_errno(err, "cannot tell where pythia is");
	*basename(folder) = '\0';

	static const char *const places[] = { ".", PYTHIA_LIBRARIES_FROM_PROGRAMS };
	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		char candidate[2 * PATH_MAX];
		snprintf(candidate, sizeof(candidate), "%s%s/" LIBRARY_NAME, folder, places[i]);
		if (realpath(candidate, path))
			return 0;
	}
	return error_set(err, -ENOENT, "cannot find " LIBRARY_NAME " in %s or %s%s", folder, folder,
	                 places[1]);
}
