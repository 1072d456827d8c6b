#include "formats/ctf/files/folders.h"

#include <sys/stat.h>

#include "base/map.h"
#include "formats/ctf/files/archive.h"
#include "formats/ctf/files/metadata.h"

static const char *parent_of(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? arena_string(arena, (struct slice){ path, MAX(slash - path, 1) }) : ".";
}

/* `seen` has the folders that were added, which several inputs may lead to. */
static void add_once(struct ctf_folders *folders, struct map *seen, const char *path)
{
	struct stat status;
	uint32_t number = seen->count;
	if (stat(path, &status) != 0 ||
	    map_get_or_add(seen, status.st_dev, status.st_ino, number) == number)
		vec_push(&folders->list, (struct ctf_folder){ path, path });
}

static bool take_member(struct ctf_folders *folders, struct map *seen, const struct input *input)
{
	const char *folder = parent_of(&folders->arena, input->path);
	bool is_metadata = strcmp(basename(input->path), "metadata") == 0;
	if (!is_metadata && !input->in_folder)
		return false;
	if (strcmp(basename(folder), "index") == 0 &&
	    slice_ends_with(slice_of(input->path), ".idx"))
		folder = parent_of(&folders->arena, folder);
	if (ctf_folder_version(folder) == CTF_NONE)
		return false;
	if (is_metadata)
		add_once(folders, seen, folder);
	return true;
}

int ctf_folders_take(struct ctf_folders *folders, struct listing *listing,
                     struct warnings *warnings, struct error *err)
{
	struct map seen = { 0 };
	size_t kept = 0;
	int rc = 0;
	for (size_t i = 0; i < listing->inputs.count && !rc; i++) {
		const struct input *input = &listing->inputs.items[i];
		if (input->path && take_member(folders, &seen, input))
			continue;
		size_t count_before = folders->list.count;
		if (input->path)
			rc = archive_unpack_traces(input->path, folders, warnings, err);
		if (folders->list.count == count_before)
			listing->inputs.items[kept++] = *input;
	}
	listing->inputs.count = kept;
	map_free(&seen);
	return rc;
}

void ctf_folders_free(struct ctf_folders *folders)
{
	scratch_remove(&folders->scratch);
	vec_free(&folders->list);
	arena_free(&folders->arena);
}
