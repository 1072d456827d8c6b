/* The names that a JIT compiler gives its code in /tmp/perf-PID.map: lines of "START SIZE NAME", of
 * which a later one overrides an earlier. The traced process writes it, so nothing in it is
 * trusted. A zeroed map is empty and ready. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"
#include "base/vec.h"

struct perf_map {
	VEC(struct perf_entry) entries;
	VEC(struct perf_link) links;
	struct map newest_links; /* by region of the address space */
	struct arena names;
	size_t name_bytes;

	bool was_found;
	const char *refusal; /* why the file is not read; or NULL */
	uint64_t inode, offset;
	struct buffer unfinished_line;
	uint64_t bad_lines;
	bool is_full;
};

void perf_map_free(struct perf_map *map);

/* Reads what the process has added to its file, as it sees the file system and its own id. */
void perf_map_refresh(struct perf_map *map, pid_t pid);
void perf_map_add_text(struct perf_map *map, struct slice text); /* lines may come in pieces */
/* Valid UTF-8, which lives as long as the map's entries; or NULL. */
const char *perf_map_name(const struct perf_map *map, uint64_t address);
