#include "oversight/image.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checkup/check.h"

#define DEFAULT_PATH "/bin:/usr/bin"
#define INTERPRETERS_MAX 4
#define MODULE_SPACING_BITS 40

struct loading {
	struct target *target;
	VEC(const struct symbol *) paths; /* of its modules */
	struct map wanted;                /* a set of names */
	struct buffer default_folders;
	check_list *checks;
};

static bool is_usable(const char *path, int access_mode)
{
	struct stat file;
	return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, access_mode) == 0;
}

/* `folders` are separated by colons. NULL if it is in none. */
static const struct symbol *search(const char *name, struct slice folders, int access_mode)
{
	if (strchr(name, '/'))
		return is_usable(name, access_mode) ? symbol_of(name) : NULL;
	while (folders.length) {
		struct slice folder = slice_cut(&folders, ':');
		char path[PATH_MAX];
		snprintf(path, sizeof(path), "%.*s%s%s", SLICE_ARGS(folder),
		         folder.length ? "/" : "", name);
		if (is_usable(path, access_mode))
			return symbol_of(path);
	}
	return NULL;
}

/* NULL unless it is a script. */
static const struct symbol *interpreter_of(const char *path)
{
	char line[256] = "";
	FILE *file = fopen(path, "re");
	bool is_script = file && fgets(line, sizeof(line), file) && strncmp(line, "#!", 2) == 0;
	if (file)
		fclose(file);
	if (!is_script)
		return NULL;
	const char *start = line + 2 + strspn(line + 2, " \t");
	return symbol_intern((struct slice){ start, strcspn(start, " \t\n") });
}

static int add_module(struct loading *loading, const struct symbol *path, struct error *err)
{
	struct target *target = loading->target;
	int fd = open(path->text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return error_from_errno(err, "cannot open %s", path->text);
	uint64_t bias = (uint64_t)(target->modules.count + 1) << MODULE_SPACING_BITS;
	struct mapped_module mapped = { .bias = bias,
		                        .start = bias,
		                        .end = bias + (UINT64_C(1) << MODULE_SPACING_BITS),
		                        .is_program = !target->modules.count };
	int rc = module_open(target->cache, fd, path->text, "", &mapped.module, err);
	if (rc)
		return rc;
	vec_push(&target->modules, mapped);
	vec_push(&loading->paths, path);
	return 0;
}

typedef VEC(const char *) string_vec;

/* The strings of its dynamic section's entries with this tag. */
static string_vec list_dynamic(const struct module *module, Elf64_Sxword tag)
{
	string_vec strings = { 0 };
	Elf *elf = module_elf(module);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
			continue;
		GElf_Dyn entry;
		for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
			if (entry.d_tag != tag)
				continue;
			const char *text = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
			if (text)
				vec_push(&strings, text);
		}
	}
	return strings;
}

static void append_own_folders(const struct module *module, const char *path, Elf64_Sxword tag,
                               struct buffer *out)
{
	char origin[PATH_MAX] = "";
	if (realpath(path, origin))
		*basename(origin) = '\0';
	string_vec lists = list_dynamic(module, tag);
	for (struct slice rest = slice_of(lists.count ? lists.items[0] : ""); rest.length;) {
		struct slice folder = slice_cut(&rest, ':');
		if (slice_starts_with(folder, "$ORIGIN") ||
		    slice_starts_with(folder, "${ORIGIN}")) {
			slice_cut(&folder, '/');
			buffer_append(out, slice_of(origin));
		}
		buffer_printf(out, "%.*s:", SLICE_ARGS(folder));
	}
	vec_free(&lists);
}

/* Where our own loader would look. */
static void append_default_folders(struct buffer *out)
{
	void *self = dlopen(NULL, RTLD_LAZY);
	Dl_serinfo size;
	if (self && dlinfo(self, RTLD_DI_SERINFOSIZE, &size) == 0) {
		Dl_serinfo *folders = memory_alloc(1, MAX(size.dls_size, sizeof(size)));
		*folders = size;
		const Dl_serpath *paths = folders->dls_serpath;
		bool is_known = dlinfo(self, RTLD_DI_SERINFO, folders) == 0;
		for (unsigned i = 0; is_known && i < folders->dls_cnt; i++)
			buffer_printf(out, "%s:", paths[i].dls_name);
		free(folders);
	}
	buffer_printf(out, "/usr/local/lib");
}

static void add_needed(struct loading *loading, size_t index)
{
	const struct module *module = loading->target->modules.items[index].module;
	const char *path = loading->paths.items[index]->text;
	struct buffer folders = { 0 };
	append_own_folders(module, path, DT_RPATH, &folders);
	if (getenv("LD_LIBRARY_PATH"))
		buffer_printf(&folders, "%s:", getenv("LD_LIBRARY_PATH"));
	append_own_folders(module, path, DT_RUNPATH, &folders);
	buffer_append(&folders, buffer_slice(&loading->default_folders));

	string_vec needed = list_dynamic(module, DT_NEEDED);
	vec_for_each(name, &needed) {
		size_t count = loading->wanted.count;
		if (map_get_or_add(&loading->wanted, slice_hash(slice_of(*name)), 0, count) !=
		    count)
			continue;
		const struct symbol *found = search(*name, buffer_slice(&folders), R_OK);
		if (!found || add_module(loading, found, &(struct error){ 0 }))
			check_add(loading->checks, "libraries", CHECK_LIMITED,
			          "%.120s was not found in the usual places, and is left out here.",
			          *name);
	}
	vec_free(&needed);
	buffer_free(&folders);
}

static const struct symbol *find_program(const char *command, check_list *checks)
{
	const struct symbol *path = search(command, slice_of(getenv("PATH") ?: DEFAULT_PATH), X_OK);
	for (size_t depth = 0; path && depth < INTERPRETERS_MAX; depth++) {
		const struct symbol *interpreter = interpreter_of(path->text);
		if (!interpreter)
			break;
		command = interpreter->text;
		path = search(command, slice_of("."), X_OK);
	}
	if (!path)
		check_add(checks, "program", CHECK_REFUSED,
		          "%.120s was not found, or may not be executed.", command);
	return path;
}

static void check_privileges(const char *path, check_list *checks)
{
	struct stat file;
	if (stat(path, &file) == 0 && (((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
	                               ((file.st_mode & S_ISGID) && file.st_gid != getgid())))
		check_add(
			checks, "program", CHECK_LIMITED,
			"It is set-user-ID or set-group-ID, so the loader ignores LD_PRELOAD; root "
			"would inject libpythia a moment later.");
}

struct target *image_open(const char *command, struct module_cache *cache,
                          const struct symbol **out_path, check_list *checks)
{
	*out_path = find_program(command, checks);
	if (!*out_path)
		return NULL;
	struct loading loading = { .target = NEW(struct target, 1), .checks = checks };
	*loading.target = (struct target){ .memory_fd = -1, .cache = cache };
	struct error err;
	if (add_module(&loading, *out_path, &err)) {
		check_add(checks, "program", CHECK_REFUSED, "Its code cannot be read: %.200s.",
		          err.message);
		target_close(loading.target);
		return NULL;
	}
	check_privileges((*out_path)->text, checks);
	append_default_folders(&loading.default_folders);
	for (size_t i = 0; i < loading.target->modules.count; i++)
		add_needed(&loading, i);
	vec_free(&loading.paths);
	map_free(&loading.wanted);
	buffer_free(&loading.default_folders);
	return loading.target;
}
