#include "inject/maps.h"

#include <sys/mman.h>

#include "inject/proc.h"
#include "wire/region.h"

#define DELETED_SUFFIX " (deleted)"

/* Takes a number and the separator after it. */
static uint64_t take_number(char **text, int base)
{
	uint64_t number = strtoull(*text, text, base);
	if (**text)
		(*text)++;
	return number;
}

/* "7f2c1000-7f2c5000 r-xp 00026000 fe:01 1234    /usr/lib/libc.so.6" */
static struct mapping parse_line(char *line)
{
	struct mapping mapping = { 0 };
	mapping.start = take_number(&line, 16);
	mapping.end = take_number(&line, 16);
	for (; *line && *line != ' '; line++) {
		mapping.protection |= *line == 'r' ? PROT_READ : 0;
		mapping.protection |= *line == 'w' ? PROT_WRITE : 0;
		mapping.protection |= *line == 'x' ? PROT_EXEC : 0;
	}
	mapping.offset = take_number(&line, 16);
	mapping.device = take_number(&line, 16) << 32;
	mapping.device |= take_number(&line, 16);
	mapping.inode = take_number(&line, 10);
	line += strspn(line, " ");
	if (slice_ends_with(slice_of(line), DELETED_SUFFIX))
		line[strlen(line) - strlen(DELETED_SUFFIX)] = '\0';
	mapping.name = line;
	return mapping;
}

int maps_read(struct maps *maps, pid_t pid, pid_t tid)
{
	maps->mappings.count = 0;
	int status = proc_read(pid, tid, "maps", &maps->text);
	if (status)
		return status;
	char *rest = maps->text.data;
	for (char *line; (line = strsep(&rest, "\n")) && *line;)
		vec_push(&maps->mappings, parse_line(line));
	return 0;
}

void maps_free(struct maps *maps)
{
	vec_free(&maps->mappings);
	buffer_free(&maps->text);
}

static int compare_with_address(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct mapping *mapping = element;
	return address < mapping->start ? -1 : address >= mapping->end;
}

const struct mapping *maps_at(const struct maps *maps, uint64_t address)
{
	if (!maps->mappings.count)
		return NULL;
	return bsearch(&address, maps->mappings.items, maps->mappings.count, sizeof(struct mapping),
	               compare_with_address);
}

const struct mapping *maps_named(const struct maps *maps, const char *name)
{
	vec_for_each(mapping, &maps->mappings) {
		if (strcmp(mapping->name, name) == 0)
			return mapping;
	}
	return NULL;
}

const struct mapping *maps_region(const struct maps *maps)
{
	vec_for_each(mapping, &maps->mappings) {
		if (!mapping->offset &&
		    slice_starts_with(slice_of(mapping->name), MAPS_MEMFD_PREFIX WIRE_REGION_NAME))
			return mapping;
	}
	return NULL;
}
