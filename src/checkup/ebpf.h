/* Whether kernel points can be used here. */
#pragma once

#include "checkup/check.h"
#include "checkup/procfs.h"

struct ebpf_facts {
	const char *release;
	bool has_btf;
	bool is_capable, is_in_user_namespace;
	bool is_locked_down; /* for confidentiality; the other level leaves tracing alone */
	int trial_errno;     /* of loading an empty tracing program; 0 if it loaded */
};

/* Borrows `release`. Nothing stays loaded. */
struct ebpf_facts ebpf_facts_read(const char *release, const struct task_status *self);
void check_ebpf(const struct ebpf_facts *facts, check_list *checks);
