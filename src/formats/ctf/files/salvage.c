#include "formats/ctf/files/salvage.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/ctf/library/graph.h"

struct rescue {
	const bt_plugin *plugin;
	const struct ctf_folder *folder;
	const char *source; /* its absolute path */
	const char *trial;  /* where each file is tried alone with the metadata */
	struct salvage *out;
	struct warnings *warnings;
	struct arena arena;
};

static const char *join(struct rescue *rescue, const char *folder, const char *file)
{
	return arena_printf(&rescue->arena, "%s/%s", folder, file);
}

static int link_into(struct rescue *rescue, const char *folder, const char *file, struct error *err)
{
	const char *path = join(rescue, folder, file);
	if (symlink(join(rescue, rescue->source, file), path) != 0)
		return error_from_errno(err, "%s", path);
	return 0;
}

static int try_reading(const struct rescue *rescue, struct error *err)
{
	struct graph *graph = NULL;
	int rc = graph_open(rescue->plugin, rescue->folder->name, &rescue->trial, 1, &graph, err);
	if (!rc)
		graph_close(graph);
	return rc;
}

static bool starts_packet(struct slice bytes)
{
	return slice_starts_with(bytes, "\xc1\x1f\xfc\xc1") ||
	       slice_starts_with(bytes, "\xc1\xfc\x1f\xc1");
}

static struct slice without_last_packet(struct slice bytes)
{
	size_t start = bytes.length;
	while (start && !starts_packet(slice_range(bytes, start, bytes.length)))
		start--;
	return slice_range(bytes, 0, start);
}

/* Empty if it cannot be read. */
static struct slice map_file(const char *path, size_t length)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return (struct slice){ "", 0 };
	void *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	return bytes == MAP_FAILED ? (struct slice){ "", 0 } : (struct slice){ bytes, length };
}

static bool write_file(const char *path, struct slice bytes)
{
	FILE *file = fopen(path, "wxe");
	if (!file)
		return false;
	bool is_written = fwrite(bytes.data, bytes.length, 1, file) == 1;
	return fclose(file) == 0 && is_written;
}

/* Puts the whole packets in the place of the link, if the library accepts those. */
static void shorten(struct rescue *rescue, const char *file, size_t length, const char *cause)
{
	const char *path = join(rescue, rescue->trial, file);
	struct slice bytes = map_file(path, length);
	struct slice whole = without_last_packet(bytes);
	unlink(path);

	struct error ignored;
	if (whole.length && write_file(path, whole) && !try_reading(rescue, &ignored)) {
		warnings_add(
			rescue->warnings,
			"%s/%s: byte %zu: skipped the last packet, which is cut off or damaged",
			rescue->folder->name, file, whole.length);
	} else {
		unlink(path);
		rescue->out->lacks_stream |= !bytes.length || starts_packet(bytes);
		warnings_add(rescue->warnings, "%s/%s: skipped: it is no sound CTF stream; %s",
		             rescue->folder->name, file, cause);
	}
	if (bytes.length)
		munmap((void *)bytes.data, bytes.length);
}

static int rescue_file(struct rescue *rescue, const char *file, struct error *err)
{
	struct stat status;
	if (file[0] == '.' || strcmp(file, "metadata") == 0 ||
	    stat(join(rescue, rescue->source, file), &status) != 0 || !S_ISREG(status.st_mode))
		return 0;
	int rc = link_into(rescue, rescue->trial, file, err);
	if (rc)
		return rc;

	struct error why;
	if (try_reading(rescue, &why))
		shorten(rescue, file, status.st_size, why.message);
	const char *tried = join(rescue, rescue->trial, file);
	if (rename(tried, join(rescue, rescue->out->path, file)) != 0 && errno != ENOENT)
		return error_from_errno(err, "%s", tried);
	return 0;
}

static int rescue_files(struct rescue *rescue, struct error *err)
{
	int rc = link_into(rescue, rescue->trial, "metadata", err);
	if (!rc)
		rc = link_into(rescue, rescue->out->path, "metadata", err);
	if (rc)
		return rc;
	if (try_reading(rescue, err))
		return error_wrap(err, -EBADMSG, "its metadata cannot be read");

	struct dirent **entries = NULL;
	int count = scandir(rescue->source, &entries, NULL, alphasort);
	if (count < 0)
		return error_from_errno(err, "cannot list it");
	for (int i = 0; i < count; i++) {
		if (!rc)
			rc = rescue_file(rescue, entries[i]->d_name, err);
		free(entries[i]);
	}
	free(entries);
	return rc;
}

int salvage_folder(const bt_plugin *plugin, const struct ctf_folder *folder,
                   struct scratch *scratch, struct salvage *out, struct warnings *warnings,
                   struct error *err)
{
	char *source = realpath(folder->path, NULL);
	if (!source)
		return error_from_errno(err, "cannot find it");
	struct rescue rescue = {
		.plugin = plugin,
		.folder = folder,
		.source = source,
		.out = out,
		.warnings = warnings,
	};
	int rc = scratch_add_folder(scratch, &rescue.trial, err);
	if (!rc)
		rc = scratch_add_folder(scratch, &out->path, err);
	if (!rc)
		rc = rescue_files(&rescue, err);
	arena_free(&rescue.arena);
	free(source);
	return rc;
}
