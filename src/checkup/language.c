/* Language runtimes. They are known by their modules and not by executable memory, of which a
 * native server has some too if it compiles regular expressions. */
#include <fnmatch.h>
#include <gelf.h>

#include "checkup/program.h"

/* A module gives a runtime away by a symbol that it exports, or by its file's name. */
struct runtime {
	const char *name;
	const char *symbol;
	const char *file_pattern;
};

static const struct runtime compilers[] = {
	{ "a Java virtual machine", "JNI_CreateJavaVM", "lib@(jvm|j9vm*).so" },
	{ "V8 (Node.js)", "_ZN2v82V810GetVersionEv", "@(node|nodejs|deno|libnode.so*|libv8.so*)" },
	{ "JavaScriptCore", "JSGlobalContextCreate", "bun" },
	{ "SpiderMonkey", NULL, "libmozjs*" },
	{ ".NET", "DotNetRuntimeInfo", "lib@(coreclr|clrjit).so" },
	{ "Mono", "mono_jit_init", "mono-sgen" },
	{ "LuaJIT", "luaJIT_setmode", "?(lib)luajit*" },
	{ "PyPy", "pypy_setup_home", "libpypy*" },
	{ "Erlang's BEAM", "enif_alloc", "beam?(.*)" },
	{ "Julia", NULL, "libjulia*" },
	{ "HHVM", NULL, "hhvm" },
	{ "SBCL", NULL, "sbcl" },
};

static const struct runtime interpreters[] = {
	{ "Python", "Py_Initialize", "?(lib)python[23]*" },
	{ "Ruby", "ruby_init", "libruby*" },
	{ "Perl", "perl_run", "libperl.so*" },
	{ "PHP", "zend_execute", "php?(-fpm)*([0-9.])" },
	{ "R", NULL, "libR.so" },
	/* Servers embed these for the odd script, so only the stand-alone programs count. */
	{ "Lua", NULL, "lua*([0-9.])" },
	{ "Tcl", NULL, "tclsh*([0-9.])" },
	{ "awk", NULL, "?([gmn])awk" },
	{ "a shell", NULL, "@(?(a|ba|da|k|mk|z|c|tc|fi)sh|ksh93|busybox)" },
};

static bool has_go_section(Elf *elf)
{
	size_t names_index;
	if (elf_getshdrstrndx(elf, &names_index))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header)
		                           ? elf_strptr(elf, names_index, header.sh_name)
		                           : NULL;
		if (name && fnmatch("@(.go.buildinfo|*.gopclntab)", name, FNM_EXTMATCH) == 0)
			return true;
	}
	return false;
}

static bool is_go_note_in(Elf_Data *notes)
{
	GElf_Nhdr note;
	size_t at = 0, owner_at, content_at;
	while (notes && (at = gelf_getnote(notes, at, &note, &owner_at, &content_at))) {
		const char *owner = (const char *)notes->d_buf + owner_at;
		if (note.n_namesz >= sizeof("Go") && memcmp(owner, "Go", sizeof("Go")) == 0)
			return true;
	}
	return false;
}

/* Go's build id is in a segment, so it outlasts even the loss of the section headers. */
static bool has_go_note(Elf *elf)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE &&
		    is_go_note_in(elf_getdata_rawchunk(elf, segment.p_offset, segment.p_filesz,
		                                       ELF_T_NHDR)))
			return true;
	}
	return false;
}

const struct module *program_go_module(const struct target *target)
{
	vec_for_each(mapped, &target->modules) {
		Elf *elf = module_elf(mapped->module);
		if (has_go_section(elf) || has_go_note(elf))
			return mapped->module;
	}
	return NULL;
}

static bool is_part_of(struct module *module, const struct runtime *runtime)
{
	return fnmatch(runtime->file_pattern, module_name(module)->text, FNM_EXTMATCH) == 0 ||
	       (runtime->symbol && module_export(module, runtime->symbol));
}

static const struct runtime *find_runtime(const struct target *target,
                                          const struct runtime *runtimes, size_t count)
{
	vec_for_each(mapped, &target->modules) {
		for (size_t i = 0; i < count; i++) {
			if (is_part_of(mapped->module, &runtimes[i]))
				return &runtimes[i];
		}
	}
	return NULL;
}

void check_language(const struct target *target, check_list *checks)
{
	const struct module *go = program_go_module(target);
	const struct runtime *compiler = find_runtime(target, compilers, ARRAY_LEN(compilers));
	const struct runtime *interpreter =
		find_runtime(target, interpreters, ARRAY_LEN(interpreters));

	struct check *check;
	if (go) {
		check = check_add(
			checks, "language", CHECK_REFUSED,
			"It runs Go (in %s), whose small, moving stacks cannot take probes.",
			module_name(go)->text);
		check_advise(check, ADVICE_TRACES);
	} else if (compiler) {
		check = check_add(
			checks, "language", CHECK_REFUSED,
			"It runs %s, whose code is compiled just in time and cannot take probes.",
			compiler->name);
		check_advise(check, ADVICE_TRACES);
	} else if (interpreter) {
		check = check_add(checks, "language", CHECK_LIMITED,
		                  "It runs %s, an interpreter: only native frames are visible.",
		                  interpreter->name);
		check_advise(check, "To see the script's own functions, record traces with "
		                    "OpenTelemetry, and give them to `pythia analyze`.");
	} else {
		check_add(checks, "language", CHECK_PASSED, "It runs native code.");
	}
}
