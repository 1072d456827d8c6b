/* What the audit log is told of eBPF programs. Without a log, all of this does nothing. */
#pragma once

#include <sys/types.h>

#include "base/symbol.h"

struct bpf_object;
struct bpf_program;

struct program_name {
	const struct symbol *name;
	const struct symbol *section; /* where it attaches: "tp_btf/sched_switch" */
};

typedef VEC(struct program_name) program_names;

/* "bpf_load" or "bpf_unload": a line for each of its programs that is in the kernel. */
void bpf_trail_object(const char *event, const struct bpf_object *object);
void bpf_trail_attach(const struct bpf_program *program);
void bpf_trail_detach_all(size_t link_count);
/* "bpf_follow" or "bpf_unfollow". */
void bpf_trail_process(const char *event, pid_t pid);

/* Appends the programs in a compiled object, and asks nothing of the kernel. */
void bpf_list_programs(const char *start, const char *end, program_names *out);
