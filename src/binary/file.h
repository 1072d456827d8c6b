/* An ELF file of 64 bits, mapped for reading. Nothing in it is trusted: what is out of bounds reads
 * as empty. */
#pragma once

#include <gelf.h>

#include "base/error.h"
#include "base/slice.h"
#include "base/vec.h"

struct section {
	Elf_Scn *handle;
	const char *name;
	Elf64_Shdr header;
};

struct segment {
	uint64_t address, offset;
	struct slice bytes;
	bool is_code;
};

struct elf_file {
	Elf *elf; /* NULL if it is not open */
	int fd;
	Elf64_Ehdr header;
	struct slice image;
	VEC(struct section) sections; /* by index */
	VEC(struct segment) segments; /* those that are loaded */
};

int elf_file_open(struct elf_file *file, int fd, struct error *err); /* takes over `fd` */
void elf_file_close(struct elf_file *file);

const struct section *elf_section_named(const struct elf_file *file, const char *name);
const struct section *elf_section_of_type(const struct elf_file *file, uint32_t type);
/* Of a section that may be NULL. The entry's index must be below elf_entry_count(). */
struct slice elf_section_bytes(const struct elf_file *file, const struct section *section);
size_t elf_entry_count(const struct elf_file *file, const struct section *section, size_t size);
void elf_read_entry(const struct elf_file *file, const struct section *section, size_t index,
                    void *out, size_t size);
/* A string of the table that the section links to; or "". */
const char *elf_linked_string(const struct elf_file *file, const struct section *section,
                              size_t offset);

const struct segment *elf_segment_at(const struct elf_file *file, uint64_t address); /* or NULL */
struct slice elf_bytes_at(const struct elf_file *file, uint64_t address); /* to the segment's end */
