#include "inject/mapped_file.h"

#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define COPY_BYTES_MAX (64 << 20)

static bool has_numbers_of(int fd, const struct mapping *mapping)
{
	struct stat file;
	return fstat(fd, &file) == 0 && file.st_ino == mapping->inode &&
	       ((uint64_t)major(file.st_dev) << 32 | minor(file.st_dev)) == mapping->device;
}

/* On overlayfs and btrfs, stat() and a list of mappings number one file differently. There this
 * maps the file, and compares like with like, which is slow. */
static bool is_file_of(int fd, const struct mapping *mapping)
{
	if (has_numbers_of(fd, mapping))
		return true;
	void *view = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
	if (view == MAP_FAILED)
		return false;
	struct maps own = { 0 };
	maps_read(&own, getpid(), gettid());
	const struct mapping *ours = maps_at(&own, (uintptr_t)view);
	bool is_same = ours && mapping_same_file(ours, mapping);
	maps_free(&own);
	munmap(view, 1);
	return is_same;
}

static int open_if_mapped(const char *folder, const char *name, const struct mapping *mapping)
{
	struct buffer path = { 0 };
	buffer_printf(&path, "%s%s", folder, name);
	int fd = open_regular_file(path.data);
	buffer_free(&path);
	if (fd < 0 || is_file_of(fd, mapping))
		return fd;
	close(fd);
	return -1;
}

static bool holds_whole_file(const struct target *target, const struct mapping *mapping)
{
	Elf64_Ehdr header;
	uint64_t size = mapping->end - mapping->start;
	if (mapping->offset || mapping->protection != PROT_READ || size > COPY_BYTES_MAX ||
	    target_read(target, mapping->start, &header, sizeof(header)))
		return false;
	return header.e_shoff && header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr) <= size;
}

static int copy_from_memory(const struct target *target, const struct mapping *mapping)
{
	size_t size = mapping->end - mapping->start;
	char *bytes = NEW(char, size);
	int fd = memfd_create("mapped-file", MFD_CLOEXEC);
	if (fd >= 0 && (target_read(target, mapping->start, bytes, size) ||
	                pwrite(fd, bytes, size, 0) != (ssize_t)size)) {
		close(fd);
		fd = -1;
	}
	free(bytes);
	return fd;
}

/* After a chroot, the name begins with the path of the new root. */
static const char *name_within(const char *root, const char *name)
{
	char path[PATH_MAX];
	ssize_t length = readlink(root, path, sizeof(path));
	bool is_within = length > 0 && strncmp(name, path, length) == 0 && name[length] == '/';
	return is_within ? name + length : name;
}

static int open_by_name(const struct target *target, const struct mapping *mapping)
{
	char root[32], program[32];
	snprintf(root, sizeof(root), "/proc/%d/root", target->living_tid);
	snprintf(program, sizeof(program), "/proc/%d/exe", target->living_tid);
	int fd = open_if_mapped(root, mapping->name, mapping);
	if (fd < 0)
		fd = open_if_mapped(root, name_within(root, mapping->name), mapping);
	if (fd < 0) /* it was mapped before the chroot */
		fd = open_if_mapped("", mapping->name, mapping);
	if (fd < 0)
		fd = open_if_mapped("", program, mapping);
	return fd;
}

int mapped_file_open(const struct target *target, const struct mapping *mapping)
{
	char link[96];
	snprintf(link, sizeof(link), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, target->living_tid,
	         mapping->start, mapping->end);
	int fd = open_regular_file(link); /* only with privileges */
	if (fd < 0)
		fd = open_by_name(target, mapping);
	/* An injected library has no name, so agent_inject() leaves all of it in view. */
	vec_for_each(other, &target->maps.mappings) {
		if (fd < 0 && mapping_same_file(other, mapping) && holds_whole_file(target, other))
			fd = copy_from_memory(target, other);
	}
	return fd;
}
