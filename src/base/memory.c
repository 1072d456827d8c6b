#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void memory_run_out(void)
{
	fputs("pythia: out of memory\n", stderr);
	_exit(1);
}

static void *or_exit(void *memory)
{
	if (!memory)
		memory_run_out();
	return memory;
}

void *memory_alloc(size_t count, size_t size)
{
	return or_exit(calloc(MAX(count, 1), size));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
	return or_exit(reallocarray(memory, MAX(count, 1), size));
}

void *memory_duplicate(const void *memory, size_t count, size_t size)
{
	void *copy = memory_resize(NULL, count, size);
	if (count)
		memcpy(copy, memory, count * size);
	return copy;
}
