#include "runtime/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/process.h"

struct address {
	unsigned long long pid, fd, inode;
};

static bool address_parse(const char *text, struct address *address)
{
	char *end;
	address->pid = strtoull(text, &end, 10);
	if (*end != ':')
		return false;
	address->fd = strtoull(end + 1, &end, 10);
	if (*end != ':')
		return false;
	address->inode = strtoull(end + 1, &end, 10);
	return !*end;
}

static bool looks_like_region(const struct stat *file, const struct address *address)
{
	return S_ISREG(file->st_mode) && file->st_nlink == 0 && file->st_ino == address->inode;
}

static bool speaks_our_version(int fd)
{
	struct wire_greeting greeting;
	if (pread(fd, &greeting, sizeof(greeting), 0) != sizeof(greeting) ||
	    greeting.magic != WIRE_MAGIC)
		return false;
	if (greeting.version == WIRE_VERSION)
		return true;

	struct wire_greeting *shared =
		mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared != MAP_FAILED) {
		wire_add(&shared->strangers, 1);
		munmap(shared, sizeof(*shared));
	}
	return false;
}

struct wire_region *mapping_open_descriptor(int fd)
{
	struct stat file;
	if (fstat(fd, &file) || !speaks_our_version(fd) ||
	    file.st_size != sizeof(struct wire_region))
		return NULL;
	struct wire_region *region = wire_region_map(fd, PROT_NONE);
	if (region && !mapping_expose(region, offsetof(struct wire_region, services))) {
		munmap(region, sizeof(*region));
		return NULL;
	}
	return region;
}

static struct wire_region *map_descriptor(int fd, const struct address *address)
{
	struct stat file;
	return fstat(fd, &file) || !looks_like_region(&file, address) ? NULL
	                                                              : mapping_open_descriptor(fd);
}

/* For a process whose parent closed the descriptor. The node may be gone and its pid reused, so
 * look before opening: opening a device or a pipe has effects. */
static struct wire_region *map_through_proc(const struct address *address)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%llu/fd/%llu", address->pid, address->fd);
	struct stat file;
	if (stat(path, &file) || !looks_like_region(&file, address))
		return NULL;

	int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	struct wire_region *region = map_descriptor(fd, address);
	close(fd);
	return region;
}

struct wire_region *mapping_open(void)
{
	const char *text = secure_getenv(WIRE_REGION_VARIABLE);
	struct address address;
	if (!text || !address_parse(text, &address))
		return NULL;

	return map_descriptor((int)address.fd, &address) ?: map_through_proc(&address);
}

bool mapping_replace(struct wire_region *region, int fd)
{
	if (mmap(region, sizeof(*region), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) ==
	    MAP_FAILED)
		return false;
	madvise(region, sizeof(*region), MADV_DONTDUMP);
	return true;
}

/* For a node's audit log. */
static void declare(const void *memory, size_t size)
{
	uint32_t index = wire_add(&agent.mapping_count, 1);
	if (index >= WIRE_MAPPINGS)
		return;
	agent.mappings[index].size = size;
	wire_store(&agent.mappings[index].address, (uintptr_t)memory);
}

void *mapping_sparse(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
	                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (memory == MAP_FAILED)
		return NULL;
	madvise(memory, size, MADV_DONTDUMP);
	declare(memory, size);
	return memory;
}

bool mapping_expose(void *part, size_t size)
{
	int saved_errno = errno;
	size_t lead = (uintptr_t)part % (size_t)getpagesize();
	bool exposed = mprotect((char *)part - lead, lead + size, PROT_READ | PROT_WRITE) == 0;
	errno = saved_errno;
	return exposed;
}
