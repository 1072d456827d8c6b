/* CTF traces, as LTTng and perf write them, read through libbabeltrace2. */
#pragma once

#include "formats/input/listing.h"
#include "formats/read.h"

/* Reads the CTF traces in the listing, and takes their files out of it. Returns how many could be
 * read, or a negative errno. It is an error if none could, and the listing is then empty. */
int ctf_read(struct listing *listing, const struct read_options *options, struct trace_set *set,
             struct warnings *warnings, struct error *err);
