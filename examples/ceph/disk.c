#include "disk.h"

#include <err.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pythia/pythia.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

static int file = -1;
static size_t stripe_bytes;

struct object *object_new(void)
{
	struct object *content = aligned_alloc(BLOCK_BYTES, sizeof(*content));
	if (!content)
		err(EXIT_FAILURE, "cannot hold an object");
	return content;
}

static void open_file(const char *folder)
{
	char *path = NULL;
	if (asprintf(&path, "%s/ceph-XXXXXX", folder) < 0 || (file = mkstemp(path)) < 0 ||
	    unlink(path))
		err(EXIT_FAILURE, "cannot make a file in %s", folder);
	free(path);

	struct statfs system;
	if (fstatfs(file, &system) == 0 && system.f_type == TMPFS_MAGIC)
		errx(EXIT_FAILURE, "%s is in memory; give --folder one on a disk", folder);
	if (fcntl(file, F_SETFL, O_DIRECT))
		errx(EXIT_FAILURE, "%s refuses O_DIRECT; give --folder one on a disk", folder);
}

/* Every block is written, since reading a hole would not reach the disk. */
void disk_create(const char *folder, size_t stripe_size)
{
	stripe_bytes = stripe_size;
	open_file(folder);
	struct object *noise = object_new();
	for (unsigned object = 0; object < OBJECT_COUNT; object++) {
		for (size_t i = 0; i < OBJECT_WORDS; i++)
			noise->words[i] = (object * OBJECT_WORDS + i) * 0x9e3779b97f4a7c15;
		if (write(file, noise, sizeof(*noise)) != sizeof(*noise))
			err(EXIT_FAILURE, "cannot fill a file in %s with O_DIRECT", folder);
	}
	free(noise);
}

/* The places number a power of two, so an odd factor gives each stripe one of its own. */
static off_t place_stripe(unsigned object, size_t stripe)
{
	size_t stripes_each = OBJECT_BYTES / stripe_bytes;
	size_t place =
		(object * stripes_each + stripe) * 2654435761 % (OBJECT_COUNT * stripes_each);
	return place * stripe_bytes;
}

/* While no stripe is lost, the data stripes are the object, and no parity is needed. */
void disk_read(unsigned object, struct object *content)
{
	PYTHIA_SPAN(span, "read erasure-coded object");
	char *bytes = (char *)content->words;
	for (size_t stripe = 0; stripe < OBJECT_BYTES / stripe_bytes; stripe++) {
		if (pread(file, bytes + stripe * stripe_bytes, stripe_bytes,
		          place_stripe(object, stripe)) != (ssize_t)stripe_bytes)
			err(EXIT_FAILURE, "cannot read object %u", object);
	}
}
