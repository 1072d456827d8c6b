/* A target: one program in another process, with its memory and modules. It ends with the process,
 * or at exec. One thread uses a target, and those that share its cache. No thread stays traced
 * between two calls. */
#pragma once

#include <sys/types.h>

#include "binary/module.h"
#include "inject/maps.h"

struct mapped_module {
	struct module *module;
	uint64_t bias;
	uint64_t start, end; /* of its code in the process */
	bool is_program;
};

struct target {
	pid_t pid;
	int memory_fd;
	struct module_cache *cache;
	VEC(struct mapped_module) modules; /* the program first */
	uint32_t revision;                 /* grows when `modules` changes */
	uint64_t agent;                    /* the address of its struct wire_agent; or 0 */
	int64_t patience_ns;      /* for a lone thread to get to its stop, if more than the usual */
	uint32_t serial;          /* the agent's, in our region; 0 if that does not matter */
	int64_t longest_pause_ns; /* of any of its threads, by any call */

	/* The rest is this folder's own. */
	pid_t living_tid; /* the leader, unless that has ended before the others */
	struct maps maps;
	uint64_t code_hash;  /* of the mappings that `modules` was made from */
	uint64_t library_kb; /* the kernel's count, when they were read */
	int64_t maps_read_ns;
	uint64_t restorer; /* libc's way back from a signal handler, once it is found */
	struct frame_tables *frame_tables;
	struct trail *trail; /* NULL without an audit log */
};

/* Touches nothing. All functions of this folder give -ESRCH once the target has ended. */
int target_open(pid_t pid, struct module_cache *cache, struct target **out, struct error *err);
/* Its memory cannot be written to, and perhaps not even read. */
int target_open_to_read(pid_t pid, struct module_cache *cache, struct target **out,
                        struct error *err);
void target_close(struct target *target); /* accepts NULL */
/* Both read its mappings again. To be cheap, target_refresh() may take a second to see any change
 * but one in the total size of the libraries. */
int target_read_maps(struct target *target, struct error *err);
int target_refresh(struct target *target, struct error *err);
bool target_has_ended(const struct target *target);
bool target_is_taken_over(const struct target *target); /* its agent has joined another region */

int target_read(const struct target *target, uint64_t address, void *out, size_t size);
/* -ESTALE once it is taken over: we may have been stopped for any time since we last looked. */
int target_write(const struct target *target, uint64_t address, const void *bytes, size_t size);

/* All give NULL or 0 if there is none. */
const struct mapped_module *target_module_at(const struct target *target, uint64_t address);
const struct mapped_module *target_libc(const struct target *target);
const struct mapped_module *target_agent_library(const struct target *target);
/* The first definition of a dynamic symbol, with the program's before the libraries'. */
uint64_t target_export(const struct target *target, const char *name);
uint64_t mapped_export(const struct mapped_module *mapped, const char *name);
