/* A module: an executable or a shared library, read from its file. It knows its functions and
 * their names, and nothing of any process.
 *
 * Addresses are the file's own; a process adds its bias. A cache owns its modules and all that they
 * return. Parts are read when they are first asked for, so one thread uses a cache at a time. */
#pragma once

#include "base/error.h"
#include "base/symbol.h"
#include "base/vec.h"

struct function {
	uint64_t start, end;
	/* Demangled, without parameters or a clone's suffix; else "module+0x1a2b0". */
	const struct symbol *name;
	const struct function *whole; /* of a part such as `.cold`, its function; else itself */
	bool is_remainder; /* a `.part`: what is called once the start of its namesake has run */
};

typedef VEC(const struct function *) function_list;

struct module;
struct module_cache;

struct module_cache *module_cache_new(void);
void module_cache_free(struct module_cache *cache); /* accepts NULL */

/* For a name that a target chose: merely to open a device or a FIFO can have effects. Or -1. */
int open_regular_file(const char *path);

/* Takes over `fd`. The same file gives the same module. `path` is its name in the process whose
 * file system is at `root`, such as "/proc/12/root": debug files are looked for there and here, and
 * never on a network. */
int module_open(struct module_cache *cache, int fd, const char *path, const char *root,
                struct module **out, struct error *err);

const struct symbol *module_name(const struct module *module); /* "libc.so.6" */
/* What to add to its addresses, given that the file's byte `offset` is mapped at `address`. */
uint64_t module_bias(const struct module *module, uint64_t address, uint64_t offset);
/* The bytes of code from `address` to the end of its segment; none if it is no code. */
struct slice module_code(const struct module *module, uint64_t address);
/* The address of what it defines under this dynamic symbol, in the default version; or 0, as for an
 * IFUNC, which is chosen at run time. */
uint64_t module_export(struct module *module, const char *name);
/* Whether the address is within what it defines under that name. */
bool module_export_covers(struct module *module, const char *name, uint64_t address);
bool module_imports(struct module *module, const char *name);
/* The C and C++ run-time libraries, allocators and the loader: a user cannot change them. */
bool module_is_system(const struct module *module);
struct Elf *module_elf(const struct module *module);

/* In order of address, from symbol tables and .eh_frame. PLT entries are none. A part has the name
 * of its whole, and often comes before it. */
const struct function *module_functions(struct module *module, size_t *out_count);
const struct function *module_function_at(struct module *module, uint64_t address); /* or NULL */
