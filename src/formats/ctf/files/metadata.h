/* What can be told of a folder's `metadata` file without parsing it. */
#pragma once

#include "base/error.h"

enum ctf_version {
	CTF_NONE,
	CTF_1,
	CTF_2,
};

enum ctf_version ctf_folder_version(const char *path);
/* Fails if it is cut off within a packet, on which libbabeltrace2 2.0 would loop for ever. */
int ctf_folder_check(const char *path, struct error *err);
