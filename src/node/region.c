#include "node/region.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "inject/proc.h"
#include "trace/privacy.h"

#define FD_OUT_OF_THE_WAY 200 /* of the numbers that scripts and socket activation rely on */

struct signed_name region_signed_name(const char *prefix)
{
	struct proc_stat self = { 0 };
	proc_stat(getpid(), getpid(), &self);
	struct signed_name name;
	snprintf(name.text, sizeof(name.text), "%s%" PRIu64 ":%d:%" PRIu64, prefix,
	         wire_pid_namespace(), getpid(), self.start_time);
	return name;
}

static int create_sealed_file(void)
{
	int fd = memfd_create(region_signed_name(WIRE_REGION_NAME).text,
	                      MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0)
		return -1;
	int moved = -1;
	if (!ftruncate(fd, sizeof(struct wire_region)) &&
	    !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)) {
		moved = fcntl(fd, F_DUPFD_CLOEXEC, FD_OUT_OF_THE_WAY);
		if (moved < 0)
			moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	}
	close(fd);
	return moved;
}

int region_open(struct region *region, enum wire_clock clock, struct error *err)
{
	uint64_t random[2];
	if (getrandom(random, sizeof(random), 0) != sizeof(random))
		return error_from_errno(err, "cannot get random bytes");

	int fd = create_sealed_file();
	struct stat file;
	struct wire_region *shared = NULL;
	if (fd >= 0 && !fstat(fd, &file))
		shared = wire_region_map(fd, PROT_READ | PROT_WRITE);
	if (!shared) {
		int rc = error_from_errno(err, "cannot map %zu MB of sparse shared memory",
		                          sizeof(*shared) >> 20);
		if (fd >= 0)
			close(fd);
		return rc;
	}

	/* From this base, ids can count up for ever without reaching zero. */
	*region = (struct region){ .shared = shared, .fd = fd, .id_base = random[0] / 2 + 1 };
	snprintf(region->variable, sizeof(region->variable), "%s=%d:%d:%" PRIu64,
	         WIRE_REGION_VARIABLE, getpid(), fd, (uint64_t)file.st_ino);
	shared->greeting = (struct wire_greeting){ .magic = WIRE_MAGIC, .version = WIRE_VERSION };
	shared->clock = clock;
	shared->flows.hides_request_text = privacy_hides_request_text();
	shared->id_base = region->id_base;
	shared->trace_salt = random[1];
	/* A thread tells by its process's serial that it has come under another node. */
	shared->serials_used = (uint32_t)(random[0] >> 34);
	return 0;
}

void region_close(struct region *region)
{
	if (!region->shared)
		return;
	wire_store(&region->shared->lease_ticks, 0);
	/* Processes that live on keep it mapped, and should not keep its rings in memory. */
	fallocate(region->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
	          offsetof(struct wire_region, rings),
	          sizeof(region->shared->rings) + sizeof(region->shared->tallies));
	munmap(region->shared, sizeof(*region->shared));
	close(region->fd);
	vec_free(&region->names);
	map_free(&region->name_places);
	region->shared = NULL;
}

static const struct symbol *read_name(struct region *region, uint32_t name)
{
	const struct wire_name *entry = wire_name_at(region->shared, name);
	if (!entry)
		return NULL;
	uint32_t length = wire_load(&entry->length);
	if (length > WIRE_NAME_MAX || region->name_words >= WIRE_NAME_WORDS)
		return NULL;
	region->name_words += WIRE_NAME_WORDS_FOR(length);

	char text[WIRE_NAME_MAX]; /* a copy, which cannot change once it has been checked */
	memcpy(text, entry->text, length);
	return symbol_intern((struct slice){ text, length });
}

const struct symbol *region_name(struct region *region, uint32_t name)
{
	uint32_t place = map_get(&region->name_places, name, 0);
	if (place != MAP_MISSING)
		return region->names.items[place];

	const struct symbol *symbol = read_name(region, name);
	if (symbol) {
		map_set(&region->name_places, name, 0, region->names.count);
		vec_push(&region->names, symbol);
	}
	return symbol;
}

bool region_made_id(const struct region *region, uint64_t id)
{
	return id - region->id_base < wire_load(&region->shared->ids_used);
}

size_t region_ring_count(const struct wire_region *shared)
{
	uint32_t limit = wire_load(&shared->ring_limit); /* once, as MIN would not */
	return MIN(limit, WIRE_RINGS);
}
