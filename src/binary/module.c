#include "binary/module.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "binary/debug_info.h"
#include "binary/survey.h"
#include "binary/x86_64/abi.h"

struct module_cache {
	VEC(struct module *) modules;
};

struct module_cache *module_cache_new(void)
{
	return NEW(struct module_cache, 1);
}

static void module_free(struct module *module)
{
	survey_free(module->survey);
	debug_info_free(module->debug_info);
	map_free(&module->slots);
	vec_free(&module->functions);
	vec_free(&module->frames);
	map_free(&module->dynamic_symbols);
	elf_file_close(&module->debug_file);
	elf_file_close(&module->file);
	arena_free(&module->arena);
	free(module);
}

void module_cache_free(struct module_cache *cache)
{
	if (!cache)
		return;
	vec_for_each(module, &cache->modules)
		module_free(*module);
	vec_free(&cache->modules);
	free(cache);
}

int open_regular_file(const char *path)
{
	struct stat file;
	if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static struct module *module_new(const struct elf_file *file, const struct stat *identity,
                                 const char *path, const char *root)
{
	struct module *module = NEW(struct module, 1);
	const char *slash = strrchr(path, '/');
	module->file = *file;
	module->identity = *identity;
	module->path = arena_string(&module->arena, slice_of(path));
	module->root = arena_string(&module->arena, slice_of(root ? root : ""));
	module->name = symbol_of(slash ? slash + 1 : path);
	return module;
}

int module_open(struct module_cache *cache, int fd, const char *path, const char *root,
                struct module **out, struct error *err)
{
	struct stat identity;
	if (fstat(fd, &identity) < 0) {
		int status = error_from_errno(err, "%s", path);
		close(fd);
		return status;
	}
	vec_for_each(module, &cache->modules) {
		if (is_same_file(&(*module)->identity, &identity)) {
			close(fd);
			*out = *module;
			return 0;
		}
	}

	struct elf_file file;
	int status = elf_file_open(&file, fd, err);
	if (status < 0)
		return error_wrap(err, status, "%s", path);
	if (!file.segments.count) {
		elf_file_close(&file);
		return error_set(err, -ENOEXEC, "%s: it has nothing to load", path);
	}
	*out = module_new(&file, &identity, path, root);
	vec_push(&cache->modules, *out);
	return 0;
}

const struct symbol *module_name(const struct module *module)
{
	return module->name;
}

/* A mapping starts at a page, which several segments may share. Callers ask about the start of the
 * file, which belongs to the first segment, or about code. */
uint64_t module_bias(const struct module *module, uint64_t address, uint64_t offset)
{
	uint64_t page_bytes = sysconf(_SC_PAGESIZE);
	const struct segment *best = NULL;
	vec_for_each(segment, &module->file.segments) {
		bool is_mapped = offset >= segment->offset / page_bytes * page_bytes &&
		                 offset < segment->offset + segment->bytes.length;
		if (is_mapped && (!best || (offset && segment->is_code)))
			best = segment;
	}
	if (!best)
		best = module->file.segments.items;
	return address - offset - (best->address - best->offset);
}

struct slice module_code(const struct module *module, uint64_t address)
{
	const struct segment *segment = elf_segment_at(&module->file, address);
	return segment && segment->is_code ? elf_bytes_at(&module->file, address) : slice_of("");
}

struct slice function_code(const struct module *module, const struct function *function)
{
	struct slice code = module_code(module, function->start);
	return slice_range(code, 0, MIN(code.length, function->end - function->start));
}

bool module_is_system(const struct module *module)
{
	static const char *const patterns[] = {
		"ld-*.so*",        "libc[.-]*",     "libm[.-]*",      "libmvec[.-]*",
		"libpthread[.-]*", "libdl[.-]*",    "librt[.-]*",     "libresolv[.-]*",
		"libnss_*",        "libgcc_s[.-]*", "libatomic.*",    "libstdc++.*",
		"libc++.*",        "libc++abi.*",   "libunwind[.-]*", "libjemalloc*",
		"libtcmalloc*",    "libmimalloc*",  "libtbbmalloc*",  "linux-vdso.*",
	};
	if (!strstr(module->name->text, ".so"))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
		if (fnmatch(patterns[i], module->name->text, 0) == 0)
			return true;
	return false;
}

struct Elf *module_elf(const struct module *module)
{
	return module->file.elf;
}

bool module_is_decodable(const struct module *module)
{
	return module->file.header.e_machine == ABI_MACHINE;
}

bool section_is_stubs(const struct section *section)
{
	return strncmp(section->name, ".plt", 4) == 0 || strcmp(section->name, ".iplt") == 0;
}

bool module_is_stub(const struct module *module, uint64_t address)
{
	vec_for_each(section, &module->file.sections)
		if (address - section->header.sh_addr < section->header.sh_size &&
		    section_is_stubs(section))
			return true;
	return false;
}
