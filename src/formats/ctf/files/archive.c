/* No path in an archive is followed: each of its folders becomes a numbered one of ours, and only
 * regular files are made, under the last part of their names. */
#include "formats/ctf/files/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"
#include "formats/ctf/files/metadata.h"
#include "formats/input/stream.h"

#define TAR_MAGIC "ustar"
#define TAR_MAGIC_AT 257
#define TAR_BLOCK_BYTES 512

struct unpacked_folder {
	struct ctf_folder folder;
	size_t file_count;
};

struct unpacking {
	const char *name;
	struct stream *stream;
	size_t lent_bytes; /* of the stream's window, to libarchive */
	struct archive *archive;
	struct ctf_folders *out;
	VEC(struct unpacked_folder) folders;
	struct map by_name;
};

static la_ssize_t lend_bytes(struct archive *archive __attribute__((unused)), void *context,
                             const void **out_bytes)
{
	struct unpacking *unpacking = context;
	stream_skip(unpacking->stream, unpacking->lent_bytes);
	struct slice window = stream_peek(unpacking->stream, 1);
	unpacking->lent_bytes = window.length;
	*out_bytes = window.data;
	return (la_ssize_t)window.length;
}

static int explain_failure(const struct unpacking *unpacking, struct error *err)
{
	int fault = stream_fault(unpacking->stream, err);
	if (fault)
		return fault;
	int code = archive_errno(unpacking->archive);
	if (code == ENOSPC || code == EDQUOT || code == EFBIG)
		return error_set(err, -code, "cannot unpack it in TMPDIR: %s", strerror(code));
	return error_set(err, STREAM_DAMAGED, "the archive is damaged: %s",
	                 archive_error_string(unpacking->archive) ?: "it is cut off");
}

static struct unpacked_folder *folder_named(struct unpacking *unpacking, struct slice name,
                                            struct error *err)
{
	uint32_t index = map_get(&unpacking->by_name, slice_hash(name), name.length);
	if (index != MAP_MISSING)
		return &unpacking->folders.items[index];

	struct unpacked_folder fresh = { 0 };
	if (scratch_add_folder(&unpacking->out->scratch, &fresh.folder.path, err))
		return NULL;
	fresh.folder.name = arena_printf(&unpacking->out->arena, "%s%s%.*s", unpacking->name,
	                                 name.length ? "/" : "", SLICE_ARGS(name));
	map_set(&unpacking->by_name, slice_hash(name), name.length, unpacking->folders.count);
	vec_push(&unpacking->folders, fresh);
	return vec_last(&unpacking->folders);
}

static int unpack_entry(struct unpacking *unpacking, struct archive_entry *entry, struct error *err)
{
	const char *path = archive_entry_pathname(entry);
	if (!path || archive_entry_filetype(entry) != AE_IFREG)
		return 0;
	/* The library ignores hidden files, and can do without an index. */
	const char *file = basename(path);
	if (!*file || *file == '.' || slice_ends_with(slice_of(file), ".idx"))
		return 0;

	struct slice parent = { path, MAX(file - path - 1, 0) };
	struct unpacked_folder *unpacked = folder_named(unpacking, parent, err);
	if (!unpacked)
		return -EIO;
	unpacked->file_count++;
	const char *target =
		arena_printf(&unpacking->out->arena, "%s/%s", unpacked->folder.path, file);
	int fd = open(target, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (fd < 0)
		return error_from_errno(err, "cannot unpack %s", path);
	int status = archive_read_data_into_fd(unpacking->archive, fd);
	close(fd);
	return status < ARCHIVE_WARN ? explain_failure(unpacking, err) : 0;
}

static int unpack_entries(struct unpacking *unpacking, struct error *err)
{
	archive_read_support_format_tar(unpacking->archive);
	if (archive_read_open(unpacking->archive, unpacking, NULL, lend_bytes, NULL) != ARCHIVE_OK)
		return explain_failure(unpacking, err);

	int rc = 0;
	while (!rc) {
		struct archive_entry *entry = NULL;
		int status = archive_read_next_header(unpacking->archive, &entry);
		if (status == ARCHIVE_EOF)
			return stream_fault(unpacking->stream, err);
		bool has_entry = status == ARCHIVE_OK || status == ARCHIVE_WARN;
		rc = has_entry ? unpack_entry(unpacking, entry, err)
		               : explain_failure(unpacking, err);
	}
	return rc;
}

/* Returns whether there were any. */
static bool keep_traces(const struct unpacking *unpacking, struct warnings *warnings)
{
	size_t count_before = unpacking->out->list.count;
	size_t others = 0;
	vec_for_each(unpacked, &unpacking->folders) {
		if (ctf_folder_version(unpacked->folder.path) == CTF_NONE)
			others += unpacked->file_count;
		else
			vec_push(&unpacking->out->list, unpacked->folder);
	}
	bool has_traces = unpacking->out->list.count > count_before;
	if (has_traces && others)
		warnings_add(warnings, "%s: skipped %zu file%s outside its CTF traces",
		             unpacking->name, others, plural(others));
	return has_traces;
}

static int unpack(struct unpacking *unpacking, struct warnings *warnings, struct error *err)
{
	unpacking->archive = archive_read_new();
	int rc = unpack_entries(unpacking, err);
	archive_read_free(unpacking->archive);

	if (keep_traces(unpacking, warnings) && rc == STREAM_DAMAGED) {
		warnings_add(warnings, "%s: %s; what came before has been read", unpacking->name,
		             err->message);
		rc = 0;
	}
	vec_free(&unpacking->folders);
	map_free(&unpacking->by_name);
	return rc ? error_wrap(err, rc, "%s", unpacking->name) : 0;
}

static bool is_tar(struct stream *stream)
{
	struct slice head = stream_peek(stream, TAR_BLOCK_BYTES);
	return head.length >= TAR_BLOCK_BYTES &&
	       slice_starts_with(slice_range(head, TAR_MAGIC_AT, head.length), TAR_MAGIC);
}

int archive_unpack_traces(const char *path, struct ctf_folders *folders, struct warnings *warnings,
                          struct error *err)
{
	/* A look into a pipe would take the bytes from its reader. */
	struct stat status;
	bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
	int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd < 0)
		return 0;

	struct unpacking unpacking = {
		.name = path,
		.stream = stream_from_file(fd, NULL),
		.out = folders,
	};
	int rc = is_tar(unpacking.stream) ? unpack(&unpacking, warnings, err) : 0;
	stream_close(unpacking.stream);
	close(fd);
	return rc;
}
