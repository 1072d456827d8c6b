#include "base/arena.h"

#include <stdio.h>

#include "base/memory.h"

#define ALIGNMENT 8
#define FIRST_BLOCK_BYTES 2048
#define LARGEST_BLOCK_BYTES ((size_t)64 * 1024)
#ifdef PYTHIA_FUZZ
#define SHARED_BYTES_MAX 0 /* ASan sees nothing of what strays within a block */
#else
#define SHARED_BYTES_MAX (LARGEST_BLOCK_BYTES / 4)
#endif

struct arena_block {
	struct arena_block *older;
	size_t size;
	char bytes[];
};

static struct arena_block *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = memory_resize(NULL, 1, sizeof(*block) + size);
	block->older = arena->blocks;
	block->size = size;
	arena->blocks = block;
	return block;
}

static void *take_from_new_block(struct arena *arena, size_t size)
{
	/* A large request gets a block to itself, so that the current block is not wasted. */
	if (size > SHARED_BYTES_MAX)
		return add_block(arena, size)->bytes;

	size_t doubled = arena->blocks ? 2 * arena->blocks->size : FIRST_BLOCK_BYTES;
	struct arena_block *block = add_block(arena, MAX(size, MIN(doubled, LARGEST_BLOCK_BYTES)));
	arena->next = block->bytes + size;
	arena->available = block->size - size;
	return block->bytes;
}

size_t arena_footprint(size_t size)
{
	return roundup(MAX(size, 1), ALIGNMENT);
}

static void *take(struct arena *arena, size_t count, size_t item_size)
{
	size_t size = 0;
	if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2)
		size = SIZE_MAX / 2; /* which no allocator can give */
	size = arena_footprint(size);
	if (size > arena->available)
		return take_from_new_block(arena, size);

	void *memory = arena->next;
	arena->next += size;
	arena->available -= size;
	return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	return memset(take(arena, count, size), 0, count * size);
}

void *arena_duplicate(struct arena *arena, const void *memory, size_t count, size_t size)
{
	void *copy = take(arena, count, size);
	if (count)
		memcpy(copy, memory, count * size);
	return copy;
}

char *arena_string(struct arena *arena, struct slice text)
{
	char *copy = take(arena, text.length + 1, 1);
	if (text.length)
		memcpy(copy, text.data, text.length);
	copy[text.length] = '\0';
	return copy;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
	va_list measured;
	va_copy(measured, arguments);
	int length = vsnprintf(NULL, 0, format, measured);
	va_end(measured);

	size_t size = (size_t)MAX(length, 0) + 1;
	char *text = arena_alloc(arena, size, 1);
	vsnprintf(text, size, format, arguments);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = arena_vprintf(arena, format, arguments);
	va_end(arguments);
	return text;
}

void arena_adopt(struct arena *arena, struct arena *other)
{
	if (!other->blocks)
		return;
	struct arena_block *oldest = other->blocks;
	while (oldest->older)
		oldest = oldest->older;
	oldest->older = arena->blocks;
	arena->blocks = other->blocks;
	*other = (struct arena){ 0 };
}

void arena_free(struct arena *arena)
{
	struct arena_block *block = arena->blocks;
	while (block) {
		struct arena_block *older = block->older;
		free(block);
		block = older;
	}
	*arena = (struct arena){ 0 };
}
