/* The processes that are watched from outside: their names, their code and their use of the
 * processors. A zeroed set is ready; one thread uses it. */
#pragma once

#include "node/outside/registry.h"
#include "node/outside/stacks/code_image.h"
#include "trace/resource.h"

struct subject {
	pid_t pid;
	struct code_image *image; /* NULL until it is needed; a young child has its parent's */
	const struct symbol *former_service;
	const struct resource *resource; /* NULL until it is needed */
	int64_t found_ns, ended_ns, cpu_ns;
};

struct subjects {
	struct module_cache *modules;
	struct registry all;
	size_t living_count, resource_count;
	int64_t polled_ns, cpu_ns; /* the latter since each was found */
	double cores;              /* that they have used of late */
	VEC(pid_t) new_in_go;      /* for the caller to take */
	struct warnings warnings;  /* of images that are gone */
};

void subjects_free(struct subjects *subjects);

void subjects_add(struct subjects *subjects, pid_t pid);    /* one that was there before */
void subjects_let_go(struct subjects *subjects, pid_t pid); /* as if it had ended */
void subjects_note_fork(struct subjects *subjects, pid_t parent, pid_t child);
void subjects_note_exec(struct subjects *subjects, pid_t pid);
void subjects_poll(struct subjects *subjects);

/* Both read the process's files if need be, which can take long. */
struct code_image *subjects_image(struct subjects *subjects, pid_t pid);
const struct resource *subjects_resource(struct subjects *subjects, pid_t pid);

void subjects_warn(const struct subjects *subjects, struct warnings *warnings);
