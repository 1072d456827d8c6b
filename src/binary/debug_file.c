#include "binary/debug_file.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/buffer.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* What the right file has: a build id, or else a checksum. */
struct proof {
	struct slice build_id;
	uint32_t crc;
};

static struct slice build_id_of(const struct elf_file *file)
{
	const void *bytes;
	ssize_t length = dwelf_elf_gnu_build_id(file->elf, &bytes);
	return length > 0 ? (struct slice){ bytes, length } : slice_of("");
}

static bool is_proven(const struct elf_file *file, struct proof proof)
{
	if (proof.build_id.length)
		return slice_equals(build_id_of(file), proof.build_id);
	return crc32_z(0, (const Bytef *)file->image.data, file->image.length) == proof.crc;
}

static bool open_proven(const char *path, struct proof proof, struct elf_file *out)
{
	struct error ignored;
	int fd = open_regular_file(path);
	if (fd < 0 || elf_file_open(out, fd, &ignored) < 0)
		return false;
	if (is_proven(out, proof))
		return true;
	elf_file_close(out);
	return false;
}

static bool open_under_either_root(const struct module *module, const char *path,
                                   struct proof proof, struct elf_file *out)
{
	struct buffer theirs = { 0 };
	buffer_printf(&theirs, "%s%s", module->root, path);
	bool is_open = open_proven(theirs.data, proof, out) || open_proven(path, proof, out);
	buffer_free(&theirs);
	return is_open;
}

bool debug_file_open(const struct module *module, struct slice build_id, const char *path,
                     struct elf_file *out)
{
	struct proof proof = { .build_id = build_id };
	if (!build_id.length)
		return false;
	if (path && open_under_either_root(module, path, proof, out))
		return true;

	struct buffer by_id = { 0 };
	buffer_printf(&by_id, DEBUG_FOLDER "/.build-id/%02x/", (uint8_t)build_id.data[0]);
	for (size_t i = 1; i < build_id.length; i++)
		buffer_printf(&by_id, "%02x", (uint8_t)build_id.data[i]);
	buffer_printf(&by_id, ".debug");
	bool is_open = open_under_either_root(module, by_id.data, proof, out);
	buffer_free(&by_id);
	return is_open;
}

static void follow_debug_link(struct module *module)
{
	static const struct {
		const char *before, *after; /* the module's own folder */
	} places[] = { { "", "" }, { "", ".debug/" }, { DEBUG_FOLDER, "" } };

	struct proof proof = { 0 };
	const char *name = dwelf_elf_gnu_debuglink(module->file.elf, &proof.crc);
	const char *slash = strrchr(module->path, '/');
	int folder_length = slash ? slash + 1 - module->path : 0;
	for (size_t i = 0; name && i < ARRAY_LEN(places); i++) {
		const char *path = arena_printf(&module->arena, "%s%.*s%s%s", places[i].before,
		                                folder_length, module->path, places[i].after, name);
		if (open_under_either_root(module, path, proof, &module->debug_file))
			return;
	}
}

const struct elf_file *debug_file_of(struct module *module)
{
	if (!module->has_sought_debug_file &&
	    !debug_file_open(module, build_id_of(&module->file), NULL, &module->debug_file))
		follow_debug_link(module);
	module->has_sought_debug_file = true;
	return module->debug_file.elf ? &module->debug_file : NULL;
}
