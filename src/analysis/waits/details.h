/* What the slow requests' kernel spans say of their chief wait: in which system call, for whom, and
 * for what traffic to the disk. A zeroed tally is ready. */
#pragma once

#include "analysis/waits/passage.h"

struct details {
	VEC(struct vote) calls, processes, programs;
	struct map call_index, process_index, program_index;
	double wait_ns;
	double reads, writes, bytes, seeks, seek_bytes, page_faults;
	size_t request_count;
};

void details_add(struct details *details, const struct passage *passage, enum wait_kind wait);
/* Fills in the rest of a summary whose kind is that wait, and frees the tally. */
void details_finish(struct details *details, struct wait_summary *summary);
