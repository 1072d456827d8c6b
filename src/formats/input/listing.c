#include "formats/input/listing.h"

#include <fts.h>
#include <sys/stat.h>

#include "base/map.h"

static void add_file(struct listing *listing, const char *path, const struct stat *status,
                     bool in_folder)
{
	const char *copy = arena_string(&listing->arena, slice_of(path));
	vec_push(&listing->inputs, (struct input){ copy, copy, in_folder });
	listing->total_bytes += status->st_size;
	listing->has_pipe |= !S_ISREG(status->st_mode);
}

static int compare_names(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

/* Links can lead to one place by many ways, or in a circle. */
static bool is_first_visit(struct map *visited, const struct stat *status)
{
	uint32_t number = visited->count;
	return map_get_or_add(visited, status->st_dev, status->st_ino, number) == number;
}

/* Returns why the entry cannot be read, or NULL. */
static const char *visit(struct listing *listing, FTS *walk, FTSENT *entry, struct map *visited)
{
	switch (entry->fts_info) {
	case FTS_D:
		if (!is_first_visit(visited, entry->fts_statp))
			fts_set(walk, entry, FTS_SKIP);
		return NULL;
	case FTS_F:
		if (is_first_visit(visited, entry->fts_statp))
			add_file(listing, entry->fts_path, entry->fts_statp, true);
		return NULL;
	case FTS_DP:
	case FTS_DC:
		return NULL;
	case FTS_SLNONE:
		return "it is a link that leads nowhere";
	case FTS_DEFAULT:
		return "it is not a regular file";
	default:
		return strerror(entry->fts_errno);
	}
}

static int add_folder(struct listing *listing, const char *path, struct warnings *warnings,
                      struct error *err)
{
	char *roots[] = { (char *)path, NULL };
	FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
	if (!walk)
		return error_from_errno(err, "%s", path);

	int rc = 0;
	size_t count_before = listing->inputs.count;
	struct map visited = { 0 };
	for (FTSENT *entry = fts_read(walk); entry && !rc; entry = fts_read(walk)) {
		const char *obstacle = visit(listing, walk, entry, &visited);
		if (obstacle && entry->fts_level == FTS_ROOTLEVEL)
			rc = error_set(err, -EIO, "%s: %s", path, obstacle);
		else if (obstacle)
			warnings_add(warnings, "%s: skipped: %s", entry->fts_path, obstacle);
	}
	map_free(&visited);
	fts_close(walk);

	if (!rc && listing->inputs.count == count_before)
		return error_set(err, -ENOENT, "%s: the folder holds no files", path);
	return rc;
}

int listing_add(struct listing *listing, const char *argument, struct warnings *warnings,
                struct error *err)
{
	if (strcmp(argument, "-") == 0) {
		vec_for_each(input, &listing->inputs) {
			if (!input->path)
				return error_set(err, -EINVAL, "standard input (-) is named twice");
		}
		vec_push(&listing->inputs, (struct input){ .name = "standard input" });
		listing->has_pipe = true;
		return 0;
	}

	struct stat status;
	if (stat(argument, &status) != 0)
		return error_from_errno(err, "%s", argument);
	if (S_ISDIR(status.st_mode))
		return add_folder(listing, argument, warnings, err);
	add_file(listing, argument, &status, false);
	return 0;
}

void listing_free(struct listing *listing)
{
	vec_free(&listing->inputs);
	arena_free(&listing->arena);
}
