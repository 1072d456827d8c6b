/* Erasure-coded objects, as stripes that are scattered over one file. A failure ends the program.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define BLOCK_BYTES 4096 /* what O_DIRECT wants sizes and addresses to be multiples of */
#define OBJECT_COUNT 128
#define OBJECT_BYTES (256 << 10)
#define OBJECT_WORDS (OBJECT_BYTES / sizeof(uint64_t))

struct object {
	_Alignas(BLOCK_BYTES) uint64_t words[OBJECT_WORDS];
};

struct object *object_new(void); /* for free() */

/* Makes a file with no name there, and stores every object. `stripe_size` divides OBJECT_BYTES. */
void disk_create(const char *folder, size_t stripe_size);

/* Any thread may call it. */
void disk_read(unsigned object, struct object *content);
