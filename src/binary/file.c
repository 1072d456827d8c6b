#include "binary/file.h"

#include <endian.h>
#include <unistd.h>

#define NATIVE_BYTE_ORDER (BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB)

static struct slice image_range(const struct elf_file *file, uint64_t offset, uint64_t length)
{
	offset = MIN(offset, file->image.length);
	length = MIN(length, file->image.length - offset);
	return slice_range(file->image, offset, offset + length);
}

static void read_sections(struct elf_file *file)
{
	size_t names = 0;
	elf_getshdrstrndx(file->elf, &names);
	vec_push(&file->sections, (struct section){ .name = "" });
	for (Elf_Scn *handle = NULL; (handle = elf_nextscn(file->elf, handle));) {
		struct section section = { .handle = handle };
		gelf_getshdr(handle, &section.header);
		const char *name = elf_strptr(file->elf, names, section.header.sh_name);
		section.name = name ? name : "";
		vec_push(&file->sections, section);
	}
}

static void read_segments(struct elf_file *file)
{
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		struct segment segment = {
			.address = header.p_vaddr,
			.offset = header.p_offset,
			.bytes = image_range(file, header.p_offset, header.p_filesz),
			.is_code = header.p_flags & PF_X,
		};
		if (header.p_type == PT_LOAD && segment.bytes.length && segment.address < INT64_MAX)
			vec_push(&file->segments, segment);
	}
}

static const char *find_fault(struct elf_file *file)
{
	if (!file->elf || elf_kind(file->elf) != ELF_K_ELF ||
	    !gelf_getehdr(file->elf, &file->header))
		return "it is not an ELF file";
	if (file->header.e_ident[EI_CLASS] != ELFCLASS64)
		return "it is not a 64-bit file";
	if (file->header.e_ident[EI_DATA] != NATIVE_BYTE_ORDER)
		return "it has another machine's byte order";
	file->image.data = elf_rawfile(file->elf, &file->image.length);
	return file->image.data ? NULL : "it cannot be read";
}

int elf_file_open(struct elf_file *file, int fd, struct error *err)
{
	elf_version(EV_CURRENT);
	/* Private, because libelf writes to the headers of the sections that it decompresses. */
	*file = (struct elf_file){ .elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL), .fd = fd };
	const char *fault = find_fault(file);
	if (fault) {
		elf_end(file->elf);
		close(fd);
		*file = (struct elf_file){ 0 };
		return error_set(err, -ENOEXEC, "%s", fault);
	}
	read_sections(file);
	read_segments(file);
	return 0;
}

void elf_file_close(struct elf_file *file)
{
	if (!file->elf)
		return;
	elf_end(file->elf);
	close(file->fd);
	vec_free(&file->sections);
	vec_free(&file->segments);
	*file = (struct elf_file){ 0 };
}

const struct section *elf_section_named(const struct elf_file *file, const char *name)
{
	vec_for_each(section, &file->sections)
		if (section->header.sh_type != SHT_NOBITS && strcmp(section->name, name) == 0)
			return section;
	return NULL;
}

const struct section *elf_section_of_type(const struct elf_file *file, uint32_t type)
{
	vec_for_each(section, &file->sections)
		if (section->header.sh_type == type)
			return section;
	return NULL;
}

struct slice elf_section_bytes(const struct elf_file *file, const struct section *section)
{
	if (!section || section->header.sh_type == SHT_NOBITS)
		return slice_of("");
	return image_range(file, section->header.sh_offset, section->header.sh_size);
}

size_t elf_entry_count(const struct elf_file *file, const struct section *section, size_t size)
{
	return elf_section_bytes(file, section).length / size;
}

void elf_read_entry(const struct elf_file *file, const struct section *section, size_t index,
                    void *out, size_t size)
{
	memcpy(out, elf_section_bytes(file, section).data + index * size, size);
}

const char *elf_linked_string(const struct elf_file *file, const struct section *section,
                              size_t offset)
{
	if (section->header.sh_link >= file->sections.count)
		return "";
	struct slice table =
		elf_section_bytes(file, &file->sections.items[section->header.sh_link]);
	if (offset >= table.length || table.data[table.length - 1])
		return "";
	return table.data + offset;
}

const struct segment *elf_segment_at(const struct elf_file *file, uint64_t address)
{
	vec_for_each(segment, &file->segments)
		if (address - segment->address < segment->bytes.length)
			return segment;
	return NULL;
}

struct slice elf_bytes_at(const struct elf_file *file, uint64_t address)
{
	const struct segment *segment = elf_segment_at(file, address);
	if (!segment)
		return slice_of("");
	return slice_range(segment->bytes, address - segment->address, segment->bytes.length);
}
