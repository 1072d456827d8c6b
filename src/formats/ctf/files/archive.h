/* CTF traces in a tar archive, plain or compressed. */
#pragma once

#include "formats/ctf/files/folders.h"

/* Unpacks the archive's traces into the scratch folder, and adds them to the list. Adds none if the
 * file is no archive. */
int archive_unpack_traces(const char *path, struct ctf_folders *folders, struct warnings *warnings,
                          struct error *err);
