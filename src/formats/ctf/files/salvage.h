/* The library refuses a whole trace for one bad file. This makes a copy that it accepts. */
#pragma once

#include <babeltrace2/babeltrace.h>

#include "formats/ctf/files/folders.h"

struct salvage {
	const char *path;  /* of the copy */
	bool lacks_stream; /* a whole one, so there is no telling what happened on its processor */
};

/* Leaves out stray files, and the last packet of a stream that is cut off, each with a warning.
 * Fails if the metadata is to blame. */
int salvage_folder(const bt_plugin *plugin, const struct ctf_folder *folder,
                   struct scratch *scratch, struct salvage *out, struct warnings *warnings,
                   struct error *err);
