/* The program's architecture, loader and C library. */
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "checkup/procfs.h"
#include "checkup/program.h"

static int read_header(pid_t pid, Elf64_Ehdr *out)
{
	int fd = open(proc_path(pid, "exe").text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	bool is_elf = read(fd, out, sizeof(*out)) == sizeof(*out) &&
	              memcmp(out->e_ident, ELFMAG, SELFMAG) == 0;
	close(fd);
	return is_elf ? 0 : -ENOEXEC;
}

bool check_architecture(pid_t pid, check_list *checks)
{
	Elf64_Ehdr header = { 0 };
	int rc = read_header(pid, &header);
	if (!rc && header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == EM_X86_64)
		return true;

	struct check *check;
	if (rc)
		check = check_add(checks, "architecture", CHECK_REFUSED,
		                  "Its program cannot be read: %s.", strerror(-rc));
	else
		check = check_add(checks, "architecture", CHECK_REFUSED,
		                  "It is %s, and probes are for x86-64 alone.",
		                  header.e_ident[EI_CLASS] == ELFCLASS32
		                          ? "a 32-bit program"
		                          : "a program for another processor");
	check_advise(check, rc == -EACCES ? "Run Pythia with sudo." : ADVICE_TRACES);
	return false;
}

/* The path of the dynamic loader that a program asks for; empty if it asks for none. */
static struct slice loader_of(const struct module *program)
{
	Elf *elf = module_elf(program);
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_INTERP)
			continue;
		const Elf_Data *path =
			elf_getdata_rawchunk(elf, segment.p_offset, segment.p_filesz, ELF_T_BYTE);
		if (path && path->d_buf)
			return (struct slice){ path->d_buf, strnlen(path->d_buf, path->d_size) };
	}
	return slice_of("");
}

/* The loader asks for none either, and can be run as a command. */
bool program_is_static(struct module *program)
{
	return !loader_of(program).length && !module_export(program, "__tls_get_addr");
}

static bool awaits_glibc(struct module *program)
{
	return slice_ends_with(loader_of(program), "/ld-linux-x86-64.so.2") &&
	       module_imports(program, "__libc_start_main");
}

const struct mapped_module *glibc_of(const struct target *target)
{
	vec_for_each(mapped, &target->modules) {
		if (module_export(mapped->module, "gnu_get_libc_version"))
			return mapped;
	}
	return NULL;
}

static int newest_version_in(Elf *elf, Elf_Scn *definitions, size_t strings_index)
{
	static const char prefix[] = "GLIBC_2.";
	Elf_Data *data = elf_getdata(definitions, NULL);
	int newest = 0;
	GElf_Verdef version;
	for (int64_t at = 0; at <= INT_MAX && gelf_getverdef(data, at, &version);
	     at += version.vd_next) {
		GElf_Verdaux first;
		const char *name = NULL;
		if (gelf_getverdaux(data, at + version.vd_aux, &first))
			name = elf_strptr(elf, strings_index, first.vda_name);
		if (name && slice_starts_with(slice_of(name), prefix))
			newest = MAX(newest, (int)strtol(name + strlen(prefix), NULL, 10));
		if (!version.vd_next)
			break;
	}
	return newest;
}

int glibc_minor_version(const struct module *glibc)
{
	Elf *elf = module_elf(glibc);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_GNU_verdef)
			return newest_version_in(elf, section, header.sh_link);
	}
	return 0;
}

static void check_glibc(const struct module *glibc, check_list *checks)
{
	int minor = glibc_minor_version(glibc);
	bool is_recent = minor >= GLIBC_MINOR_NEEDED;
	struct check *check = check_add(checks, "libc", is_recent ? CHECK_PASSED : CHECK_REFUSED,
	                                "It uses glibc 2.%d, and libpythia needs 2.%d or later.",
	                                minor, GLIBC_MINOR_NEEDED);
	if (!is_recent)
		check_advise(check, "Run it on a newer system or base image, or give its "
		                    "OpenTelemetry traces to `pythia analyze`.");
}

void check_linking(const struct target *target, check_list *checks)
{
	struct module *program = target->modules.items[0].module;
	const struct mapped_module *glibc = glibc_of(target);
	struct check *check;
	if (program_is_static(program)) {
		check = check_add(checks, "libc", CHECK_REFUSED,
		                  "It is linked statically, so it cannot load libpythia.");
		check_advise(check, "Link it dynamically, or give its OpenTelemetry traces to "
		                    "`pythia analyze`.");
	} else if (glibc) {
		check_glibc(glibc->module, checks);
	} else if (awaits_glibc(program)) {
		check = check_add(checks, "libc", CHECK_LIMITED,
		                  "It is still starting, and has not loaded its libraries.");
		check_advise(check, "Check it again in a moment.");
	} else {
		struct slice loader = loader_of(program);
		check = check_add(checks, "libc", CHECK_REFUSED,
		                  "It does not use glibc, which libpythia needs%s%.*s.",
		                  loader.length ? "; its loader is " : "", SLICE_ARGS(loader));
		check_advise(check, "Use a build for glibc, or give its OpenTelemetry traces to "
		                    "`pythia analyze`.");
	}
}
