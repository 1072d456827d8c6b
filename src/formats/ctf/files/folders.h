/* Finds the CTF traces among the inputs. Each is a folder with a `metadata` file; its other files
 * are streams of events. */
#pragma once

#include "base/scratch.h"
#include "formats/input/listing.h"

struct ctf_folder {
	const char *path;
	const char *name; /* for messages */
};

/* A zeroed one is empty and ready. */
struct ctf_folders {
	VEC(struct ctf_folder) list;
	struct scratch scratch; /* holds those that were in archives */
	struct arena arena;
};

/* Takes the files of CTF traces out of the listing, and archives that hold any. */
int ctf_folders_take(struct ctf_folders *folders, struct listing *listing,
                     struct warnings *warnings, struct error *err);
void ctf_folders_free(struct ctf_folders *folders);
